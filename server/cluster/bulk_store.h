/* The clips and meshes of saved rooms. Redis has each once, under its digest, for all the rooms
 * that use it; lease_store.lua decides how long. A room's list of them is their digests in hex. */
#ifndef SINEW_SERVER_BULK_STORE_H
#define SINEW_SERVER_BULK_STORE_H

#include "cluster/redis.h"
#include "room/bulk.h"

/* False if out of memory. */
bool sinew_bulk_list_print(const sinew_bulk_list *bulks, sinew_bytes *list);

/* A command to Redis for one bulk. */
typedef struct sinew_bulk_call {
    sinew_redis_call call;
    struct sinew_bulk_calls *all;
    redisReply *stored;
} sinew_bulk_call;

/* Several of those. They must stay until the last has been answered. */
typedef struct sinew_bulk_calls {
    sinew_bulk_call *items;
    size_t capacity, count, pending;
} sinew_bulk_calls;

void sinew_bulk_calls_free(sinew_bulk_calls *calls);

/* Sends those that the list has, which must be in the same order, to be kept for so long unless a
 * save claims them. Only that save tells whether they have arrived. */
void sinew_bulks_send(sinew_redis *redis, sinew_bulk_calls *calls, const sinew_bulk_list *bulks,
                      const char *list, uint64_t milliseconds);

/* Brings a saved room's bulks into the server's table, and builds them on another thread. Set the
 * first three, and zero the rest. */
typedef struct sinew_bulk_fetch {
    sinew_redis *redis;
    sinew_bulk_table *table;
    void (*on_done)(struct sinew_bulk_fetch *fetch);

    /* The results, which the caller frees. SINEW_IO means that Redis did not answer. */
    sinew_bulk_list bulks;
    sinew_error error;

    sinew_redis_call list_call;
    sinew_bulk_calls calls;
    uv_work_t work;
} sinew_bulk_fetch;

/* The connection must be ready. */
void sinew_bulk_fetch_start(sinew_bulk_fetch *self, const char *room_id);

#endif
