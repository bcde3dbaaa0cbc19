/* Answers surveys, one at a time, by an errand that goes round the workers. */
#ifndef SINEW_SERVER_ROOM_LIST_H
#define SINEW_SERVER_ROOM_LIST_H

#include "process/server_context.h"
#include "io/task_queue.h"
#include "io/linked_list.h"
#include "token/grant.h"

/* One who asks. To withdraw, it takes itself out of the queue. */
typedef struct sinew_inquiry {
    sinew_ring in_queue;
    sinew_grant grant;
    /* messages is NULL if memory was short. */
    void (*on_answer)(struct sinew_inquiry *inquiry, const sinew_bytes *messages);
} sinew_inquiry;

typedef struct sinew_census {
    sinew_commons *commons;
    sinew_inbox *inbox;
    sinew_ring queue, asker; /* The second has the one that is being answered. */
    uv_timer_t pause;
    bool is_busy, is_closed;

    /* These go with the errand. */
    sinew_errand errand;
    sinew_grant grant;
    sinew_bytes messages;
    size_t visited;
    double seconds;
    bool is_whole;
} sinew_census;

void sinew_census_open(sinew_census *self, sinew_commons *commons, sinew_inbox *inbox);

/* It posts to no worker from here on. An errand that is out comes home before its worker stops. */
void sinew_census_close(sinew_census *self);

void sinew_census_ask(sinew_census *self, sinew_inquiry *inquiry);

#endif
