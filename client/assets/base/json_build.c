#include "base/json_build.h"

#include "support/text.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

json_t *sinew_put(sinew_reader *reader, json_t *object, const char *key, json_t *value)
{
    return sinew_reader_check_allocation(
        reader, json_object_set_new(object, key, value) == 0 ? value : NULL);
}

json_t *sinew_append(sinew_reader *reader, json_t *list, json_t *value)
{
    return sinew_reader_check_allocation(reader,
                                         json_array_append_new(list, value) == 0 ? value : NULL);
}

void sinew_put_text(sinew_reader *reader, json_t *object, const char *key, const char *text)
{
    sinew_put(reader, object, key, json_string(text));
}

void sinew_put_choice(sinew_reader *reader, json_t *object, const char *key, const char *words,
                      int index)
{
    char word[32];
    sinew_words_get(words, index, word, sizeof word);
    sinew_put_text(reader, object, key, word);
}

double sinew_round_digits(double number, int digits)
{
    char text[40];
    snprintf(text, sizeof text, "%.*g", digits, number);
    return strtod(text, NULL);
}

static json_t *short_number(sinew_reader *reader, const char *key, float number)
{
    if (!isfinite(number)) {
        sinew_reader_fail(reader, SINEW_INVALID, key, "is too large for a 32-bit float");
    }
    for (int digits = FLT_DIG; digits < FLT_DECIMAL_DIG; digits++) {
        double rounded = sinew_round_digits((double)number, digits);
        if ((float)rounded == number) {
            return json_real(rounded == 0 ? 0 : rounded);
        }
    }
    return json_real(sinew_round_digits((double)number, FLT_DECIMAL_DIG));
}

void sinew_put_float(sinew_reader *reader, json_t *object, const char *key, float number,
                     float fallback)
{
    if (number != fallback) {
        sinew_put(reader, object, key, short_number(reader, key, number));
    }
}

static void put_floats(sinew_reader *reader, json_t *object, const char *key, const float *numbers,
                       size_t count)
{
    json_t *list = sinew_put(reader, object, key, json_array());
    for (size_t i = 0; i < count; i++) {
        sinew_append(reader, list, short_number(reader, key, numbers[i]));
    }
}

void sinew_put_vector(sinew_reader *reader, json_t *object, const char *key, sinew_vec3 vector,
                      sinew_vec3 fallback)
{
    if (vector.x != fallback.x || vector.y != fallback.y || vector.z != fallback.z) {
        put_floats(reader, object, key, (float[]){vector.x, vector.y, vector.z}, 3);
    }
}

void sinew_put_rotation(sinew_reader *reader, json_t *object, const char *key, sinew_quat rotation)
{
    if (rotation.x != 0 || rotation.y != 0 || rotation.z != 0 || rotation.w != 1) {
        put_floats(reader, object, key, (float[]){rotation.x, rotation.y, rotation.z, rotation.w},
                   4);
    }
}
