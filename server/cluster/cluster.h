/* A server as one node of several. On the main thread, it finds where each hello's room is, and
 * looks after the rooms that are here. */
#ifndef SINEW_SERVER_CLUSTER_H
#define SINEW_SERVER_CLUSTER_H

#include "cluster/lease_store.h"
#include "cluster/room_lookup.h"

typedef struct sinew_cluster_counts {
    uint64_t redirects, saves, failed_saves, handed_over, taken_whole, restarted, lost,
        unrestorable;
    double saving_seconds;
} sinew_cluster_counts;

typedef enum sinew_cluster_phase {
    SINEW_CLUSTER_JOINING, /* It has not yet been able to take a room. */
    SINEW_CLUSTER_SERVING,
    SINEW_CLUSTER_DRAINING, /* It takes a room only if no other node will. */
    SINEW_CLUSTER_LEAVING,
    SINEW_CLUSTER_OVERDUE, /* The rooms that it has yet to hand over will fail over instead. */
} sinew_cluster_phase;

typedef struct sinew_cluster {
    sinew_server_context *server;
    sinew_task_queue *tasks;
    sinew_lease_store store;
    sinew_cluster_phase phase;
    sinew_cluster_counts counts;
    uv_timer_t timer;
    sinew_lease_call announcement;

    void *by_id;                      /* A tsearch() tree of the leases that hellos can find. */
    sinew_linked_list current, ended; /* An ended lease stays while connections point to it. */
    size_t hosted_count;              /* Rooms that are here, or may be about to be. */
    size_t hand_overs;                /* Hand-overs that are under way. */

    sinew_error failure;             /* Why the process must not exit with 0, if it must not. */
    void (*on_failure)(void *owner); /* It cannot begin to serve. Gets the task queue's owner. */

    double overdue_at;
    void (*on_left)(void *owner); /* Gets the task queue's owner. */
} sinew_cluster;

/* Close it either way. */
sinew_status sinew_cluster_open(sinew_cluster *self, sinew_server_context *server,
                                sinew_task_queue *tasks, void (*on_failure)(void *owner),
                                sinew_error *error);

/* Once the workers have stopped. The loop must run again to free all that it had. */
void sinew_cluster_close(sinew_cluster *self);

/* Passes a lookup to its room's lease. The result may come within the call. */
void sinew_cluster_find_room(sinew_cluster *self, sinew_room_lookup *lookup);

void sinew_cluster_drain(sinew_cluster *self);

/* Hands every room over, as far as it can by the deadline. No lookup may come after this. */
void sinew_cluster_leave(sinew_cluster *self, double deadline, void (*on_left)(void *owner));

/* How many rooms are paused for want of a lease or a save. */
size_t sinew_cluster_paused(const sinew_cluster *self);

/* ---- For leases ---- */

/* Whether this node should take another room. */
sinew_capacity sinew_cluster_capacity(const sinew_cluster *self);

/* Starts the next hand-overs, or says that there are none left. */
void sinew_cluster_continue_leaving(sinew_cluster *self);

#endif
