/* A hit that lands between two ticks is on the body as the earlier one left it. These keep it there
 * until the later one takes it, so that a target's own motion changes nothing. */
#ifndef SINEW_CORE_CHARACTER_WAITING_HITS_H
#define SINEW_CORE_CHARACTER_WAITING_HITS_H

#include "character/character.h"

/* For a frame that runs no tick: takes its own hits from its root back to the output's. */
void sinew_waiting_hits_add(sinew_character *character, const sinew_placement *root);

/* Takes them to the root of the next tick. The character's pose must still be its output. */
void sinew_waiting_hits_advance(sinew_character *character, sinew_pose *pose,
                                const sinew_placement *root);

#endif
