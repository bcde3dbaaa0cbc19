/* It is of draft 7, which editors know best. There, a "$ref" hides whatever stands beside it, so a
 * reference that says more is wrapped in an "allOf". */

#include "describe/schema.h"

#include "character_file/file_rows.h"
#include "support/memory.h"

#include <jansson.h>

#include <stdio.h>
#include <string.h>

typedef struct builder {
    json_t *definitions;
    json_t *table; /* The schema that rows are going into. */
    bool failed;
} builder;

/* Both take over value, and return it for filling. A failure may be passed on, as NULL. */
static json_t *put(builder *b, json_t *object, const char *key, json_t *value)
{
    b->failed |= json_object_set_new(object, key, value) != 0;
    return b->failed ? NULL : value;
}

static json_t *append(builder *b, json_t *list, json_t *value)
{
    b->failed |= json_array_append_new(list, value) != 0;
    return b->failed ? NULL : value;
}

static json_t *find_or_put(builder *b, json_t *object, const char *key, json_t *(*make)(void))
{
    json_t *found = json_object_get(object, key);
    return found ? found : put(b, object, key, make());
}

/* In a file, null is the default. */
static void put_type(builder *b, json_t *schema, const char *type, bool required)
{
    put(b, schema, "type", required ? json_string(type) : json_pack("[ss]", type, "null"));
}

/* The schema of an object's member. */
static json_t *member(builder *b, json_t *object, const char *key)
{
    if (!json_object_get(object, "properties")) {
        if (!json_object_get(object, "type")) {
            put_type(b, object, "object", true);
        }
        put(b, object, "additionalProperties", json_false());
    }
    return find_or_put(b, find_or_put(b, object, "properties", json_object), key, json_object);
}

static json_t *reference(const char *definition)
{
    return json_pack("{s:s+}", "$ref", "#/definitions/", definition);
}

static void refer(builder *b, json_t *schema, const char *definition)
{
    put(b, schema, "allOf", json_pack("[o]", reference(definition)));
}

/* ---- From a table ---- */

static json_t *number(double value)
{
    bool is_whole = value > -1e15 && value < 1e15 && value == (double)(json_int_t)value;
    return is_whole ? json_integer((json_int_t)value) : json_real(value);
}

static void put_default(builder *b, json_t *schema, const sinew_value *value)
{
    size_t count = value->kind == SINEW_VALUE_VECTOR     ? 3
                   : value->kind == SINEW_VALUE_ROTATION ? 4
                                                         : 0;
    if (count > 0) {
        json_t *parts = put(b, schema, "default", json_array());
        for (size_t i = 0; i < count; i++) {
            append(b, parts, number(value->numbers[i]));
        }
    } else if (value->kind != SINEW_VALUE_NONE) {
        put(b, schema, "default",
            value->kind == SINEW_VALUE_TEXT   ? json_string(value->text)
            : value->kind == SINEW_VALUE_BOOL ? json_boolean(value->boolean)
                                              : number(value->number));
    }
}

static json_t *number_within(const sinew_row_info *row)
{
    return row->has_range ? json_pack("{ss so so}", "type", "number", "minimum", number(row->min),
                                      "maximum", number(row->max))
                          : json_pack("{ss}", "type", "number");
}

static void put_list(builder *b, json_t *schema, double least, double most, bool required)
{
    put_type(b, schema, "array", required);
    put(b, schema, "minItems", number(least));
    put(b, schema, "maxItems", number(most));
}

static void put_kind(builder *b, json_t *schema, const sinew_row_info *row)
{
    switch (row->kind) {
    case SINEW_ROW_BOOL:
        put_type(b, schema, "boolean", row->required);
        break;
    case SINEW_ROW_INTEGER:
    case SINEW_ROW_NUMBER:
        put_type(b, schema, row->kind == SINEW_ROW_INTEGER ? "integer" : "number", row->required);
        put(b, schema, "minimum", number(row->min));
        put(b, schema, "maximum", number(row->max));
        break;
    case SINEW_ROW_VECTOR:
    case SINEW_ROW_DIRECTION:
    case SINEW_ROW_POINT:
    case SINEW_ROW_ROTATION: {
        int count = row->kind == SINEW_ROW_ROTATION ? 4 : 3;
        put_list(b, schema, count, count, row->required);
        put(b, schema, "items", number_within(row));
        break;
    }
    case SINEW_ROW_CHOICE: {
        json_t *choices = put(b, schema, "enum", json_array());
        for (size_t i = 0; i < row->choice_count + !row->required; i++) {
            append(b, choices, i < row->choice_count ? json_string(row->choices[i]) : json_null());
        }
        break;
    }
    case SINEW_ROW_BONE:
        refer(b, schema, "bone");
        put_type(b, schema, "string", row->required);
        break;
    case SINEW_ROW_NAME:
        put_type(b, schema, "string", row->required);
        break;
    case SINEW_ROW_CURVE:
        put_type(b, schema, "array", row->required);
        put(b, schema, "items",
            json_pack("{ss si si s[{ss si si} o]}", "type", "array", "minItems", 2, "maxItems", 2,
                      "items", "type", "number", "minimum", 0, "maximum", 1, number_within(row)));
        break;
    case SINEW_ROW_GROUP:
        put_type(b, schema, "object", row->required);
        put(b, schema, "additionalProperties", json_false());
        break;
    case SINEW_ROW_LIST:
        put_list(b, schema, row->min, row->max, row->required);
        break;
    }
}

static void put_row(void *context, const sinew_row_info *row)
{
    builder *b = context;
    json_t *holder = NULL, *schema = b->table;
    char key[SINEW_MAX_PATH + 1] = "";
    for (const char *at = row->path; *at; at += *at == '.') {
        size_t length = strcspn(at, ".");
        snprintf(key, sizeof key, "%.*s", (int)length, at);
        at += length;
        holder = schema;
        schema =
            *key == '*' ? find_or_put(b, holder, "items", json_object) : member(b, holder, key);
    }
    put(b, schema, "description",
        json_sprintf("%s%s%s%s%s", row->meaning, *row->unit ? " In " : "", row->unit,
                     *row->unit ? "." : "", row->live ? " Can be bound and tweened." : ""));
    put_kind(b, schema, row);
    put_default(b, schema, &row->initial);
    if (row->required && *key != '*') {
        append(b, find_or_put(b, holder, "required", json_array), json_string(key));
    }
}

static json_t *put_table(builder *b, json_t *schema, const sinew_row *rows)
{
    b->table = schema;
    sinew_describe(rows, put_row, b);
    return schema;
}

static json_t *add(builder *b, json_t *object, const char *key, const char *meaning)
{
    json_t *schema = member(b, object, key);
    put(b, schema, "description", json_string(meaning));
    return schema;
}

static void put_key(builder *b, json_t *object, const sinew_file_keys *key)
{
    json_t *schema = add(b, object, key->name, key->meaning);
    bool is_list = key->shape == SINEW_KEY_LIST;
    if (key->shape != SINEW_KEY_ONE) {
        put_type(b, schema, is_list ? "array" : "object", false);
    }
    if (key->holds && key->shape == SINEW_KEY_ONE) {
        refer(b, schema, key->holds);
    } else if (key->holds) {
        put(b, schema, is_list ? "items" : "additionalProperties", reference(key->holds));
    }
}

static void put_keys(builder *b, json_t *object, const sinew_file_keys *keys)
{
    for (; !sinew_file_keys_end(keys); keys++) {
        if (keys->name) {
            put_key(b, object, keys);
        } else if (keys->keys) {
            put_keys(b, object, keys->keys);
        } else {
            put_table(b, object, sinew_file_keys_rows(keys));
        }
    }
}

/* ---- What no table holds ---- */

static json_t *definition_of(builder *b, const char *name)
{
    return find_or_put(b, b->definitions, name, json_object);
}

static void allow_one_member(builder *b, json_t *schema)
{
    put(b, schema, "minProperties", json_integer(1));
    put(b, schema, "maxProperties", json_integer(1));
}

static void finish_rig(builder *b)
{
    json_t *rig = definition_of(b, "rig");
    put(b, rig, "oneOf", json_pack("[{s[s]} {s[s]}]", "required", "bones", "required", "file"));
    json_t *humanoid = member(b, rig, "humanoid");
    json_t *roles = put(b, definition_of(b, "bone"), "examples", json_array());
    for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
        const char *name = sinew_humanoid_roles()[role].name;
        put_type(b, member(b, humanoid, name), "string", false);
        append(b, roles, json_string(name));
    }
}

static void finish_clip(builder *b)
{
    json_t *clip = definition_of(b, "clip");
    put(b, clip, "oneOf", json_pack("[{s[s]} {s[s]}]", "required", "data", "required", "file"));
    put_type(b, member(b, clip, "data"), "string", false);
}

static void put_triples(builder *b, json_t *schema, json_t *item)
{
    put(b, schema, "type", json_pack("[ss]", "array", "string"));
    put(b, schema, "items",
        json_pack("{ss si si so}", "type", "array", "minItems", 3, "maxItems", 3, "items", item));
}

static void finish_piece(builder *b)
{
    put(b, definition_of(b, "piece"), "oneOf",
        json_pack("[{s[s]} {s[s]} {s[s]}]", "required", "box", "required", "mesh", "required",
                  "file"));
    json_t *mesh = definition_of(b, "mesh");
    put(b, mesh, "required", json_pack("[ss]", "vertices", "triangles"));
    put_triples(b, member(b, mesh, "vertices"), json_pack("{ss}", "type", "number"));
    put_triples(b, member(b, mesh, "triangles"),
                json_pack("{ss si}", "type", "integer", "minimum", 0));
}

static bool is_wiggle(const sinew_modifier_type *type)
{
    return strcmp(type->name, "wiggle_rotation") == 0 || strcmp(type->name, "wiggle_position") == 0;
}

/* It may hold the other wiggle's settings too. Those that both have take its own type's ranges. */
static void define_wiggle_set(builder *b, json_t *set, const sinew_modifier_type *const *types,
                              size_t count, const sinew_modifier_type *own)
{
    for (size_t i = 0; i < count; i++) {
        if (is_wiggle(types[i]) && types[i] != own) {
            put_table(b, set, types[i]->rows);
        }
    }
    put(b, put_table(b, set, own->rows), "patternProperties", json_pack("{s{}}", "\\."));
    json_object_del(set, "required");
}

static void define_modifiers(builder *b, const sinew_modifier_type *const *types, size_t count)
{
    json_t *entry = definition_of(b, "stack_entry");
    put(b, member(b, entry, "bindings"), "additionalProperties",
        json_pack("{ss}", "type", "string"));
    json_t *one_type = put(b, entry, "oneOf", json_array());
    json_t *shared = definition_of(b, "property_set");
    allow_one_member(b, shared);
    for (size_t i = 0; i < count; i++) {
        const char *name = types[i]->name, *meaning = types[i]->meaning ? types[i]->meaning : "";
        char definition[SINEW_MAX_NAME + sizeof "type."];
        snprintf(definition, sizeof definition, "type.%s", name);
        json_t *settings = put_table(b, definition_of(b, definition), types[i]->rows);
        put(b, settings, "patternProperties", json_pack("{s{}}", "\\.")); /* A whole path. */
        if (is_wiggle(types[i])) {
            define_wiggle_set(b, add(b, shared, name, meaning), types, count, types[i]);
        } else {
            refer(b, add(b, shared, name, meaning), definition);
        }

        /* A property set gives only some settings, so it is the entry that requires any. */
        json_t *own = add(b, entry, name, meaning);
        refer(b, own, definition);
        if (json_object_get(settings, "required")) {
            put(b, own, "required", json_incref(json_object_get(settings, "required")));
            json_object_del(settings, "required");
        }
        append(b, one_type, json_pack("{s[s]}", "required", name));
    }
}

static void finish_state_event(builder *b)
{
    json_t *event = definition_of(b, "state_event");
    allow_one_member(b, event);
    json_t *set = member(b, event, "set");
    for (const sinew_file_keys *key = sinew_set_event_keys; !sinew_file_keys_end(key); key++) {
        if (key->name) {
            put_key(b, set, key);
        }
    }
    put_type(b, member(b, set, "settings"), "object", true);
}

static void finish_profile(builder *b, json_t *profile)
{
    put(b, member(b, profile, "variables"), "additionalProperties",
        json_pack("{s[ssss] s{ss} si si}", "type", "boolean", "number", "array", "null", "items",
                  "type", "number", "minItems", 3, "maxItems", 4));
}

sinew_status sinew_print_schema(const sinew_modifier_type *const *types, size_t count,
                                sinew_error *error)
{
    json_t *file = json_pack("{ss ss s[s]}", "$schema", "http://json-schema.org/draft-07/schema#",
                             "title", "A Sinew character file", "required", "rig");
    builder b = {0};
    put_keys(&b, file, sinew_top_keys);
    b.definitions = put(&b, file, "definitions", json_object());
    for (const sinew_file_object *object = sinew_file_objects; object->name; object++) {
        put_keys(&b, definition_of(&b, object->name), object->keys);
    }
    finish_rig(&b);
    finish_clip(&b);
    finish_piece(&b);
    finish_profile(&b, file);
    finish_profile(&b, definition_of(&b, "profile"));
    finish_state_event(&b);
    define_modifiers(&b, types, count);
    if (!b.failed) {
        json_dumpf(file, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    }
    json_decref(file);
    return b.failed ? sinew_out_of_memory(error) : SINEW_OK;
}
