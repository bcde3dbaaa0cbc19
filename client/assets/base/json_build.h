/* Building the JSON of a character file. A failed allocation fails the reader, and a NULL that is
 * left by one may be passed on. */
#ifndef SINEW_ASSETS_JSON_BUILD_H
#define SINEW_ASSETS_JSON_BUILD_H

#include "base/reader.h"

#include <jansson.h>
#include <math.h>

/* Both take over value, and return it for filling; NULL on failure. */
json_t *sinew_put(sinew_reader *reader, json_t *object, const char *key, json_t *value);
json_t *sinew_append(sinew_reader *reader, json_t *list, json_t *value);

void sinew_put_text(sinew_reader *reader, json_t *object, const char *key, const char *text);

/* The word at an index of words, which have a space between them. */
void sinew_put_choice(sinew_reader *reader, json_t *object, const char *key, const char *words,
                      int index);

/* These write the fewest digits that read back as the same floats, and nothing for the default. */
void sinew_put_float(sinew_reader *reader, json_t *object, const char *key, float number,
                     float fallback);
void sinew_put_vector(sinew_reader *reader, json_t *object, const char *key, sinew_vec3 vector,
                      sinew_vec3 fallback);
void sinew_put_rotation(sinew_reader *reader, json_t *object, const char *key, sinew_quat rotation);

/* As a fallback, it equals nothing: the value is always written. */
#define SINEW_NO_DEFAULT NAN

/* The double nearest to a number's first so many decimal digits. */
double sinew_round_digits(double number, int digits);

#endif
