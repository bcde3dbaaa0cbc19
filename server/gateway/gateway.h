/* The main thread's work: it accepts connections, and keeps them as pending connections until they
 * have proved that they may go to a worker. So handshakes, tokens and strangers cost the rooms
 * nothing. */
#ifndef SINEW_SERVER_GATEWAY_H
#define SINEW_SERVER_GATEWAY_H

#include "cluster/cluster.h"
#include "gateway/credentials.h"
#include "gateway/listener.h"
#include "gateway/room_list.h"

/* For a client that has been sent all of its answer to close its half. */
#define SINEW_LINGER_SECONDS 2.0

typedef enum sinew_gateway_state {
    SINEW_GATEWAY_OPEN,
    SINEW_GATEWAY_DRAINING, /* It serves, but says that it is not ready. */
    SINEW_GATEWAY_SHUT,     /* Only the admin ports are left, and it uses no worker. */
} sinew_gateway_state;

typedef struct sinew_gateway {
    sinew_server_context *server;
    uv_loop_t *loop;
    sinew_cluster *cluster; /* NULL without Redis. */
    sinew_gateway_state state;
    sinew_counters counters;
    sinew_credentials credentials;
    sinew_room_list room_list;
    sinew_arena scratch;

    sinew_listener *listeners;
    bool is_paused;
    int spare; /* A descriptor to give up for a newcomer when there is no other; or -1. */
    sinew_linked_list pending; /* The oldest first. */
    size_t pending_count;
    sinew_linked_list downloads;
    size_t download_count;
    uv_timer_t sweeper;
    unsigned sweeps;
} sinew_gateway;

/* Listens on every address or fails, and says so on stdout. The task queue is the loop's. Close it
 * either way. */
sinew_status sinew_gateway_open(sinew_gateway *self, sinew_server_context *server,
                                sinew_task_queue *tasks, sinew_cluster *cluster,
                                sinew_error *error);

/* Sends its pending connections away. */
void sinew_gateway_shut(sinew_gateway *self);

/* The loop must run again to free all that it had. */
void sinew_gateway_close(sinew_gateway *self);

/* Whether a file descriptor is left beyond those in use. */
bool sinew_gateway_has_spare(sinew_gateway *self);

/* For a pending connection whose socket has been closed or handed over. */
void sinew_gateway_resume_accepting(sinew_gateway *self);

#endif
