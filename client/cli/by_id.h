/* Something for each character, by its id. */
#ifndef SINEW_CLI_BY_ID_H
#define SINEW_CLI_BY_ID_H

#include <sinew/base.h>

/* Start one as {destroy}. It owns its items. */
typedef struct sinew_by_id {
    void (*destroy)(void *item);
    struct sinew_id_entry *entries; /* By rising id. */
    size_t count, capacity;
} sinew_by_id;

void sinew_by_id_free(sinew_by_id *table);

/* NULL if there is none. */
void *sinew_by_id_get(const sinew_by_id *table, sinew_character_id id);

/* Replaces any item of that id. It takes the item even if it fails. */
sinew_status sinew_by_id_put(sinew_by_id *table, sinew_character_id id, void *item,
                             sinew_error *error);

void sinew_by_id_remove(sinew_by_id *table, sinew_character_id id);

#endif
