/* One tick of one character: due changes, tweens, bindings, and then the stack. */
#ifndef SINEW_CORE_CHARACTER_TICK_H
#define SINEW_CORE_CHARACTER_TICK_H

#include "world/world.h"

/* Where the caller puts the input pose before sinew_tick_run(). */
static inline sinew_transform *sinew_tick_input(sinew_world *world,
                                                const sinew_character *character)
{
    return character->profile->target.source_rig ? world->workspace.source_locals : character->pose;
}

void sinew_tick_run(sinew_world *world, sinew_character *character, int64_t tick,
                    const sinew_placement *root);

/* Puts its output in its hit history. The workspace's pose must be open on that output. */
void sinew_tick_record(sinew_world *world, sinew_character *character);

/* Lets time pass for tweens alone. */
void sinew_tick_skip(sinew_character *character, int64_t ticks);

/* The motion that no tick has felt yet, up to root. */
sinew_affine sinew_timeline_carry(const sinew_timeline *timeline, const sinew_placement *root);

/* What stands behind the sinew_step that a modifier gets. */
typedef struct sinew_turn {
    sinew_step step; /* First, so that the modifier's pointer leads back here. */
    const sinew_world *world;
    sinew_character *character;
    sinew_instance *instance;
    bool muted; /* It gives no notices. */

    /* While drawing. */
    sinew_gizmo_visitor *visit;
    void *context;
} sinew_turn;

/* A turn as of the character's output, for no instance yet; and handing it to one. */
sinew_turn sinew_turn_begin(sinew_world *world, sinew_character *character);
void sinew_turn_pass(sinew_turn *turn, sinew_instance *instance);

#endif
