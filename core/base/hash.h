/* A 64-bit hash of values, not of memory, so that it is the same on every machine. It finds
 * accidents, not adversaries. */
#ifndef SINEW_CORE_BASE_HASH_H
#define SINEW_CORE_BASE_HASH_H

#include <sinew/value.h>

#define SINEW_HASH_START UINT64_C(0x73696e6577)

static inline void sinew_hash_integer(uint64_t *hash, uint64_t integer)
{
    uint64_t mixed = (*hash ^ integer) * UINT64_C(0x9e3779b97f4a7c15);
    *hash = (mixed ^ mixed >> 29) + UINT64_C(0x2545f4914f6cdd1d);
}

void sinew_hash_floats(uint64_t *hash, const void *floats, size_t count);
void sinew_hash_double(uint64_t *hash, double number);
void sinew_hash_text(uint64_t *hash, const char *text); /* NULL differs from "". */
void sinew_hash_value(uint64_t *hash, const sinew_value *value);
void sinew_hash_settings(uint64_t *hash, const sinew_setting *settings, size_t count);

static inline uint64_t sinew_hash_of_text(const char *text)
{
    uint64_t hash = SINEW_HASH_START;
    sinew_hash_text(&hash, text);
    return hash;
}

#endif
