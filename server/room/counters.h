/* What one thread has done. It alone writes them, and any thread may read them. */
#ifndef SINEW_SERVER_COUNTERS_H
#define SINEW_SERVER_COUNTERS_H

#include <sinew/base.h>

#include <stdatomic.h>

typedef _Atomic uint64_t sinew_counter;

enum { SINEW_STATUSES = SINEW_EXPIRED + 1, SINEW_STEP_BUCKETS = 16 };

/* What is counted across threads, for each token or address, to hold against a limit. */
typedef enum sinew_count_kind {
    SINEW_TOKEN_MEMBERS,
    SINEW_TOKEN_CONNECTIONS,
    SINEW_ADDRESS_CONNECTIONS,
} sinew_count_kind;

typedef struct sinew_counters {
    /* As of now. The others only rise. */
    sinew_counter rooms, characters, connections, datagram_connections;

    sinew_counter frames, stand_in_frames, queries, dropped_poses;
    sinew_counter received_bytes, sent_bytes;
    sinew_counter received_datagrams, ignored_datagrams, sent_datagrams;
    sinew_counter datagram_requests, lost_datagram_messages, datagram_fallbacks;
    sinew_counter refusals[SINEW_STATUSES], closures[SINEW_STATUSES];
    sinew_counter steps[SINEW_STEP_BUCKETS + 1], step_nanoseconds;
    sinew_counter busy_nanoseconds;
} sinew_counters;

static inline uint64_t sinew_counter_read(const sinew_counter *counter)
{
    return atomic_load_explicit(counter, memory_order_relaxed);
}

/* With one writer this needs no locked instruction. */
static inline void sinew_counter_add(sinew_counter *counter, uint64_t amount)
{
    atomic_store_explicit(counter, sinew_counter_read(counter) + amount, memory_order_relaxed);
}

static inline void sinew_counter_subtract(sinew_counter *counter, uint64_t amount)
{
    sinew_counter_add(counter, 0 - amount);
}

/* The most seconds that a step in that bucket took. */
static inline double sinew_step_bucket_bound(size_t bucket)
{
    static const double bounds[SINEW_STEP_BUCKETS] = {1e-5, 2.5e-5, 5e-5, 1e-4, 2.5e-4, 5e-4,
                                                      1e-3, 2.5e-3, 5e-3, 0.01, 0.025,  0.05,
                                                      0.1,  0.25,   0.5,  1};
    return bounds[bucket];
}

static inline void sinew_counters_add_step(sinew_counters *counters, double seconds)
{
    size_t bucket = 0;
    while (bucket < SINEW_STEP_BUCKETS && seconds > sinew_step_bucket_bound(bucket)) {
        bucket++;
    }
    sinew_counter_add(&counters->steps[bucket], 1);
    sinew_counter_add(&counters->step_nanoseconds, (uint64_t)(seconds * 1e9));
}

#endif
