#include "base/field.h"

#include "support/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024 };

bool sinew_given(sinew_field field)
{
    return field.json && !json_is_null(field.json);
}

static void prefix_path(const sinew_field *field, sinew_error *error)
{
    for (; field->parent; field = field->parent) {
        if (field->key) {
            sinew_fail_within(error, error->status, "%s", field->key);
        } else {
            sinew_fail_within(error, error->status, "%zu", field->index);
        }
    }
}

void sinew_field_adopt(sinew_field field, sinew_error *error)
{
    prefix_path(&field, error);
    sinew_reader_adopt(field.reader, error);
}

void sinew_field_fail(sinew_field field, sinew_status status, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sinew_error error;
    sinew_fail(&error, status, NULL, "%s", message);
    sinew_field_adopt(field, &error);
}

void sinew_field_warn(sinew_field field, const char *format, ...)
{
    char message[MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sinew_error place = {.status = SINEW_INVALID};
    prefix_path(&field, &place);
    sinew_reader_warn(field.reader, "%s: %s", place.field, message);
}

void sinew_field_fail_unknown(sinew_field field, const char *what, const char *wanted,
                              const char *words)
{
    sinew_guess guess = {.wanted = wanted};
    char word[SINEW_MAX_NAME + 1];
    for (int i = 0; sinew_words_get(words, i, word, sizeof word); i++) {
        sinew_guess_offer(&guess, word);
    }
    sinew_error error;
    sinew_fail_unknown(&error, SINEW_NOT_FOUND, NULL, what, &guess);
    sinew_field_adopt(field, &error);
}

static const char *kind_of(const json_t *json)
{
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list",  [JSON_STRING] = "text",
        [JSON_INTEGER] = "a number", [JSON_REAL] = "a number", [JSON_TRUE] = "true",
        [JSON_FALSE] = "false",      [JSON_NULL] = "null",
    };
    return kinds[json_typeof(json)];
}

/* Whether the field is given and fits. Null stands for an absent member, but never for an item. */
static bool expect(sinew_field field, bool fits, const char *wanted)
{
    if (!fits && (field.key ? sinew_given(field) : field.json != NULL)) {
        sinew_field_fail(field, SINEW_INVALID, "must be %s, not %s", wanted, kind_of(field.json));
    }
    return fits;
}

sinew_field sinew_member(const sinew_field *object, const char *keys)
{
    expect(*object, json_is_object(object->json), "an object");
    json_t *json = object->json;
    for (const char *key = keys; *key;) {
        size_t length = strcspn(key, ".");
        json = json_object_getn(json, key, length);
        key += length + (key[length] != '\0');
    }
    return (sinew_field){object->reader, json, object, keys, 0};
}

sinew_field sinew_required(const sinew_field *object, const char *keys)
{
    sinew_field member = sinew_member(object, keys);
    if (!sinew_given(member)) {
        sinew_field_fail(member, SINEW_INVALID, "is required");
    }
    return member;
}

sinew_field sinew_item(const sinew_field *list, size_t index)
{
    json_t *json = sinew_reader_ok(list->reader) ? json_array_get(list->json, index) : NULL;
    return (sinew_field){list->reader, json, list, NULL, index};
}

size_t sinew_as_count(sinew_field list)
{
    return expect(list, json_is_array(list.json), "a list") ? json_array_size(list.json) : 0;
}

sinew_field sinew_first_item(const sinew_field *list)
{
    sinew_as_count(*list);
    return sinew_item(list, 0);
}

static sinew_field member_at(const sinew_field *object, void *iterator, size_t index)
{
    json_t *json = sinew_reader_ok(object->reader) ? json_object_iter_value(iterator) : NULL;
    return (sinew_field){object->reader, json, object, json_object_iter_key(iterator), index};
}

sinew_field sinew_first_member(const sinew_field *object)
{
    expect(*object, json_is_object(object->json), "an object");
    return member_at(object, json_object_iter(object->json), 0);
}

sinew_field sinew_next(sinew_field field)
{
    if (!field.key) {
        return sinew_item(field.parent, field.index + 1);
    }
    void *next = json_object_iter_next(field.parent->json, json_object_key_to_iter(field.key));
    return member_at(field.parent, next, field.index + 1);
}

void sinew_check_keys(sinew_field object, const char *keys)
{
    for (sinew_field member = sinew_first_member(&object); member.json;
         member = sinew_next(member)) {
        if (sinew_words_find(keys, member.key) < 0) {
            sinew_field_fail_unknown(object, "key", member.key, keys);
        }
    }
}

bool sinew_as_bool(sinew_field field, bool fallback)
{
    return expect(field, json_is_boolean(field.json), "true or false") ? json_is_true(field.json)
                                                                       : fallback;
}

int64_t sinew_as_integer(sinew_field field, int64_t min, int64_t max, int64_t fallback)
{
    if (!expect(field, json_is_number(field.json), "a whole number")) {
        return fallback;
    }
    double real = json_number_value(field.json);
    bool exact = json_is_integer(field.json);
    if (exact || (fabs(real) <= 0x1p53 && real == floor(real))) {
        int64_t number = exact ? json_integer_value(field.json) : (int64_t)real;
        if (number >= min && number <= max) {
            return number;
        }
    }
    sinew_field_fail(field, SINEW_INVALID,
                     "must be a whole number from %" PRId64 " to %" PRId64 ", not %.15g", min, max,
                     real);
    return fallback;
}

double sinew_as_number(sinew_field field, double fallback)
{
    if (!expect(field, json_is_number(field.json), "a number")) {
        return fallback;
    }
    double number = json_number_value(field.json);
    if (fabs(number) > (double)FLT_MAX) {
        sinew_field_fail(field, SINEW_INVALID, "%g is too large for a 32-bit float", number);
        return fallback;
    }
    return number;
}

float sinew_as_float(sinew_field field, float fallback)
{
    return (float)sinew_as_number(field, (double)fallback);
}

bool sinew_as_numbers(sinew_field field, double *numbers, size_t count)
{
    if (!expect(field, json_is_array(field.json), "a list of numbers")) {
        return false;
    }
    if (json_array_size(field.json) != count) {
        sinew_field_fail(field, SINEW_INVALID, "must hold %zu numbers, not %zu", count,
                         json_array_size(field.json));
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        numbers[i] = sinew_as_number(sinew_item(&field, i), numbers[i]);
    }
    return true;
}

sinew_point sinew_as_point(sinew_field field)
{
    double parts[3] = {0};
    sinew_as_numbers(field, parts, 3);
    return (sinew_point){parts[0], parts[1], parts[2]};
}

sinew_vec3 sinew_as_vector(sinew_field field, sinew_vec3 fallback)
{
    double parts[3] = {0};
    return sinew_as_numbers(field, parts, 3)
               ? (sinew_vec3){(float)parts[0], (float)parts[1], (float)parts[2]}
               : fallback;
}

sinew_quat sinew_as_rotation(sinew_field field)
{
    double parts[4] = {0, 0, 0, 1};
    sinew_as_numbers(field, parts, 4);
    if (parts[0] == 0 && parts[1] == 0 && parts[2] == 0 && parts[3] == 0) {
        sinew_field_fail(field, SINEW_INVALID, "a rotation must not be zero");
    }
    return (sinew_quat){(float)parts[0], (float)parts[1], (float)parts[2], (float)parts[3]};
}

sinew_transform sinew_as_transform(const sinew_field *object)
{
    sinew_transform transform = SINEW_IDENTITY;
    transform.translation =
        sinew_as_vector(sinew_member(object, "translation"), transform.translation);
    transform.rotation = sinew_as_rotation(sinew_member(object, "rotation"));
    transform.scale = sinew_as_vector(sinew_member(object, "scale"), transform.scale);
    return transform;
}

const char *sinew_as_view(sinew_field field)
{
    expect(field, json_is_string(field.json), "text");
    return json_string_value(field.json);
}

const char *sinew_as_text(sinew_field field)
{
    const char *text = sinew_as_view(field);
    return text ? sinew_reader_copy(field.reader, text) : NULL;
}

int sinew_as_choice(sinew_field field, const char *words)
{
    const char *word = sinew_as_view(field);
    int choice = word ? sinew_words_find(words, word) : 0;
    if (choice < 0) {
        sinew_field_fail(field, SINEW_INVALID, "\"%.64s\" is not one of: %s", word, words);
    }
    return choice < 0 ? 0 : choice;
}
