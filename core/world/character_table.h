/* A world's characters, by rising id. */
#ifndef SINEW_CORE_WORLD_CHARACTER_TABLE_H
#define SINEW_CORE_WORLD_CHARACTER_TABLE_H

#include "character/character.h"

typedef struct sinew_character_table {
    sinew_character_id *ids;
    sinew_character **items;
    size_t count, id_capacity, item_capacity;
    sinew_character_id highest; /* Of all that it has ever held. */
    sinew_cost cost;            /* The sum of their tick costs. */
} sinew_character_table;

/* NULL, with SINEW_NOT_FOUND in error, if there is none. */
sinew_character *sinew_character_table_find(const sinew_character_table *table,
                                            sinew_character_id id, sinew_error *error);

bool sinew_character_table_reserve(sinew_character_table *table, const sinew_allocator *allocator,
                                   size_t count);

/* There must be room, and no character of that id. */
void sinew_character_table_add(sinew_character_table *table, sinew_character *character);
void sinew_character_table_remove(sinew_character_table *table, sinew_character_id id);

/* Frees its arrays, not its characters. */
void sinew_character_table_close(sinew_character_table *table, const sinew_allocator *allocator);

#endif
