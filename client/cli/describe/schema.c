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

/* ---- What no table holds ---- */

static json_t *define(builder *b, const char *name)
{
    return put(b, b->definitions, name, json_object());
}

static json_t *add(builder *b, json_t *object, const char *key, const char *meaning)
{
    json_t *schema = member(b, object, key);
    put(b, schema, "description", json_string(meaning));
    return schema;
}

static void add_map(builder *b, json_t *object, const char *key, const char *meaning,
                    json_t *values)
{
    json_t *schema = add(b, object, key, meaning);
    put_type(b, schema, "object", false);
    put(b, schema, "additionalProperties", values);
}

static void add_list(builder *b, json_t *object, const char *key, const char *meaning,
                     const char *definition)
{
    json_t *schema = add(b, object, key, meaning);
    put_type(b, schema, "array", false);
    put(b, schema, "items", reference(definition));
}

static void allow_one_member(builder *b, json_t *schema)
{
    put(b, schema, "minProperties", json_integer(1));
    put(b, schema, "maxProperties", json_integer(1));
}

static void define_rig(builder *b)
{
    json_t *rig = put_table(b, define(b, "rig"), sinew_rig_rows);
    put(b, rig, "oneOf", json_pack("[{s[s]} {s[s]}]", "required", "bones", "required", "file"));
    json_t *humanoid = add(b, rig, "humanoid", "The bone that plays each role.");
    put_type(b, humanoid, "object", false);
    json_t *roles = put(b, define(b, "bone"), "examples", json_array());
    for (int role = 0; role < SINEW_HUMANOID_ROLES; role++) {
        const char *name = sinew_humanoid_roles()[role].name;
        put_type(b, member(b, humanoid, name), "string", false);
        append(b, roles, json_string(name));
    }
}

static void define_modifiers(builder *b, const sinew_modifier_type *const *types, size_t count)
{
    json_t *entry = put_table(b, define(b, "stack_entry"), sinew_entry_rows);
    put_table(b, entry, sinew_common_rows());
    add_map(b, entry, "bindings", "For a live setting's path, the variable that it follows.",
            json_pack("{ss}", "type", "string"));
    json_t *one_type = put(b, entry, "oneOf", json_array());
    json_t *shared = define(b, "property_set");
    allow_one_member(b, shared);
    for (size_t i = 0; i < count; i++) {
        const char *name = types[i]->name, *meaning = types[i]->meaning ? types[i]->meaning : "";
        char definition[SINEW_MAX_NAME + sizeof "type."];
        snprintf(definition, sizeof definition, "type.%s", name);
        json_t *settings = put_table(b, define(b, definition), types[i]->rows);
        put(b, settings, "patternProperties", json_pack("{s{}}", "\\.")); /* A whole path. */
        refer(b, add(b, shared, name, meaning), definition);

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

static void define_state(builder *b)
{
    json_t *event = put_table(b, define(b, "state_event"), sinew_state_event_rows);
    allow_one_member(b, event);
    json_t *set = member(b, event, "set");
    add(b, set, "value", "For field.");
    put_type(b, add(b, set, "settings", "In place of field and value: several."), "object", true);

    json_t *state = define(b, "state");
    add_list(b, state, "enter", "What happens when the game enters it.", "state_event");
    add_list(b, state, "leave", "And when the game leaves it.", "state_event");
}

static void add_profile(builder *b, json_t *schema)
{
    add_map(b, schema, "variables",
            "Each one's first value: a boolean, a number, a vector or a rotation.",
            json_pack("{s[ssss] s{ss} si si}", "type", "boolean", "number", "array", "null",
                      "items", "type", "number", "minItems", 3, "maxItems", 4));
    add_list(b, schema, "stack", "Modifiers, in the order in which they run.", "stack_entry");
    add_map(b, schema, "states", "States that the game can enter and leave.", reference("state"));
    put_table(b, schema, sinew_profile_rows);
}

sinew_status sinew_print_schema(const sinew_modifier_type *const *types, size_t count,
                                sinew_error *error)
{
    json_t *file = json_pack("{ss ss s[s]}", "$schema", "http://json-schema.org/draft-07/schema#",
                             "title", "A Sinew character file", "required", "rig");
    builder b = {0};
    put_table(&b, file, sinew_file_rows);
    refer(&b, add(&b, file, "rig", "The rig of the output pose."), "rig");
    refer(&b, add(&b, file, "source_rig", "The rig that frames pose, if it is another."), "rig");
    add_profile(&b, file);
    add_map(&b, file, "property_sets", "Settings that modifiers share, by name.",
            reference("property_set"));
    add_map(&b, file, "profiles", "Further profiles of the same rigs, to swap to.",
            reference("profile"));

    b.definitions = put(&b, file, "definitions", json_object());
    define_rig(&b);
    add_profile(&b, define(&b, "profile"));
    define_state(&b);
    define_modifiers(&b, types, count);
    if (!b.failed) {
        json_dumpf(file, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
        putchar('\n');
    }
    json_decref(file);
    return b.failed ? sinew_out_of_memory(error) : SINEW_OK;
}
