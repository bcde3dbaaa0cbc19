/* From frames, which come at any time, to ticks, which are evenly spaced. */
#ifndef SINEW_CORE_CHARACTER_TIMELINE_H
#define SINEW_CORE_CHARACTER_TIMELINE_H

#include "character/tick.h"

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
    sinew_workspace *workspace;
    double time;
    double from, to; /* Positions. */
    sinew_placement root;
    int64_t last_between, last; /* The last tick on interpolated input, and the last of all. */
    bool jumps, restarts;
    bool has_ticks, has_arrived;
    sinew_cost cost; /* What it takes once, beside each tick's. */
} sinew_frame_span;

/* Takes in a frame that has been checked and prepared. The workspace is the span's until its end.
 * A frame in skeleton space then needs sinew_frame_input_finish(). */
sinew_frame_span sinew_timeline_begin(sinew_tick_context *context, sinew_workspace *workspace,
                                      sinew_character *character, const sinew_frame *frame);

static inline bool sinew_timeline_has_tick(const sinew_frame_span *span)
{
    return span->character->output.tick < span->last;
}

/* Puts that tick's input in place. Run it before you ask for the next. */
sinew_tick sinew_timeline_next_tick(sinew_frame_span *span);

/* After its last tick. Only this depends on other characters, so end spans in their batch's order.
 */
void sinew_timeline_end(sinew_tick_context *context, const sinew_frame_span *span);

#endif
