/* The main thread's work: it accepts connections, and keeps them as guests until they have proved
 * that they may go to a worker. So handshakes, tokens and strangers cost the rooms nothing. */
#ifndef SINEW_SERVER_GATEWAY_H
#define SINEW_SERVER_GATEWAY_H

#include "cluster/cluster.h"
#include "gateway/room_list.h"
#include "gateway/credentials.h"
#include "gateway/listener.h"

/* For a client that has been sent all of its answer to close its half. */
#define SINEW_LINGER_SECONDS 2.0

typedef enum sinew_door_state {
    SINEW_DOOR_OPEN,
    SINEW_DOOR_DRAINING, /* It serves, but says that it is not ready. */
    SINEW_DOOR_SHUT,     /* Only the admin ports are left, and it uses no worker. */
} sinew_door_state;

typedef struct sinew_door {
    sinew_commons *commons;
    uv_loop_t *loop;
    sinew_cluster *cluster; /* NULL without Redis. */
    sinew_door_state state;
    sinew_meters meters;
    sinew_keyring keyring;
    sinew_census census;
    sinew_arena scratch;

    sinew_listener *listeners;
    bool is_paused;
    int spare;         /* A descriptor to give up for a newcomer when there is no other; or -1. */
    sinew_ring guests; /* The oldest first. */
    size_t guest_count;
    sinew_ring downloads;
    size_t download_count;
    uv_timer_t sweeper;
    unsigned sweeps;
} sinew_door;

/* Listens on every address or fails, and says so on stdout. The inbox is the loop's. Close it
 * either way. */
sinew_status sinew_door_open(sinew_door *self, sinew_commons *commons, sinew_inbox *inbox,
                             sinew_cluster *cluster, sinew_error *error);

/* Sends its guests away. */
void sinew_door_shut(sinew_door *self);

/* The loop must run again to free all that it had. */
void sinew_door_close(sinew_door *self);

/* Whether a file descriptor is left beyond those in use. */
bool sinew_door_has_spare(sinew_door *self);

/* For a guest whose socket has been closed or handed over. */
void sinew_door_note_vacancy(sinew_door *self);

#endif
