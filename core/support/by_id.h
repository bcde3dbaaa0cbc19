/* Something for each character or definition, by its id. */
#ifndef SINEW_SUPPORT_BY_ID_H
#define SINEW_SUPPORT_BY_ID_H

#include <sinew/base.h>

typedef struct sinew_id_entry {
    uint32_t id;
    void *item;
} sinew_id_entry;

/* Start one as {destroy, allocator}. It owns its items, unless destroy is NULL. */
typedef struct sinew_by_id {
    void (*destroy)(void *item);
    sinew_allocator allocator;
    sinew_id_entry *entries; /* By rising id. */
    size_t count, capacity;
} sinew_by_id;

/* Leaves it empty and usable. */
void sinew_by_id_free(sinew_by_id *table);

/* NULL if there is none. */
void *sinew_by_id_get(const sinew_by_id *table, uint32_t id);

/* Replaces any item of that id. It takes the item even if it fails. */
sinew_status sinew_by_id_put(sinew_by_id *table, uint32_t id, void *item, sinew_error *error);

/* False if there was none. */
bool sinew_by_id_remove(sinew_by_id *table, uint32_t id);

#endif
