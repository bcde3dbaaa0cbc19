/* Estimates a room's time and the round trip from pings. Times are seconds on the caller's clock.
 */
#ifndef SINEW_CLIENT_SYNC_H
#define SINEW_CLIENT_SYNC_H

#include <sinew/base.h>

enum { SINEW_SYNC_SAMPLES = 16 };

/* All zero is one that has heard nothing. */
typedef struct sinew_sync {
    bool is_live;
    double trips[SINEW_SYNC_SAMPLES];
    size_t count; /* Ever taken. */

    bool is_asking;
    double asked_at, next_at;

    double room_time; /* The last that was heard. */

    /* What to add to our clock for the room's: its bounds, and the value that callers get. */
    double least, most, bounded_at;
    double offset, set_at;
} sinew_sync;

/* A welcome has come. */
void sinew_sync_start(sinew_sync *self, bool is_live, double room_time, double now);

/* One ping is out at a time, and the next is due at next_at. */
void sinew_sync_ask(sinew_sync *self, double now);
void sinew_sync_hear(sinew_sync *self, double room_time, double now);

/* In a live room it never runs back. */
double sinew_sync_room_time(sinew_sync *self, double now);

/* The median of the latest trips; 0 without any. */
double sinew_sync_round_trip(const sinew_sync *self);

#endif
