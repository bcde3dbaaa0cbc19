#include "base/hash.h"

#include <math.h>
#include <string.h>

/* Processors disagree on the bits of a NaN. */
#define ANY_NAN UINT64_MAX

void sinew_hash_floats(uint64_t *hash, const void *floats, size_t count)
{
    uint64_t running = *hash;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, (const char *)floats + i * sizeof bits, sizeof bits);
        sinew_hash_integer(&running, (bits & 0x7fffffffU) > 0x7f800000U ? ANY_NAN : bits);
    }
    *hash = running;
}

void sinew_hash_double(uint64_t *hash, double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    sinew_hash_integer(hash, isnan(number) ? ANY_NAN : bits);
}

void sinew_hash_text(uint64_t *hash, const char *text)
{
    for (const char *at = text; at && *at; at++) {
        sinew_hash_integer(hash, (unsigned char)*at);
    }
    sinew_hash_integer(hash, text ? 0 : 256);
}

void sinew_hash_value(uint64_t *hash, const sinew_value *value)
{
    sinew_hash_integer(hash, value->kind);
    switch (value->kind) {
    case SINEW_VALUE_BOOL:
        sinew_hash_integer(hash, value->boolean);
        break;
    case SINEW_VALUE_NUMBER:
        sinew_hash_double(hash, value->number);
        break;
    case SINEW_VALUE_VECTOR:
    case SINEW_VALUE_ROTATION:
        for (int i = 0; i < (value->kind == SINEW_VALUE_VECTOR ? 3 : 4); i++) {
            sinew_hash_double(hash, value->numbers[i]);
        }
        break;
    case SINEW_VALUE_TEXT:
        sinew_hash_text(hash, value->text);
        break;
    case SINEW_VALUE_CURVE:
        sinew_hash_integer(hash, value->curve.count);
        sinew_hash_floats(hash, value->curve.points, 2 * value->curve.count);
        break;
    default:
        break;
    }
}

void sinew_hash_settings(uint64_t *hash, const sinew_setting *settings, size_t count)
{
    sinew_hash_integer(hash, count);
    for (size_t i = 0; i < count; i++) {
        sinew_hash_text(hash, settings[i].path);
        sinew_hash_value(hash, &settings[i].value);
    }
}
