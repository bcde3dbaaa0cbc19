/* A histogram of times, good to half a percent from a microsecond to a quarter of an hour. */
#ifndef SINEW_CLI_LATENCIES_H
#define SINEW_CLI_LATENCIES_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { SINEW_LATENCY_BUCKETS = 2048, SINEW_BUCKETS_TO_E = 100 };

/* All zero is empty. */
typedef struct sinew_latencies {
    uint64_t buckets[SINEW_LATENCY_BUCKETS], count;
} sinew_latencies;

static inline void sinew_latencies_add(sinew_latencies *self, double seconds)
{
    double place = round(log(fmax(seconds * 1e6, 1)) * SINEW_BUCKETS_TO_E);
    self->buckets[(size_t)fmin(place, SINEW_LATENCY_BUCKETS - 1)]++;
    self->count++;
}

/* The microseconds that this share of them did not exceed, to a tenth; 0 if there are none. */
static inline double sinew_latencies_at(const sinew_latencies *self, double share)
{
    uint64_t wanted = (uint64_t)ceil(share * (double)self->count), seen = 0;
    size_t bucket = 0;
    while ((seen += self->buckets[bucket]) < wanted) {
        bucket++;
    }
    return self->count > 0 ? round(10 * exp((double)bucket / SINEW_BUCKETS_TO_E)) / 10 : 0;
}

#endif
