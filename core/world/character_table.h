/* A world's characters, by rising id. */
#ifndef SINEW_CORE_WORLD_CHARACTER_TABLE_H
#define SINEW_CORE_WORLD_CHARACTER_TABLE_H

#include "character/character.h"

typedef struct sinew_roster {
    sinew_character_id *ids;
    sinew_character **characters;
    size_t count, id_capacity, character_capacity;
    sinew_character_id highest; /* Of all that it has ever held. */
    sinew_cost cost;            /* The sum of their loads'. */
} sinew_roster;

/* NULL, with SINEW_NOT_FOUND in error, if there is none. */
sinew_character *sinew_roster_find(const sinew_roster *roster, sinew_character_id id,
                                   sinew_error *error);

bool sinew_roster_reserve(sinew_roster *roster, const sinew_allocator *allocator, size_t count);

/* There must be room, and no character of that id. */
void sinew_roster_add(sinew_roster *roster, sinew_character *character);
void sinew_roster_remove(sinew_roster *roster, sinew_character_id id);

/* Frees its arrays, not its characters. */
void sinew_roster_close(sinew_roster *roster, const sinew_allocator *allocator);

#endif
