/* Shared objects by name: a world's rigs, profiles and property sets. */
#ifndef SINEW_CORE_DEFINITIONS_NAME_TABLE_H
#define SINEW_CORE_DEFINITIONS_NAME_TABLE_H

#include "base/refcounted.h"

typedef struct sinew_catalog {
    const char *what;           /* "rig", for messages. */
    const sinew_shared **items; /* Sorted by name. */
    size_t count, capacity;
} sinew_catalog;

/* NULL, with SINEW_NOT_FOUND in error, if there is none. */
const void *sinew_catalog_find(const sinew_catalog *catalog, const char *name, const char *field,
                               sinew_error *error);

/* Takes a reference of its own, in place of any object of that name. */
sinew_status sinew_catalog_put(sinew_catalog *catalog, const sinew_allocator *allocator,
                               const void *object, sinew_error *error);
sinew_status sinew_catalog_drop(sinew_catalog *catalog, const char *name, sinew_error *error);

bool sinew_catalog_reserve(sinew_catalog *catalog, const sinew_allocator *allocator, size_t count);
/* to must have room. */
void sinew_catalog_copy(sinew_catalog *to, const sinew_catalog *from);
void sinew_catalog_close(sinew_catalog *catalog, const sinew_allocator *allocator);

#endif
