/* What nodes keep in Redis: leases, saved rooms, and who has space. lease_store.lua is the other
 * half.
 */
#ifndef SINEW_SERVER_LEASE_STORE_H
#define SINEW_SERVER_LEASE_STORE_H

#include "cluster/bulk_store.h"
#include "process/config.h"

typedef struct sinew_lease_store {
    const sinew_config *config;
    sinew_redis redis;
    char node[33]; /* Made up at each start. */
    uint64_t highest_fence;
    double refused_at; /* When Redis last answered with an error; or 0. */
} sinew_lease_store;

typedef enum sinew_lease_reply_kind {
    SINEW_LEASE_REPLY_DONE,
    SINEW_LEASE_REPLY_INHERITED, /* The lease is ours, and there is a saved room. */
    SINEW_LEASE_REPLY_WAIT,      /* Redis has only just started. */
    SINEW_LEASE_REPLY_ELSEWHERE,
    SINEW_LEASE_REPLY_ABSENT,
    SINEW_LEASE_REPLY_FULL,
    SINEW_LEASE_REPLY_LOST,   /* The fence is not the room's. */
    SINEW_LEASE_REPLY_FAILED, /* It may or may not have been done. */
} sinew_lease_reply_kind;

/* Good for the length of the callback. */
typedef struct sinew_lease_reply {
    sinew_lease_reply_kind kind;
    uint64_t fence;
    const char *addresses; /* Another node's, or empty. */
    const char *cause;     /* Of a failure. */
    redisReply *saved;     /* From a fetch that is done. The callback must free it. */
    double room_time;      /* With an inherited room, the last that its owner reported. */
} sinew_lease_reply;

/* A room's name with its kind before it, and the fence of our lease if we have one. */
enum { SINEW_ROOM_ID_SIZE = SINEW_MAX_NAME + 16 };

typedef struct sinew_lease_key {
    char id[SINEW_ROOM_ID_SIZE];
    uint64_t fence;
    double
        room_time; /* A driven room's, which goes with each renewal since frames cause no save. */
} sinew_lease_key;

/* All that it points to must stay until the reply. */
typedef struct sinew_lease_save {
    const sinew_lease_key *key;
    const sinew_bytes *saved;
    const sinew_bulk_list *bulks; /* Only those that Redis lacks are sent. */
    bool leaves; /* Gives the lease up, and names the node that should take the room, if any. */
    uint64_t load;
} sinew_lease_save;

/* One call at a time. Set the first two. */
typedef struct sinew_lease_call {
    sinew_lease_store *store;
    void (*on_reply)(struct sinew_lease_call *call, const sinew_lease_reply *result);
    bool is_pending;
    double sent_at;
    sinew_redis_call draft, command;
    sinew_lease_save save;
    sinew_bulk_calls bulk_calls;
} sinew_lease_call;

/* on_change is as for the connection. Close it either way. */
sinew_status sinew_lease_store_open(sinew_lease_store *self, const sinew_config *config,
                                    uv_loop_t *loop, void (*on_change)(void *context),
                                    void *context, sinew_error *error);

/* Whether Redis has lately refused a command, as it does when it is out of memory. */
bool sinew_lease_store_is_refusing(const sinew_lease_store *self);

/* All of these need a connection that is ready. A load counts characters and clients. */

void sinew_lease_store_announce(sinew_lease_call *call, bool takes_rooms, uint64_t load);

typedef enum sinew_capacity {
    SINEW_CAPACITY_FREE,
    SINEW_CAPACITY_LAST_RESORT,
    SINEW_CAPACITY_NONE
} sinew_capacity;

/* Finds a room's owner. If it has none, takes the lease or names a node that would. */
void sinew_lease_store_claim(sinew_lease_call *call, const sinew_lease_key *key, bool may_make,
                             sinew_capacity capacity);

/* It may give a new fence, and then the room must be saved again. */
void sinew_lease_store_renew(sinew_lease_call *call, const sinew_lease_key *key,
                             bool is_surely_held);

void sinew_lease_store_fetch(sinew_lease_call *call, const sinew_lease_key *key);
void sinew_lease_store_save(sinew_lease_call *call, sinew_lease_save save);

typedef enum sinew_deletion {
    SINEW_DELETE_SAVED,
    SINEW_DELETE_LEASE,
    SINEW_DELETE_BOTH
} sinew_deletion;

void sinew_lease_store_delete(sinew_lease_call *call, const sinew_lease_key *key,
                              sinew_deletion what);

#endif
