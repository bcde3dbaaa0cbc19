/* Converts between seconds and ticks. */
#ifndef SINEW_CORE_BASE_TICKS_H
#define SINEW_CORE_BASE_TICKS_H

#include "math/elementary.h"

#include <math.h>
#include <stdint.h>

/* No wider: snapping moves the root in time, which makes hair shiver. */
#define SINEW_TICK_SNAP_SECONDS 1e-6

/* A time in ticks: whole if it is within a microsecond of one. */
static inline double sinew_tick_position(double time, uint32_t tick_rate)
{
    double position = time * tick_rate;
    double nearest = sinew_floor(position + 0.5);
    return fabs(time - nearest / tick_rate) <= SINEW_TICK_SNAP_SECONDS ? nearest : position;
}

static inline float sinew_tick_seconds(uint32_t tick_rate)
{
    return 1.0f / (float)tick_rate;
}

#endif
