/* A triple that differs between the two bases is moving. It is carried on at that speed, and its
 * three misses are always written. Any other is taken to stay, and costs nothing unless it is named
 * in the list of changes that follows.
 *
 * No widths are sent. A miss is expected to be as large as the last few, and larger for a faster
 * word, both of which the reader knows. */
#include "compact/delta.h"

#include "compact/grid.h"

/* Each caller gets a copy for its own constant flags, with the stream of bits in registers. */
#define HOT static inline __attribute__((always_inline))

enum { BODY = SINEW_TRIPLE_BODY };

/* ---- Predicting ---- */

/* A base as seen from the new frame's level. */
typedef struct source {
    const sinew_triple *triples;
    size_t extent;
    double ratio;
} source;

typedef struct predictor {
    source base, older;
    bool is_plain; /* Both are there, and need no rescaling. */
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
    p.is_plain = bases->base && p.base.ratio == 1 && p.older.ratio == 1;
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
    return from->ratio == 1 || index < BODY ? from->triples[index]
                                            : rescale(from->triples[index], from->ratio);
}

static inline bool differ(sinew_triple a, sinew_triple b)
{
    return ((a.words[0] ^ b.words[0]) | (a.words[1] ^ b.words[1]) | (a.words[2] ^ b.words[2])) != 0;
}

/* How far a moving word is expected to go from its base. Clocks and roots do keep their speed. */
static inline uint32_t stride(const predictor *p, bool in_head, uint32_t base, uint32_t older)
{
    if (in_head) {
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
static inline uint32_t follow(uint32_t trend, bool in_head, uint32_t miss)
{
    return in_head ? trend : (trend >> 1) + (miss < 1U << 30 ? miss : 1U << 30);
}

/* As a hinge leaves two of its words. */
static inline bool is_idle(sinew_triple base, sinew_triple older, int i)
{
    return (base.words[i] | older.words[i]) == 0;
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

/* Returns the new trend. */
HOT uint32_t write_triple(sinew_bit_writer *out, const predictor *p, bool in_head, uint32_t trend,
                          sinew_triple base, sinew_triple older, const sinew_triple *triple)
{
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        uint32_t step = stride(p, in_head, base.words[i], older.words[i]);
        uint32_t miss = zigzag(triple->words[i] - base.words[i] - step);
        if (is_idle(base, older, i)) {
            sinew_put_number(out, miss, 0);
        } else {
            sinew_put_number(out, miss, moving_order(trend, step));
            trend = follow(trend, in_head, miss);
        }
    }
    return trend;
}

/* Returns the first triple that was taken to stay and did not, or else end. */
HOT size_t write_moving(sinew_bit_writer *out, const predictor *p, bool in_head, bool is_plain,
                        const sinew_triple *triples, size_t first, size_t end)
{
    size_t first_change = end;
    uint32_t trend = FIRST_TREND;
    for (size_t index = first; index < end; index++) {
        sinew_triple base = is_plain ? p->base.triples[index] : fetch(&p->base, index);
        sinew_triple older = is_plain ? p->older.triples[index] : fetch(&p->older, index);
        if (differ(base, older)) {
            trend = write_triple(out, p, in_head, trend, base, older, &triples[index]);
        } else if (differ(triples[index], base) && index < first_change) {
            first_change = index;
        }
    }
    return first_change;
}

HOT void write_changes(sinew_bit_writer *out, const predictor *p, const sinew_triple *triples,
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
            trend = follow(trend, index < BODY, miss);
        }
        next = index + 1;
    }
    sinew_put_bits(out, 0, 1);
}

void sinew_delta_write(sinew_bit_writer *out, const sinew_bases *bases,
                       const sinew_quantised *frame)
{
    sinew_bit_writer own = *out; /* Which the bytes cannot alias. */
    sinew_put_bits(&own, frame->level != 0, 1);
    if (frame->level != 0) {
        sinew_put_bits(&own, (uint8_t)frame->level, 8);
    }
    predictor p = predictor_for(bases, frame->level);
    const sinew_triple *triples = frame->triples;
    size_t end = larger(p.extent, frame->extent), first = 0;
    if (bases->base && bases->older) {
        size_t in_head = write_moving(&own, &p, true, true, triples, 0, BODY);
        size_t in_body = p.is_plain ? write_moving(&own, &p, false, true, triples, BODY, end)
                                    : write_moving(&own, &p, false, false, triples, BODY, end);
        first = in_head < BODY ? in_head : in_body;
    }
    write_changes(&own, &p, triples, first, end);
    *out = own;
}

/* ---- Reading ---- */

static int read_level(sinew_bit_reader *in)
{
    return sinew_get_bits(in, 1) ? (int)(sinew_get_bits(in, 8) ^ 128) - 128 : 0;
}

HOT void read_moving(sinew_bit_reader *in, const predictor *p, bool in_head, bool is_plain,
                     sinew_triple *triples, size_t first, size_t end)
{
    uint32_t trend = FIRST_TREND;
    for (size_t index = first; index < end; index++) {
        sinew_triple base = is_plain ? p->base.triples[index] : fetch(&p->base, index);
        sinew_triple older = is_plain ? p->older.triples[index] : fetch(&p->older, index);
        if (!differ(base, older)) {
            triples[index] = base;
            continue;
        }
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            uint32_t step = stride(p, in_head, base.words[i], older.words[i]), miss;
            if (is_idle(base, older, i)) {
                miss = sinew_get_number(in, 0);
            } else {
                miss = sinew_get_number(in, moving_order(trend, step));
                trend = follow(trend, in_head, miss);
            }
            triples[index].words[i] = base.words[i] + step + unzigzag(miss);
        }
    }
}

/* triples may be NULL. Returns the index after the last that changed. */
static size_t read_changes(sinew_bit_reader *in, const sinew_stream_format *stream,
                           sinew_triple *triples)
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
            trend = follow(trend, index < BODY, miss);
            if (triples) {
                triples[index].words[i] += unzigzag(miss);
            }
        }
        next = index + 1;
    }
    return next;
}

void sinew_delta_read(sinew_bit_reader *in, const sinew_stream_format *stream,
                      const sinew_bases *bases, sinew_quantised *frame)
{
    sinew_quantised_clear(frame);
    frame->level = read_level(in);
    predictor p = predictor_for(bases, frame->level);
    sinew_bit_reader own = *in;
    if (p.is_plain) {
        read_moving(&own, &p, true, true, frame->triples, 0, BODY);
        read_moving(&own, &p, false, true, frame->triples, BODY, p.extent);
    } else if (bases->base) {
        read_moving(&own, &p, true, true, frame->triples, 0, BODY);
        read_moving(&own, &p, false, false, frame->triples, BODY, p.extent);
    }
    *in = own;
    frame->extent = larger(p.extent, read_changes(in, stream, frame->triples));
    sinew_quantised_finish(frame, stream);
}

void sinew_delta_skip(sinew_bit_reader *in, const sinew_stream_format *stream)
{
    read_level(in);
    read_changes(in, stream, NULL);
}
