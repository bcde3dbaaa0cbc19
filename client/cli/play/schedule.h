/* When a run's frames are played, and at what times: once or in laps, at once or as they fall due.
 */
#ifndef SINEW_CLI_SCHEDULE_H
#define SINEW_CLI_SCHEDULE_H

#include "play/backend.h"
#include "support/memory.h"

/* Start one with its first three members. */
typedef struct sinew_schedule {
    sinew_backend *backend;
    uint32_t tick_rate;
    bool realtime; /* It always is in a live room. */

    bool has_begun, begins_lap;
    int64_t first_tick, last_tick; /* Of a lap's frames, as they are given. */
    int64_t shift;                 /* The ticks to add to those. */
    double origin;                 /* The backend's time when that of the frames is 0. */
    sinew_arena arena;
} sinew_schedule;

void sinew_schedule_free(sinew_schedule *schedule);

/* Moves a batch of one frame to its time, and waits for that. The batch is then good until the next
 * call. */
sinew_status sinew_schedule_take(sinew_schedule *schedule, sinew_batch *batch, sinew_error *error);

/* The frames are about to come again from the first. */
void sinew_schedule_next_lap(sinew_schedule *schedule);

#endif
