/* This node's lease on one room: it claims, renews and gives up the lease, and saves the room, from
 * the first hello for it until it has ended or moved.
 *
 *     claiming -> fetching -> first save -> held -> handing over -> evicting -> ended
 *
 * A new room goes from claiming to held, and one that is another node's from claiming to ended. */
#ifndef SINEW_SERVER_ROOM_LEASE_H
#define SINEW_SERVER_ROOM_LEASE_H

#include "cluster/cluster.h"

typedef enum sinew_room_lease_state {
    SINEW_LEASE_CLAIMING,
    SINEW_LEASE_FETCHING,   /* And restoring. */
    SINEW_LEASE_FIRST_SAVE, /* No one is let in while Redis has a whole room that would go stale. */
    SINEW_LEASE_HELD,
    SINEW_LEASE_HANDING_OVER,
    SINEW_LEASE_EVICTING,
    SINEW_LEASE_ENDED,
} sinew_room_lease_state;

typedef struct sinew_room_lease {
    sinew_lease_key key; /* First, so that a bare id can be looked up. */
    sinew_cluster *cluster;
    sinew_linked_list in_cluster, lookups;
    sinew_room_lease_state state;
    sinew_hosted_room hosted;
    bool is_on_worker, is_hosted, is_handing_over, is_handed_over, is_paused, is_lost;
    int hand_over_tries; /* How often it has been sent to Redis whole. */

    sinew_lease_call call, renewal; /* call and the worker's task never run at the same time. */
    double next_at;                 /* Of its next claim or save. */
    double renewed_at;
    redisReply *fetched;
    sinew_bulk_fetch bulk_fetch;
} sinew_room_lease;

void sinew_room_lease_id(const sinew_room_lookup *lookup, char id[SINEW_ROOM_ID_SIZE]);
int sinew_room_lease_compare(const void *a, const void *b);

/* For that lookup's room, in the cluster's lists. NULL if out of memory. */
sinew_room_lease *sinew_room_lease_create(sinew_cluster *cluster, const sinew_room_lookup *lookup);

/* Does whatever can be done next. This lease may end, but no other lease does. */
void sinew_room_lease_advance(sinew_room_lease *self);

/* Begins a hand-over, if it is ready for one. */
void sinew_room_lease_hand_over(sinew_room_lease *self);

/* Of one that has ended: whether nothing points to it any more. */
bool sinew_room_lease_is_unused(const sinew_room_lease *self);
void sinew_room_lease_destroy(sinew_room_lease *self);

#endif
