/* A room's place on a worker, in a server that is one of several. The main thread deals with Redis,
 * and visits the worker for all that needs the room itself. */
#ifndef SINEW_SERVER_HOSTED_ROOM_H
#define SINEW_SERVER_HOSTED_ROOM_H

#include "process/node_addresses.h"
#include "process/server_context.h"
#include "io/task_queue.h"
#include "io/linked_list.h"
#include "room/room.h"

/* A resume key begins with what leads back to a private room, which has no name to be found by. */
enum { SINEW_HOME_BYTES = 8 };

typedef enum sinew_purpose {
    SINEW_TO_RESTORE, /* From given; and then to save. */
    SINEW_TO_SAVE,
    SINEW_TO_PACK,    /* Saves it whole, and pauses it for good. */
    SINEW_TO_SEE_OFF, /* Ends it, and sends its clients to the successor. */
    SINEW_TO_DISOWN,  /* The same, but they get nothing more that it had for them. */
} sinew_purpose;

typedef struct sinew_lodging {
    sinew_tenure tenure;
    _Atomic size_t
        holders; /* Its connections and its room. Only the main thread raises it from 0. */
    char name[SINEW_MAX_NAME + 1];
    uint8_t home[SINEW_HOME_BYTES];
    struct sinew_worker *worker;

    /* The worker's own. */
    sinew_room *room;
    sinew_ring connections, in_visits;
    size_t last_size;

    /* These go with a visit. */
    sinew_errand errand;
    sinew_purpose purpose;
    sinew_inbox *inbox;
    void (*on_return)(sinew_errand *errand, void *owner);
    ProtobufCBinaryData given;
    char successor[SINEW_ADDRESSES_SIZE];

    /* And these come back. */
    uint64_t load; /* 0 if there is no room. */
    sinew_bytes saved;
    double seconds; /* For which saving held the worker. */
    bool was_whole;
    sinew_error error;
} sinew_lodging;

/* tenure may be NULL. */
static inline sinew_lodging *sinew_lodging_of(sinew_tenure *tenure)
{
    return (sinew_lodging *)tenure;
}

void sinew_lodging_open(sinew_lodging *self, const char *name,
                        const uint8_t home[SINEW_HOME_BYTES]);

/* For the main thread, one at a time. The errand comes back to that inbox. */
void sinew_lodging_visit(sinew_lodging *self, sinew_purpose purpose, sinew_inbox *inbox,
                         void (*on_return)(sinew_errand *errand, void *owner));

/* For the worker: deals with the visits that have waited for a stride to end. */
void sinew_lodgings_attend(struct sinew_worker *worker);

#endif
