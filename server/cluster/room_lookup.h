/* A hello that waits to hear where its room is; and what can be told to a queue of them. */
#ifndef SINEW_SERVER_ROOM_LOOKUP_H
#define SINEW_SERVER_ROOM_LOOKUP_H

#include "worker/hosted_room.h"

typedef struct sinew_lookup_result {
    sinew_hosted_room *hosted; /* The room is here. Otherwise: */
    const sinew_error *reason;
    const char *addresses; /* Of the node to go to, or empty. */
    bool may_return;
} sinew_lookup_result;

/* To withdraw, it takes itself out of the queue. */
typedef struct sinew_room_lookup {
    sinew_linked_list in_queue;
    void (*on_result)(struct sinew_room_lookup *lookup, const sinew_lookup_result *result);
    char name[SINEW_MAX_NAME + 1];
    uint8_t home[SINEW_HOME_BYTES];
    bool may_make, resumes;
} sinew_room_lookup;

/* Fills it in from a hello that has been checked. */
sinew_status sinew_room_lookup_init(sinew_room_lookup *self, const Sinew__V1__Hello *hello,
                                    sinew_error *error);

/* The oldest, out of its queue; NULL if there is none. */
sinew_room_lookup *sinew_room_lookups_take(sinew_linked_list *queue);

bool sinew_room_lookups_may_make(const sinew_linked_list *queue);

/* Empties the queue, and returns how many it had. */
size_t sinew_room_lookups_answer(sinew_linked_list *queue, sinew_lookup_result result);

/* Likewise, for a fault that may pass. One who has a place to lose is told to keep trying. */
void sinew_room_lookups_refuse_for_now(sinew_linked_list *queue, const sinew_error *reason);

/* For a room that is nowhere. Those who would make it stay. */
void sinew_room_lookups_not_found(sinew_linked_list *queue);

#endif
