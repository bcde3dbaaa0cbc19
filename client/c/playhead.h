/* What a buffer tells and asks its playhead. */
#ifndef SINEW_CLIENT_PLAYHEAD_H
#define SINEW_CLIENT_PLAYHEAD_H

#include <sinew/buffer.h>

/* A buffer's newest pose was at previous (-INFINITY for none), and is now at time. */
void sinew_playhead_observe(sinew_playhead *playhead, double previous, double time, double arrival);

/* The earliest time that it may yet give. */
double sinew_playhead_earliest(const sinew_playhead *playhead);

/* Seconds for which it has been standing at the newest pose. */
double sinew_playhead_waited(const sinew_playhead *playhead);

#endif
