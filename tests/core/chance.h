/* Seeded random rigs, stacks, frames and events. Settings come from the types' tables, so that a
 * new modifier is covered as soon as it is registered. */
#ifndef SINEW_TESTS_CHANCE_H
#define SINEW_TESTS_CHANCE_H

#include "scene.h"

typedef struct chance {
    uint64_t seed;
    bool wild; /* Goes to the ends of every range, and to bones of no length or scale. */
    scene *s;
    sinew_bone last_bone;
} chance;

uint32_t chance_below(chance *c, size_t count);

/* Replaces the scene's rig and declares a variable of each kind. */
void chance_rig(chance *c);

/* Adds a modifier that the world accepts. False if many tries found none. */
bool chance_modifier(chance *c, const sinew_modifier_type *type);

/* Moves the scene's input on. */
void chance_motion(chance *c);

/* Sends an event, which may well be refused. */
sinew_status chance_event(chance *c);

#endif
