/* A triple that differs between the two bases is moving. It is carried on at that speed, and its
 * three misses are always written. Any other is taken to stay, and costs nothing unless it is named
 * in the list of changes that follows.
 *
 * No widths are sent. A miss is expected to be as large as the last few, and larger for a faster
 * word, both of which the reader knows. */
#include "delta.h"

#include "grid.h"

/* ---- Predicting ---- */

/* A base as seen from the new frame's level. */
typedef struct source {
    const sinew_triple *triples;
    size_t extent;
    double ratio;
} source;

typedef struct predictor {
    source base, older;
    size_t extent;
    unsigned lead, gap;
    uint32_t gain; /* Of the body's speed, in 256ths. */
} predictor;

static source source_at(const sinew_quantised *frame, int level)
{
    if (!frame) {
        return (source){.ratio = 1};
    }
    source from = {frame->triples, frame->extent, 1};
    if (frame->level != level) {
        from.ratio = frame->level == SINEW_LEVEL_EXACT || level == SINEW_LEVEL_EXACT
                         ? 0
                         : sinew_level_fineness(level) / sinew_level_fineness(frame->level);
    }
    return from;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static predictor predictor_for(const sinew_bases *bases, int level)
{
    predictor p = {source_at(bases->base, level),
                   source_at(bases->older ? bases->older : bases->base, level)};
    p.extent = larger(p.base.extent, p.older.extent);
    if (bases->older) {
        /* A limb does not keep its speed for long, so a longer lead gets less of it. */
        p.lead = bases->lead;
        p.gap = bases->gap;
        p.gain = 4096 * p.lead / (p.gap * (15 + p.lead));
    }
    return p;
}

static sinew_triple rescale(sinew_triple t, double ratio)
{
    for (int i = 0; i < 3; i++) {
        double scaled = sinew_word_value(t.words[i]) * ratio;
        t.words[i] = fabs(scaled) <= 0x1p30 ? sinew_nearest_word(scaled) : 0;
    }
    return t;
}

static inline sinew_triple fetch(const source *from, size_t index)
{
    if (index >= from->extent) {
        return (sinew_triple){{0}};
    }
    return from->ratio == 1 || index < SINEW_TRIPLE_BODY
               ? from->triples[index]
               : rescale(from->triples[index], from->ratio);
}

static inline bool differ(sinew_triple a, sinew_triple b)
{
    return ((a.words[0] ^ b.words[0]) | (a.words[1] ^ b.words[1]) | (a.words[2] ^ b.words[2])) != 0;
}

/* How far a moving word is expected to go from its base. Clocks and roots do keep their speed. */
static inline uint32_t stride(const predictor *p, size_t index, uint32_t base, uint32_t older)
{
    if (index < SINEW_TRIPLE_BODY) {
        return sinew_nearest_word(sinew_word_value(base - older) * p->lead / p->gap);
    }
    return (uint32_t)((int32_t)((base - older) * p->gain + 128) >> 8);
}

/* ---- Expecting the size of a miss ---- */

/* Twice the mean of recent misses, each counting half as much as the next. */
enum { FIRST_TREND = 16 };

static inline uint32_t zigzag(uint32_t word)
{
    return word << 1 ^ (0 - (word >> 31));
}

static inline uint32_t unzigzag(uint32_t number)
{
    return number >> 1 ^ (0 - (number & 1));
}

/* The head's words are in other units, so they say nothing of the body's. */
static inline uint32_t follow(uint32_t trend, size_t index, uint32_t miss)
{
    return index < SINEW_TRIPLE_BODY ? trend : (trend >> 1) + (miss < 1U << 30 ? miss : 1U << 30);
}

/* Halfway, in bits, between the trend and the stride. */
static inline unsigned moving_order(uint32_t trend, uint32_t step)
{
    unsigned sum = sinew_bit_length(trend >> 1) + sinew_bit_length(zigzag(step) >> 1);
    return (sum - (sum > 0)) / 2;
}

static inline unsigned change_order(uint32_t trend)
{
    return sinew_bit_length(trend >> 3);
}

/* ---- Writing ---- */

/* Returns the first triple that was taken to stay and did not, or else end. */
static size_t write_moving(sinew_bit_writer *out, const predictor *p, const sinew_triple *triples,
                           size_t end)
{
    size_t first_change = end;
    uint32_t trend = FIRST_TREND;
    for (size_t index = 0; index < end; index++) {
        sinew_triple base = fetch(&p->base, index), older = fetch(&p->older, index);
        if (!differ(base, older)) {
            if (index < first_change && differ(triples[index], base)) {
                first_change = index;
            }
            continue;
        }
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            uint32_t step = stride(p, index, base.words[i], older.words[i]);
            uint32_t miss = zigzag(triples[index].words[i] - base.words[i] - step);
            /* A hinge leaves two words at zero. */
            bool idle = (base.words[i] | older.words[i]) == 0;
            sinew_put_number(out, miss, idle ? 0 : moving_order(trend, step));
            trend = idle ? trend : follow(trend, index, miss);
        }
    }
    return first_change;
}

static void write_changes(sinew_bit_writer *out, const predictor *p, const sinew_triple *triples,
                          size_t first, size_t end)
{
    uint32_t trend = FIRST_TREND;
    for (size_t index = first, next = 0; index < end; index++) {
        sinew_triple base = fetch(&p->base, index);
        if (!differ(triples[index], base) || differ(base, fetch(&p->older, index))) {
            continue;
        }
        sinew_put_bits(out, 1, 1);
        sinew_put_number(out, (uint32_t)(index - next), 0);
        for (int i = 0; i < 3; i++) {
            uint32_t miss = zigzag(triples[index].words[i] - base.words[i]);
            sinew_put_number(out, miss, change_order(trend));
            trend = follow(trend, index, miss);
        }
        next = index + 1;
    }
    sinew_put_bits(out, 0, 1);
}

void sinew_delta_write(sinew_bit_writer *out, const sinew_bases *bases,
                       const sinew_quantised *frame)
{
    sinew_bit_writer own = *out; /* Which its bytes cannot alias, so it stays in registers. */
    sinew_put_bits(&own, frame->level != 0, 1);
    if (frame->level != 0) {
        sinew_put_bits(&own, (uint8_t)frame->level, 8);
    }
    predictor p = predictor_for(bases, frame->level);
    size_t end = larger(p.extent, frame->extent);
    write_changes(&own, &p, frame->triples, write_moving(&own, &p, frame->triples, end), end);
    *out = own;
}

/* ---- Reading ---- */

static int read_level(sinew_bit_reader *in)
{
    return sinew_get_bits(in, 1) ? (int)(sinew_get_bits(in, 8) ^ 128) - 128 : 0;
}

static void read_moving(sinew_bit_reader *in, const predictor *p, sinew_triple *triples)
{
    sinew_bit_reader own = *in;
    uint32_t trend = FIRST_TREND;
    for (size_t index = 0; index < p->extent; index++) {
        sinew_triple base = fetch(&p->base, index), older = fetch(&p->older, index);
        if (!differ(base, older)) {
            triples[index] = base;
            continue;
        }
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            uint32_t step = stride(p, index, base.words[i], older.words[i]);
            bool idle = (base.words[i] | older.words[i]) == 0;
            uint32_t miss = sinew_get_number(&own, idle ? 0 : moving_order(trend, step));
            triples[index].words[i] = base.words[i] + step + unzigzag(miss);
            trend = idle ? trend : follow(trend, index, miss);
        }
    }
    *in = own;
}

/* triples may be NULL. Returns the index after the last that changed. */
static size_t read_changes(sinew_bit_reader *in, const sinew_stream *stream, sinew_triple *triples)
{
    size_t next = 0, count = sinew_triple_count(stream->count);
    uint32_t trend = FIRST_TREND;
    while (sinew_get_bits(in, 1)) {
        uint32_t skipped = sinew_get_number(in, 0);
        if (skipped >= count - next) {
            sinew_fail_bits(in);
            break;
        }
        size_t index = next + skipped;
        for (int i = 0; i < 3; i++) {
            uint32_t miss = sinew_get_number(in, change_order(trend));
            trend = follow(trend, index, miss);
            if (triples) {
                triples[index].words[i] += unzigzag(miss);
            }
        }
        next = index + 1;
    }
    return next;
}

void sinew_delta_read(sinew_bit_reader *in, const sinew_stream *stream, const sinew_bases *bases,
                      sinew_quantised *frame)
{
    sinew_quantised_clear(frame);
    frame->level = read_level(in);
    predictor p = predictor_for(bases, frame->level);
    read_moving(in, &p, frame->triples);
    frame->extent = larger(p.extent, read_changes(in, stream, frame->triples));
    sinew_quantised_settle(frame, stream);
}

void sinew_delta_skip(sinew_bit_reader *in, const sinew_stream *stream)
{
    read_level(in);
    read_changes(in, stream, NULL);
}
