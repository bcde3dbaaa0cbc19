/* Turns a running character back into the commands that would define it. */
#ifndef SINEW_CORE_WORLD_BLUEPRINT_H
#define SINEW_CORE_WORLD_BLUEPRINT_H

#include "character/character.h"

typedef struct sinew_blueprint {
    const sinew_world *world;
    const sinew_character *character;
    sinew_arena arena;
    sinew_command *commands;
    size_t count, capacity;
    bool has_failed; /* Memory ran out, so no command will be visited. */
} sinew_blueprint;

/* Zeroed memory that lasts until the commands have been visited, or NULL. */
void *sinew_blueprint_allocate(sinew_blueprint *blueprint, size_t count, size_t size);

/* What the command points to must last as long. */
void sinew_blueprint_add(sinew_blueprint *blueprint, sinew_command command);

#endif
