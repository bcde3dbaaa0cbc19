/* What a buffer tells and asks its playhead. */
#ifndef SINEW_CLIENT_PLAYHEAD_H
#define SINEW_CLIENT_PLAYHEAD_H

#include <sinew/buffer.h>

#include <math.h>

/* The core's bound on times and world points. Within it, no difference overflows. */
#define SINEW_LARGEST 1e12

static inline bool sinew_is_bounded(double x)
{
    return fabs(x) <= SINEW_LARGEST;
}

/* A buffer's newest pose was at previous (-INFINITY for none), and is now at time. */
void sinew_playhead_observe(sinew_playhead *playhead, double previous, double time, double arrival);

/* playhead may be NULL, for the defaults. */
const sinew_playhead_def *sinew_playhead_def_of(const sinew_playhead *playhead);

/* The earliest time that it may yet give. */
double sinew_playhead_earliest(const sinew_playhead *playhead);

/* Seconds for which it has been standing at the newest pose. */
double sinew_playhead_waited(const sinew_playhead *playhead);

#endif
