/* A world's definitions of one kind, by name. */
#ifndef SINEW_CORE_DEFINITIONS_NAME_TABLE_H
#define SINEW_CORE_DEFINITIONS_NAME_TABLE_H

#include "base/refcounted.h"

typedef struct sinew_name_table {
    const char *what;               /* "rig", for messages. */
    const sinew_refcounted **items; /* Sorted by name. */
    size_t count, capacity;
} sinew_name_table;

/* Whether it has that name, and the name's place in items either way. */
bool sinew_name_table_locate(const sinew_name_table *table, const char *name, size_t *place);

/* NULL, with SINEW_NOT_FOUND in error, if there is none. */
const void *sinew_name_table_find(const sinew_name_table *table, const char *name,
                                  const char *field, sinew_error *error);

/* Takes a reference of its own, in place of any object of that name. */
sinew_status sinew_name_table_put(sinew_name_table *table, const sinew_allocator *allocator,
                                  const void *object, sinew_error *error);
sinew_status sinew_name_table_drop(sinew_name_table *table, const char *name, sinew_error *error);

bool sinew_name_table_reserve(sinew_name_table *table, const sinew_allocator *allocator,
                              size_t count);
/* to must have room. */
void sinew_name_table_copy(sinew_name_table *to, const sinew_name_table *from);
void sinew_name_table_close(sinew_name_table *table, const sinew_allocator *allocator);

#endif
