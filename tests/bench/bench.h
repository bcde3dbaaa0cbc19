/* What the benchmarks in C share. */
#ifndef SINEW_TESTS_BENCH_H
#define SINEW_TESTS_BENCH_H

#include <sinew/sinew.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static sinew_error error;
static size_t bytes_in_use;

static inline void check(sinew_status status)
{
    if (status != SINEW_OK) {
        fprintf(stderr, "%s: %s\n", error.field, error.message);
        exit(1);
    }
}

static inline void *allocate(void *context, size_t size)
{
    (void)context;
    bytes_in_use += size;
    return aligned_alloc(64, size);
}

static inline void release(void *context, void *block, size_t size)
{
    (void)context;
    bytes_in_use -= size;
    free(block);
}

static inline double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

#endif
