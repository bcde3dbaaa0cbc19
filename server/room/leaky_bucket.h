/* A leaky bucket: use fills it, and time drains it. All zero is empty. */
#ifndef SINEW_SERVER_LEAKY_BUCKET_H
#define SINEW_SERVER_LEAKY_BUCKET_H

#include <math.h>
#include <stdbool.h>

typedef struct sinew_bucket {
    double level, drained_at;
} sinew_bucket;

/* Brings it up to date, and returns its level. */
static inline double sinew_bucket_drain(sinew_bucket *bucket, double now, double rate)
{
    bucket->level = fmax(bucket->level - fmax(now - bucket->drained_at, 0) * rate, 0);
    bucket->drained_at = fmax(bucket->drained_at, now);
    return bucket->level;
}

/* Adds an amount, unless it would then hold more than drains in a second. */
static inline bool sinew_bucket_fill(sinew_bucket *bucket, double now, double rate, double amount)
{
    bool fits = sinew_bucket_drain(bucket, now, rate) + amount <= rate;
    bucket->level += fits ? amount : 0;
    return fits;
}

#endif
