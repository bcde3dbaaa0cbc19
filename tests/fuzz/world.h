/* What must hold of any world, however it was reached. */
#ifndef SINEW_TESTS_FUZZ_WORLD_H
#define SINEW_TESTS_FUZZ_WORLD_H

#include "fuzz.h"

#include <sinew/world.h>

enum { FUZZ_CHARACTER = 1 };

/* NULL if the tick rate is refused or memory runs out. */
sinew_world *fuzz_world_create(uint32_t tick_rate);

/* Whether the world took the command. If not, it has not changed. */
bool fuzz_world_apply(sinew_world *world, const sinew_command *command);

/* Of one character, or with 0 of the world. Empty if memory runs out. Free its data. */
fuzz_bytes fuzz_world_snapshot(const sinew_world *world, sinew_character_id character);

/* The world can be read, shot at and stepped, and a twin from its snapshot keeps the same bits. */
void fuzz_world_exercise(sinew_world *world);

#endif
