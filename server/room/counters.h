/* What one thread has done. It alone writes them, and any thread may read them. */
#ifndef SINEW_SERVER_COUNTERS_H
#define SINEW_SERVER_COUNTERS_H

#include <sinew/base.h>

#include <stdatomic.h>

typedef _Atomic uint64_t sinew_meter;

enum { SINEW_STATUSES = SINEW_EXPIRED + 1, SINEW_STEP_BUCKETS = 16 };

typedef struct sinew_meters {
    sinew_meter rooms, characters, connections; /* As of now. The others only rise. */

    sinew_meter frames, stand_in_frames, queries, dropped_poses;
    sinew_meter received_bytes, sent_bytes;
    sinew_meter refusals[SINEW_STATUSES], dismissals[SINEW_STATUSES];
    sinew_meter steps[SINEW_STEP_BUCKETS + 1], step_nanoseconds;
    sinew_meter busy_nanoseconds;
} sinew_meters;

static inline uint64_t sinew_meter_read(const sinew_meter *meter)
{
    return atomic_load_explicit(meter, memory_order_relaxed);
}

/* With one writer this needs no locked instruction. */
static inline void sinew_meter_add(sinew_meter *meter, uint64_t amount)
{
    atomic_store_explicit(meter, sinew_meter_read(meter) + amount, memory_order_relaxed);
}

static inline void sinew_meter_take(sinew_meter *meter, uint64_t amount)
{
    sinew_meter_add(meter, 0 - amount);
}

/* The most seconds that a step in that bucket took. */
static inline double sinew_step_bucket_bound(size_t bucket)
{
    static const double bounds[SINEW_STEP_BUCKETS] = {1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4,
                                                      1e-3, 2.5e-3, 5e-3, 0.01, 0.025,  0.05,
                                                      0.1,  0.25,   0.5,  1};
    return bounds[bucket];
}

static inline void sinew_meter_step(sinew_meters *meters, double seconds)
{
    size_t bucket = 0;
    while (bucket < SINEW_STEP_BUCKETS && seconds > sinew_step_bucket_bound(bucket)) {
        bucket++;
    }
    sinew_meter_add(&meters->steps[bucket], 1);
    sinew_meter_add(&meters->step_nanoseconds, (uint64_t)(seconds * 1e9));
}

#endif
