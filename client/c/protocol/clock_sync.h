/* Estimates a room's time and the round trip from pings. Times are seconds on the caller's clock.
 */
#ifndef SINEW_CLIENT_CLOCK_SYNC_H
#define SINEW_CLIENT_CLOCK_SYNC_H

#include <sinew/base.h>

enum { SINEW_CLOCK_SYNC_SAMPLES = 16 };

/* All zero is one that has heard nothing. */
typedef struct sinew_clock_sync {
    bool is_live;
    double trips[SINEW_CLOCK_SYNC_SAMPLES];
    size_t count; /* Ever taken. */

    bool awaits_pong;
    double pinged_at, next_at;

    double room_time; /* The last that was heard. */

    /* What to add to our clock for the room's: its bounds, and the value that callers get. */
    double least, most, bounded_at;
    double offset, set_at;
} sinew_clock_sync;

/* A welcome has come. */
void sinew_clock_sync_start(sinew_clock_sync *self, bool is_live, double room_time, double now);

/* One ping is out at a time, and the next is due at next_at. */
void sinew_clock_sync_ping_sent(sinew_clock_sync *self, double now);
void sinew_clock_sync_pong_received(sinew_clock_sync *self, double room_time, double now);

/* In a live room it never runs back. */
double sinew_clock_sync_room_time(sinew_clock_sync *self, double now);

/* The median of the latest trips; 0 without any. */
double sinew_clock_sync_round_trip(const sinew_clock_sync *self);

#endif
