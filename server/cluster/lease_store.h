/* What nodes keep in Redis: leases, saved rooms, and who has space. ledger.lua is the other half.
 */
#ifndef SINEW_SERVER_LEASE_STORE_H
#define SINEW_SERVER_LEASE_STORE_H

#include "cluster/redis.h"
#include "process/config.h"

typedef struct sinew_ledger {
    const sinew_settings *settings;
    sinew_redis redis;
    char node[33]; /* Made up at each start. */
    uint64_t highest_fence;
} sinew_ledger;

typedef enum sinew_ruling_kind {
    SINEW_RULING_DONE,
    SINEW_RULING_INHERITED, /* The lease is ours, and there is a saved room. */
    SINEW_RULING_WAIT,      /* Redis has only just started. */
    SINEW_RULING_ELSEWHERE,
    SINEW_RULING_ABSENT,
    SINEW_RULING_FULL,
    SINEW_RULING_LOST,   /* The fence is not the room's. */
    SINEW_RULING_FAILED, /* It may or may not have been done. */
} sinew_ruling_kind;

/* Good for the length of the callback. */
typedef struct sinew_ruling {
    sinew_ruling_kind kind;
    uint64_t fence;
    const char *addresses; /* Another node's, or empty. */
    const char *cause;     /* Of a failure. */
    redisReply *saved;     /* From a fetch that is done. The callback must free it. */
} sinew_ruling;

/* One question at a time. Set the first two. */
typedef struct sinew_entry {
    sinew_ledger *ledger;
    void (*on_ruling)(struct sinew_entry *entry, const sinew_ruling *ruling);
    bool is_out;
    double sent_at;
    sinew_redis_call draft, call;
} sinew_entry;

/* A room's name with its kind before it, and the fence of our lease if we have one. */
enum { SINEW_ROOM_ID_SIZE = SINEW_MAX_NAME + 16 };

typedef struct sinew_deed {
    char id[SINEW_ROOM_ID_SIZE];
    uint64_t fence;
} sinew_deed;

/* on_change is as for the connection. Close it either way. */
sinew_status sinew_ledger_open(sinew_ledger *self, const sinew_settings *settings, uv_loop_t *loop,
                               void (*on_change)(void *context), void *context, sinew_error *error);

/* All of these need a connection that is ready. A load counts characters and clients. */

void sinew_ledger_announce(sinew_entry *entry, bool takes_rooms, uint64_t load);

typedef enum sinew_will { SINEW_GLADLY, SINEW_UNWILLINGLY, SINEW_NEVER } sinew_will;

/* Finds a room's owner. If it has none, takes the lease or names a node that would. */
void sinew_ledger_claim(sinew_entry *entry, const sinew_deed *deed, bool may_make, sinew_will will);

/* It may give a new fence, and then the room must be saved again. */
void sinew_ledger_renew(sinew_entry *entry, const sinew_deed *deed, bool is_surely_held);

void sinew_ledger_fetch(sinew_entry *entry, const sinew_deed *deed);
void sinew_ledger_save(sinew_entry *entry, const sinew_deed *deed, const sinew_bytes *saved);

/* Saves, gives the lease up, and names the node that should take the room, if there is one. */
void sinew_ledger_leave(sinew_entry *entry, const sinew_deed *deed, const sinew_bytes *saved,
                        uint64_t load);

typedef enum sinew_deletion {
    SINEW_DELETE_SAVED,
    SINEW_DELETE_LEASE,
    SINEW_DELETE_BOTH
} sinew_deletion;

void sinew_ledger_delete(sinew_entry *entry, const sinew_deed *deed, sinew_deletion what);

#endif
