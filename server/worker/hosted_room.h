/* A room's place on a worker, in a server that is one of several. The main thread deals with Redis,
 * and posts an operation to the worker for all that needs the room itself. */
#ifndef SINEW_SERVER_HOSTED_ROOM_H
#define SINEW_SERVER_HOSTED_ROOM_H

#include "io/linked_list.h"
#include "io/task_queue.h"
#include "process/node_addresses.h"
#include "process/server_context.h"
#include "room/room.h"

/* A resume key begins with what leads back to a private room, which has no name to be found by. */
enum { SINEW_HOME_BYTES = 8 };

typedef enum sinew_room_operation {
    SINEW_ROOM_RESTORE, /* From given; and then to save. */
    SINEW_ROOM_SAVE,
    SINEW_ROOM_SAVE_WHOLE, /* Saves it whole, and pauses it for good. */
    SINEW_ROOM_REDIRECT,   /* Ends it, and sends its clients to the successor. */
    SINEW_ROOM_ABANDON,    /* The same, but they get nothing more that it had for them. */
} sinew_room_operation;

typedef struct sinew_hosted_room {
    sinew_lease_status lease;
    _Atomic size_t
        holders; /* Its connections and its room. Only the main thread raises it from 0. */
    _Atomic double driven_time; /* The room's, as of a moment ago; 0 if it is live. */
    char name[SINEW_MAX_NAME + 1];
    uint8_t home[SINEW_HOME_BYTES];
    struct sinew_worker *worker;

    /* The worker's own. */
    sinew_room *room;
    sinew_linked_list connections, in_deferred;
    size_t last_size;

    /* These go with an operation. */
    sinew_task task;
    sinew_room_operation operation;
    sinew_task_queue *tasks;
    void (*on_return)(sinew_task *task, void *owner);
    ProtobufCBinaryData given;
    char successor[SINEW_ADDRESSES_SIZE];

    /* And these come back. */
    uint64_t load; /* 0 if there is no room. */
    sinew_bytes saved;
    sinew_bulk_list bulks;
    double seconds; /* For which saving held the worker. */
    bool was_whole, had_unsaved_edits;
    sinew_error error;
} sinew_hosted_room;

/* lease may be NULL. */
static inline sinew_hosted_room *sinew_hosted_room_of(sinew_lease_status *lease)
{
    return (sinew_hosted_room *)lease;
}

void sinew_hosted_room_open(sinew_hosted_room *self, const char *name,
                            const uint8_t home[SINEW_HOME_BYTES]);

/* For the main thread, one at a time. The task comes back to that task queue. */
void sinew_hosted_room_post(sinew_hosted_room *self, sinew_room_operation operation,
                            sinew_task_queue *tasks,
                            void (*on_return)(sinew_task *task, void *owner));

/* For the worker, a few times a second. */
void sinew_hosted_rooms_report_times(struct sinew_worker *worker);

/* For the worker: runs the operations that have waited for a step job to end. */
void sinew_hosted_rooms_run_deferred(struct sinew_worker *worker);

#endif
