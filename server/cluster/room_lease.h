/* This node's dealings with one room, from the first hello for it until it has ended or moved.
 *
 *     claiming -> fetching -> settling -> held -> leaving -> evicting -> past
 *
 * A new room goes from claiming to held, and one that is another node's from claiming to past. */
#ifndef SINEW_SERVER_ROOM_LEASE_H
#define SINEW_SERVER_ROOM_LEASE_H

#include "cluster/cluster.h"

typedef enum sinew_tenancy_state {
    SINEW_TENANCY_CLAIMING,
    SINEW_TENANCY_FETCHING, /* And restoring. */
    SINEW_TENANCY_SETTLING, /* No one is let in while Redis has a whole room that would go stale. */
    SINEW_TENANCY_HELD,
    SINEW_TENANCY_LEAVING,
    SINEW_TENANCY_EVICTING,
    SINEW_TENANCY_PAST,
} sinew_tenancy_state;

typedef struct sinew_tenancy {
    sinew_deed deed; /* First, so that a bare id can be looked up. */
    sinew_cluster *cluster;
    sinew_ring in_cluster, petitions;
    sinew_tenancy_state state;
    sinew_lodging lodging;
    bool is_visiting, has_place, is_departing, is_paused, is_lost;
    int leavings; /* How often it has been sent to Redis whole. */

    sinew_entry business, renewal; /* The first waits for a visit, and a visit for it. */
    double next_at;                /* Of its next claim or save. */
    double renewed_at;
    redisReply *fetched;
} sinew_tenancy;

void sinew_tenancy_id(const sinew_petition *petition, char id[SINEW_ROOM_ID_SIZE]);
int sinew_tenancy_compare(const void *a, const void *b);

/* For that petition's room, in the cluster's lists. NULL if out of memory. */
sinew_tenancy *sinew_tenancy_create(sinew_cluster *cluster, const sinew_petition *petition);

/* Does whatever can be done next. It may become past, but no other does. */
void sinew_tenancy_advance(sinew_tenancy *self);

/* Begins a hand-over, if it is ready for one. */
void sinew_tenancy_depart(sinew_tenancy *self);

/* Of one that is past: whether nothing points to it any more. */
bool sinew_tenancy_is_spent(const sinew_tenancy *self);
void sinew_tenancy_destroy(sinew_tenancy *self);

#endif
