/* 32-bit words as stored formats have them: little-endian, at any address. */
#ifndef SINEW_SUPPORT_ENDIAN_H
#define SINEW_SUPPORT_ENDIAN_H

#include <stdint.h>

static inline void sinew_store_word(uint8_t *at, uint32_t word)
{
    at[0] = (uint8_t)word;
    at[1] = (uint8_t)(word >> 8);
    at[2] = (uint8_t)(word >> 16);
    at[3] = (uint8_t)(word >> 24);
}

static inline uint32_t sinew_load_word(const uint8_t *at)
{
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

#endif
