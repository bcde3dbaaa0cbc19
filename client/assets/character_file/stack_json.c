#include "character_file/stack_json.h"

#include "character_file/known_keys.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

/* Its length if it is a list of nothing but numbers, else 0. */
static size_t count_numbers(const json_t *json)
{
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (!json_is_number(json_array_get(json, i))) {
            return 0;
        }
    }
    return json_array_size(json);
}

static sinew_curve as_curve(sinew_field field)
{
    size_t count = sinew_as_count(field);
    sinew_curve_point *points = sinew_reader_allocate(field.reader, count, sizeof *points);
    for (sinew_field item = sinew_first_item(&field); item.json; item = sinew_next(item)) {
        double pair[2] = {0};
        sinew_as_numbers(item, pair, 2);
        points[item.index] = (sinew_curve_point){(float)pair[0], (float)pair[1]};
    }
    return (sinew_curve){points, count};
}

static sinew_value as_value(sinew_field field)
{
    const json_t *json = field.json;
    size_t numbers = count_numbers(json);
    if (numbers == 3 || numbers == 4) {
        sinew_value value = {.kind = numbers == 3 ? SINEW_VALUE_VECTOR : SINEW_VALUE_ROTATION};
        sinew_as_numbers(field, value.numbers, numbers);
        return value;
    }
    if (count_numbers(json_array_get(json, 0)) == 2) {
        return (sinew_value){.kind = SINEW_VALUE_CURVE, .curve = as_curve(field)};
    }
    switch (json ? json_typeof(json) : JSON_NULL) {
    case JSON_OBJECT:
        return (sinew_value)SINEW_GROUP;
    case JSON_ARRAY:
        return (sinew_value)SINEW_LIST;
    case JSON_STRING:
        return (sinew_value)SINEW_TEXT(sinew_as_text(field));
    case JSON_INTEGER:
    case JSON_REAL:
        return (sinew_value)SINEW_NUMBER(sinew_as_number(field, 0));
    case JSON_TRUE:
    case JSON_FALSE:
        return (sinew_value)SINEW_BOOL(json_is_true(json));
    default:
        return (sinew_value)SINEW_NONE;
    }
}

sinew_value sinew_as_variable(sinew_field field)
{
    sinew_value value = as_value(field);
    if (value.kind > SINEW_VALUE_ROTATION) {
        sinew_field_fail(field, SINEW_INVALID,
                         "must be true, false, null, a number, or a list of 3 or 4 numbers");
    }
    return value;
}

static void add_setting(sinew_reader *reader, sinew_setting_builder *settings, const char *path,
                        sinew_value value)
{
    if (settings->count == settings->capacity) {
        size_t capacity = 2 * settings->capacity + 4;
        sinew_setting *items = sinew_reader_allocate(reader, capacity, sizeof *items);
        if (!items) {
            return;
        }
        if (settings->items) {
            memcpy(items, settings->items, settings->count * sizeof *items);
        }
        settings->items = items;
        settings->capacity = capacity;
    }
    settings->items[settings->count++] = (sinew_setting){sinew_reader_copy(reader, path), value};
}

static void flatten_below(sinew_setting_builder *settings, const char *path, sinew_field child)
{
    for (; child.json; child = sinew_next(child)) {
        char below[SINEW_MAX_PATH + 1];
        const char *dot = *path ? "." : "";
        int length = child.key ? snprintf(below, sizeof below, "%s%s%s", path, dot, child.key)
                               : snprintf(below, sizeof below, "%s%s%zu", path, dot, child.index);
        if (length > SINEW_MAX_PATH) {
            sinew_field_fail(child, SINEW_LIMIT, "a setting's path is over the limit of %d bytes",
                             SINEW_MAX_PATH);
        } else if (child.key && !*child.key) {
            sinew_field_fail(*child.parent, SINEW_INVALID, "a key must not be empty");
        } else {
            sinew_flatten(settings, below, child);
        }
    }
}

void sinew_flatten(sinew_setting_builder *settings, const char *path, sinew_field field)
{
    if (!*path || json_object_size(field.json) > 0) {
        flatten_below(settings, path, sinew_first_member(&field));
        return;
    }
    sinew_value value = as_value(field);
    if (value.kind == SINEW_VALUE_LIST && json_array_size(field.json) > 0) {
        flatten_below(settings, path, sinew_first_item(&field));
    } else {
        add_setting(field.reader, settings, path, value);
    }
}

static bool nearly_one_of(const char *key, const char *words)
{
    sinew_guess guess = {.wanted = key};
    char word[SINEW_MAX_NAME + 1];
    for (int i = 0; sinew_words_get(words, i, word, sizeof word); i++) {
        sinew_guess_offer(&guess, word);
    }
    return guess.best[0] && guess.distance <= 2;
}

/* The one member that is not among the known keys. */
static sinew_field find_type(const sinew_field *object, const char *known)
{
    static const char example[] = "as in \"look_at\": {...}";
    sinew_field type = {.reader = object->reader};
    for (sinew_field key = sinew_first_member(object); key.json; key = sinew_next(key)) {
        if (sinew_words_find(known, key.key) >= 0) {
            continue;
        }
        bool rivalled = type.json != NULL;
        if (rivalled && nearly_one_of(type.key, known)) {
            sinew_field_fail_unknown(*object, "key", type.key, known);
        } else if (nearly_one_of(key.key, known) && (rivalled || !json_is_object(key.json))) {
            sinew_field_fail_unknown(*object, "key", key.key, known);
        } else if (!json_is_object(key.json)) {
            sinew_field_fail(*object, SINEW_NOT_FOUND,
                             "no key \"%.64s\"; the type is a key that holds its settings, %s",
                             key.key, example);
        } else if (rivalled) {
            sinew_field_fail(*object, SINEW_INVALID, "has two types, \"%.64s\" and \"%.64s\"",
                             type.key, key.key);
        }
        type = key;
    }
    if (!type.json) {
        sinew_field_fail(*object, SINEW_INVALID, "needs a key that is its type, %s", example);
    }
    return type;
}

static void read_bindings(sinew_field object, sinew_modifier_def *def)
{
    def->binding_count = json_object_size(object.json);
    sinew_binding *bindings =
        sinew_reader_allocate(object.reader, def->binding_count, sizeof *bindings);
    for (sinew_field path = sinew_first_member(&object); path.json; path = sinew_next(path)) {
        bindings[path.index].path = sinew_reader_copy(object.reader, path.key);
        bindings[path.index].variable = sinew_as_text(path);
    }
    def->bindings = bindings;
}

sinew_modifier_def sinew_as_modifier(sinew_field entry)
{
    sinew_modifier_def def = {.size = sizeof def};
    def.name = sinew_as_text(sinew_member(&entry, "name"));
    if (def.name && !entry.key) {
        entry.key = def.name; /* Errors then read "stack.hair", as the world's do. */
    }
    sinew_key_names known = sinew_names_of_keys(sinew_stack_entry_keys);
    sinew_field type = find_type(&entry, known.words);
    if (!type.json) {
        return def;
    }
    def.type = sinew_reader_copy(entry.reader, type.key);

    sinew_setting_builder settings = {0};
    sinew_key_names common = sinew_names_of_rows(sinew_common_rows());
    for (sinew_field key = sinew_first_member(&entry); key.json; key = sinew_next(key)) {
        if (sinew_words_find(common.words, key.key) >= 0) {
            sinew_flatten(&settings, key.key, key);
        }
    }
    sinew_flatten(&settings, "", type);
    def.settings = settings.items;
    def.setting_count = settings.count;
    read_bindings(sinew_member(&entry, "bindings"), &def);
    return def;
}

sinew_property_set_def sinew_as_property_set(sinew_field object, const char *name,
                                             const char *others)
{
    sinew_property_set_def def = {.size = sizeof def, .name = name};
    if (json_object_get(object.json, "wiggle_rotation") &&
        json_object_get(object.json, "wiggle_position")) {
        sinew_field_fail(object, SINEW_INVALID,
                         "has both wiggle types, but one serves both; put all the settings under "
                         "either one");
    }
    sinew_field type = find_type(&object, others);
    if (type.json) {
        sinew_setting_builder settings = {0};
        sinew_flatten(&settings, "", type);
        def.type = sinew_reader_copy(object.reader, type.key);
        def.settings = settings.items;
        def.setting_count = settings.count;
    }
    return def;
}
