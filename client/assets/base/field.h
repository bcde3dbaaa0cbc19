/* Typed reading of parsed JSON, with errors that name the path to the fault.
 *
 * A field that is absent or null gives its fallback. So does a faulty one, which also fails the
 * reader. */
#ifndef SINEW_ASSETS_FIELD_H
#define SINEW_ASSETS_FIELD_H

#include "base/reader.h"

#include <jansson.h>

typedef struct sinew_field {
    sinew_reader *reader;
    json_t *json; /* NULL if absent. */
    const struct sinew_field *parent;
    const char *key; /* NULL for an item of a list. */
    size_t index;    /* Among its siblings. */
} sinew_field;

/* ---- Finding fields. Each refers to its parent, which must outlive it. ---- */

/* keys may go down several objects: "extensions.VRM". */
sinew_field sinew_member(const sinew_field *object, const char *keys);
sinew_field sinew_required(const sinew_field *object, const char *keys);
sinew_field sinew_item(const sinew_field *list, size_t index);

/* for (sinew_field f = sinew_first_item(&list); f.json; f = sinew_next(f)); ends on a failure. */
sinew_field sinew_first_item(const sinew_field *list);
sinew_field sinew_first_member(const sinew_field *object);
sinew_field sinew_next(sinew_field field);

bool sinew_given(sinew_field field);

/* ---- Reporting ---- */

void sinew_field_fail(sinew_field field, sinew_status status, const char *format, ...)
    SINEW_PRINTF(3, 4);
void sinew_field_warn(sinew_field field, const char *format, ...) SINEW_PRINTF(2, 3);

/* Fails with an error whose own field lies within this one. */
void sinew_field_adopt(sinew_field field, sinew_error *error);

/* Fails with: no WHAT "WANTED"; the nearest is one of words, which have a space between them. */
void sinew_field_fail_unknown(sinew_field field, const char *what, const char *wanted,
                              const char *words);

/* ---- Values ---- */

/* Checks that it is an object with no key but these. */
void sinew_check_keys(sinew_field object, const char *keys);

/* The length of a list. */
size_t sinew_as_count(sinew_field list);

bool sinew_as_bool(sinew_field field, bool fallback);
int64_t sinew_as_integer(sinew_field field, int64_t min, int64_t max, int64_t fallback);

/* Every number must fit a float. */
double sinew_as_number(sinew_field field, double fallback);
float sinew_as_float(sinew_field field, float fallback);

/* A list of exactly count numbers. False, and numbers unchanged, if it is not given. */
bool sinew_as_numbers(sinew_field field, double *numbers, size_t count);
sinew_point sinew_as_point(sinew_field field);
sinew_vec3 sinew_as_vector(sinew_field field, sinew_vec3 fallback);
sinew_quat sinew_as_rotation(sinew_field field); /* The fallback is the identity. */

/* Its "translation", "rotation" and "scale". */
sinew_transform sinew_as_transform(const sinew_field *object);

/* The JSON's own text, and a copy in the reader's arena. The fallback is NULL. */
const char *sinew_as_view(sinew_field field);
const char *sinew_as_text(sinew_field field);

/* The index of one of words. The fallback is 0. */
int sinew_as_choice(sinew_field field, const char *words);

#endif
