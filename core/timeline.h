/* From frames, which come at any time, to ticks, which are evenly spaced. */
#ifndef SINEW_CORE_TIMELINE_H
#define SINEW_CORE_TIMELINE_H

#include "world.h"

/* A time in ticks: whole if it is within a microsecond of one. */
double sinew_tick_position(double time, uint32_t tick_rate);

sinew_status sinew_timeline_check(const sinew_world *world, const sinew_character *character,
                                  const sinew_frame *frame, sinew_error *error);

/* Whether a frame that has been checked runs any tick. */
bool sinew_timeline_ticks(const sinew_world *world, const sinew_character *character,
                          const sinew_frame *frame);

/* Takes in a frame that has been checked and prepared, and runs its ticks. */
void sinew_timeline_advance(sinew_world *world, sinew_character *character,
                            const sinew_frame *frame);

#endif
