/* Which worker has which room, and how full the server is. Any thread may use it. */
#ifndef SINEW_SERVER_ROOM_DIRECTORY_H
#define SINEW_SERVER_ROOM_DIRECTORY_H

#include "process/config.h"
#include "room/counters.h"

#include <uv.h>

typedef struct sinew_directory {
    const sinew_config *config;
    const sinew_counters *counters[SINEW_MAX_THREADS]; /* Each worker's. */

    uv_mutex_t lock;         /* For the rest. */
    void *listings, *counts; /* tsearch() trees. */
    size_t rooms, connections;
    size_t loads[SINEW_MAX_THREADS]; /* Connections, with those that are still on their way. */
} sinew_directory;

/* A name stays with its worker for as long as it has a room, or anyone has a reservation for it. */
typedef struct sinew_reservation {
    size_t worker;
    struct sinew_listing *listing; /* NULL for a private room. */
} sinew_reservation;

bool sinew_directory_open(sinew_directory *self, const sinew_config *config);
void sinew_directory_close(sinew_directory *self);

/* For a connection. A new name goes to the worker with the least to do, and so does a private room
 * unless home is a worker's index. */
sinew_status sinew_directory_reserve(sinew_directory *self, const char *room, size_t home,
                                     sinew_reservation *reservation, sinew_error *error);
void sinew_directory_release(sinew_directory *self, sinew_reservation reservation);

/* Adds -1, 0 or 1 to the count for a token or an address, and returns the count. */
size_t sinew_directory_count(sinew_directory *self, sinew_count_kind kind, uint64_t id, int change);

size_t sinew_directory_idlest(sinew_directory *self);

/* Whether it would refuse a connection. */
bool sinew_directory_is_full(sinew_directory *self);

/* For a room, whose maker has a reservation. */
sinew_status sinew_directory_add_room(sinew_directory *self, const char *room, sinew_error *error);
void sinew_directory_remove_room(sinew_directory *self, const char *room);

#endif
