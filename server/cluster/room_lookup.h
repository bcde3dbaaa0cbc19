/* A hello that waits to hear where its room is; and what can be told to a queue of them. */
#ifndef SINEW_SERVER_ROOM_LOOKUP_H
#define SINEW_SERVER_ROOM_LOOKUP_H

#include "worker/hosted_room.h"

typedef struct sinew_direction {
    sinew_lodging *lodging; /* The room is here. Otherwise: */
    const sinew_error *reason;
    const char *addresses; /* Of the node to go to, or empty. */
    bool may_return;
} sinew_direction;

/* To withdraw, it takes itself out of the queue. */
typedef struct sinew_petition {
    sinew_ring in_queue;
    void (*on_direction)(struct sinew_petition *petition, const sinew_direction *direction);
    char name[SINEW_MAX_NAME + 1];
    uint8_t home[SINEW_HOME_BYTES];
    bool may_make, resumes;
} sinew_petition;

/* Fills it in from a hello that has been settled. */
sinew_status sinew_petition_write(sinew_petition *self, const Sinew__V1__Hello *hello,
                                  sinew_error *error);

/* The oldest, out of its queue; NULL if there is none. */
sinew_petition *sinew_petitions_take(sinew_ring *queue);

bool sinew_petitions_may_make(const sinew_ring *queue);

/* Empties the queue, and returns how many it had. */
size_t sinew_petitions_direct(sinew_ring *queue, sinew_direction direction);

/* Likewise, for a fault that may pass. One who has a place to lose is told to keep trying. */
void sinew_petitions_put_off(sinew_ring *queue, const sinew_error *reason);

/* For a room that is nowhere. Those who would make it stay. */
void sinew_petitions_refuse_finders(sinew_ring *queue);

#endif
