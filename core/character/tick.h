/* One tick of one character: due changes, tweens, bindings, and then the stack. */
#ifndef SINEW_CORE_CHARACTER_TICK_H
#define SINEW_CORE_CHARACTER_TICK_H

#include "character/character.h"

/* Where the caller puts the input pose before sinew_tick_run(). */
static inline sinew_transform *sinew_tick_input(sinew_tick_context *context,
                                                const sinew_character *character)
{
    return character->profile->target.source_rig ? context->workspace.source_locals
                                                 : character->pose;
}

void sinew_tick_run(sinew_tick_context *context, sinew_character *character, int64_t tick,
                    const sinew_placement *root);

/* Puts its output in its hit history. The workspace's pose must be open on that output. */
void sinew_tick_record(sinew_tick_context *context, sinew_character *character);

/* Lets time pass for tweens alone. */
void sinew_tick_skip(sinew_character *character, int64_t ticks);

/* The motion from the last tick up to root, as sinew_step.carry. */
sinew_affine sinew_timeline_carry(const sinew_timeline *timeline, const sinew_placement *root);

#endif
