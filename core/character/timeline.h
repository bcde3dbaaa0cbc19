/* From frames, which come at any time, to ticks, which are evenly spaced. */
#ifndef SINEW_CORE_CHARACTER_TIMELINE_H
#define SINEW_CORE_CHARACTER_TIMELINE_H

#include "character/character.h"

sinew_status sinew_timeline_check(const sinew_tick_context *context,
                                  const sinew_character *character, const sinew_frame *frame,
                                  sinew_error *error);

/* A frame's time in ticks. */
double sinew_timeline_position(const sinew_tick_context *context, const sinew_frame *frame);

/* Whether a frame that has been checked runs any tick. */
bool sinew_timeline_ticks(const sinew_tick_context *context, const sinew_character *character,
                          const sinew_frame *frame);

/* The way from a character's last frame to its next. */
typedef struct sinew_frame_span {
    sinew_character *character;
    double time;
    double from, to; /* Positions. */
    sinew_placement root;
    int64_t last_between, last; /* The last tick on interpolated input, and the last of all. */
    bool jumps, restarts;
    sinew_cost cost; /* What it takes once, beside each tick's. */
} sinew_frame_span;

/* Takes in a frame that has been checked and prepared. The workspace is then the span's until
 * sinew_timeline_advance(), which runs one tick at most, has returned true. */
sinew_frame_span sinew_timeline_begin(sinew_tick_context *context, sinew_character *character,
                                      const sinew_frame *frame);
bool sinew_timeline_advance(sinew_tick_context *context, const sinew_frame_span *span);

#endif
