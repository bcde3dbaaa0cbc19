/* Something for each character or definition, by its id. */
#ifndef SINEW_SUPPORT_ID_MAP_H
#define SINEW_SUPPORT_ID_MAP_H

#include <sinew/base.h>

typedef struct sinew_id_entry {
    uint32_t id;
    void *item;
} sinew_id_entry;

/* Start one as {destroy, allocator}. It owns its items, unless destroy is NULL. */
typedef struct sinew_id_map {
    void (*destroy)(void *item);
    sinew_allocator allocator;
    sinew_id_entry *entries; /* By rising id. */
    size_t count, capacity;
} sinew_id_map;

/* Leaves it empty and usable. */
void sinew_id_map_free(sinew_id_map *table);

/* NULL if there is none. */
void *sinew_id_map_get(const sinew_id_map *table, uint32_t id);

/* Replaces any item of that id. It takes the item even if it fails. */
sinew_status sinew_id_map_put(sinew_id_map *table, uint32_t id, void *item, sinew_error *error);

/* False if there was none. */
bool sinew_id_map_remove(sinew_id_map *table, uint32_t id);

#endif
