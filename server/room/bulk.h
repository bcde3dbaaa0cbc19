/* A bulk is the large part of a definition: a clip's data, or a piece's mesh with its tree. A
 * server has each once, whichever rooms put it, and packets and saves refer to it instead of
 * copying it. All of these calls are safe on any thread. */
#ifndef SINEW_SERVER_BULK_H
#define SINEW_SERVER_BULK_H

#include "link/bytes.h"
#include "wire/mappings.h"

#include <pthread.h>

enum { SINEW_DIGEST_BYTES = 32, SINEW_BULK_SPANS = 2 };

typedef struct sinew_bulk_table {
    sinew_allocator allocator;
    pthread_mutex_t lock;
    void *by_digest;
} sinew_bulk_table;

static inline sinew_bulk_table sinew_bulk_table_of(sinew_allocator allocator)
{
    return (sinew_bulk_table){allocator, PTHREAD_MUTEX_INITIALIZER};
}

typedef struct sinew_bulk {
    /* The SHA-256 of its stored form. Rooms are strangers, and could forge a lesser hash. */
    uint8_t digest[SINEW_DIGEST_BYTES];
    /* A mesh's vertices and triangles; or a clip's data, and nothing. */
    ProtobufCBinaryData spans[SINEW_BULK_SPANS];
    const sinew_mesh *mesh; /* NULL for a clip. */
    _Atomic size_t bytes;   /* Of memory. 0 until it has been built. */

    sinew_bulk_table *table;
    size_t holders;          /* Under the table's lock. */
    pthread_mutex_t filling; /* Those who come while it is being built wait here. */
} sinew_bulk;

/* Takes the bulk out of a put, for the caller to hold. It is NULL if the command has none. */
sinew_status sinew_bulk_take(sinew_bulk_table *table, Sinew__V1__Command *put, sinew_bulk **bulk,
                             sinew_error *error);

/* Held; or NULL if no one has it. */
sinew_bulk *sinew_bulk_find(sinew_bulk_table *table, const uint8_t digest[SINEW_DIGEST_BYTES]);

/* Both take NULL. hold returns its argument. */
sinew_bulk *sinew_bulk_hold(sinew_bulk *bulk);
void sinew_bulk_release(sinew_bulk *bulk);

static inline size_t sinew_bulk_size(const sinew_bulk *bulk)
{
    return bulk ? bulk->spans[0].len + bulk->spans[1].len : 0;
}

/* To and from its stored form, which docs/scaling.md specifies. The first is false if out of
 * memory; the second needs bytes that are aligned for floats. */
bool sinew_bulk_store(const sinew_bulk *bulk, sinew_bytes *stored);
sinew_status sinew_bulk_load(sinew_bulk_table *table, ProtobufCBinaryData stored, sinew_bulk **bulk,
                             sinew_error *error);

/* Each is held. All zero is an empty list. */
typedef struct sinew_bulk_list {
    sinew_bulk **items;
    size_t count, capacity;
} sinew_bulk_list;

/* False if out of memory. */
bool sinew_bulk_list_add(sinew_bulk_list *list, sinew_bulk *bulk);
void sinew_bulk_list_free(sinew_bulk_list *list);

#endif
