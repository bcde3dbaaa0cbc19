/* Streams of bits, lowest first, and the code for whole numbers that is written to them. */
#ifndef SINEW_CORE_COMPACT_BITS_H
#define SINEW_CORE_COMPACT_BITS_H

#include "support/endian.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* 0 for 0. */
static inline unsigned sinew_bit_length(uint32_t x)
{
    return 63 - (unsigned)__builtin_clzll(2 * (uint64_t)x + 1);
}

/* ---- Writing ---- */

/* Past its capacity it only counts. */
typedef struct sinew_bit_writer {
    uint8_t *bytes;
    size_t capacity, size;
    uint64_t pending;
    unsigned pending_count; /* Below 32. */
} sinew_bit_writer;

/* value must fit in count bits, of which there are at most 32. */
static inline void sinew_put_bits(sinew_bit_writer *out, uint32_t value, unsigned count)
{
    out->pending |= (uint64_t)value << out->pending_count;
    out->pending_count += count;
    if (out->pending_count >= 32) {
        if (out->size + 4 <= out->capacity) {
            sinew_store_word(out->bytes + out->size, (uint32_t)out->pending);
        }
        out->size += 4;
        out->pending >>= 32;
        out->pending_count -= 32;
    }
}

/* Pads to a whole byte. */
static inline void sinew_flush_bits(sinew_bit_writer *out)
{
    for (unsigned done = 0; done < out->pending_count; done += 8, out->size++) {
        if (out->size < out->capacity) {
            out->bytes[out->size] = (uint8_t)(out->pending >> done);
        }
    }
    out->pending = out->pending_count = 0;
}

/* A number is its bucket in unary, then its place in the bucket. The first three buckets hold
 * 2^order numbers each, as in a Rice code. From there they double, so that a surprise is cheap. */
static inline unsigned sinew_bucket_bits(unsigned bucket, unsigned order)
{
    return order + (bucket > 2 ? bucket - 2 : 0);
}

static inline uint32_t sinew_bucket_start(unsigned bucket, unsigned order)
{
    return (uint32_t)((((uint64_t)1 << bucket >> 2) + (bucket > 0)) << order);
}

static inline void sinew_put_number(sinew_bit_writer *out, uint32_t number, unsigned order)
{
    /* Most numbers are in the first five buckets. These are their codes of order 0, by number. */
    static const struct {
        uint8_t bucket, length, place;
    } small[] = {{0, 1, 0}, {1, 2, 0}, {2, 3, 0}, {3, 5, 0}, {3, 5, 1},
                 {4, 7, 0}, {4, 7, 1}, {4, 7, 2}, {4, 7, 3}};
    uint32_t high = number >> order;
    if (high < sizeof small / sizeof *small && order <= 32 - 7) {
        uint32_t place = number - ((high - small[high].place) << order);
        sinew_put_bits(out, (2 * place + 1) << small[high].bucket, small[high].length + order);
        return;
    }
    unsigned bucket = high ? sinew_bit_length(high - 1) + 1 : 0;
    uint32_t place = number - sinew_bucket_start(bucket, order);
    sinew_put_bits(out, 0, bucket / 2); /* There may be 33. */
    sinew_put_bits(out, 0, bucket - bucket / 2);
    sinew_put_bits(out, 2 * place + 1, 1 + sinew_bucket_bits(bucket, order));
}

/* ---- Reading ---- */

/* Past its end it reads zeros. Ask sinew_bits_failed() before trusting what was read. */
typedef struct sinew_bit_reader {
    const uint8_t *bytes;
    size_t size;
    uint64_t at; /* In bits. */
} sinew_bit_reader;

static inline void sinew_fail_bits(sinew_bit_reader *in)
{
    in->at = 8 * (uint64_t)in->size + 1;
}

static inline bool sinew_bits_failed(const sinew_bit_reader *in)
{
    return in->at > 8 * (uint64_t)in->size;
}

/* At least the next 57 bits. */
static inline uint64_t sinew_peek_bits(const sinew_bit_reader *in)
{
    uint64_t first = in->at / 8, bits = 0;
    if (first + 8 <= in->size) {
        const uint8_t *at = in->bytes + first;
        bits = sinew_load_word(at) | (uint64_t)sinew_load_word(at + 4) << 32;
    } else {
        for (uint64_t i = first; i < in->size; i++) {
            bits |= (uint64_t)in->bytes[i] << 8 * (i - first);
        }
    }
    return bits >> in->at % 8;
}

static inline uint32_t sinew_get_bits(sinew_bit_reader *in, unsigned count)
{
    uint64_t bits = sinew_peek_bits(in);
    in->at += count;
    return (uint32_t)(bits & (((uint64_t)1 << count) - 1));
}

static inline uint32_t sinew_get_number(sinew_bit_reader *in, unsigned order)
{
    uint64_t ahead = sinew_peek_bits(in);
    unsigned bucket = (unsigned)__builtin_ctzll(ahead | (uint64_t)1 << 40);
    unsigned bits = sinew_bucket_bits(bucket, order);
    if (bucket + bits < 32) {
        in->at += bucket + 1 + bits;
        return sinew_bucket_start(bucket, order) +
               ((uint32_t)(ahead >> bucket >> 1) & ((1U << bits) - 1));
    }
    if (bits > 31) {
        sinew_fail_bits(in);
        return 0;
    }
    in->at += bucket + 1;
    return sinew_bucket_start(bucket, order) + sinew_get_bits(in, bits);
}

/* Whether all that is left is the zeros that pad the last byte. */
static inline bool sinew_bits_ended(const sinew_bit_reader *in)
{
    return (in->at + 7) / 8 == in->size && sinew_peek_bits(in) == 0;
}

#endif
