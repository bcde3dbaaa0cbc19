/* Answers surveys, one at a time, by a task that goes round the workers. */
#ifndef SINEW_SERVER_ROOM_LIST_H
#define SINEW_SERVER_ROOM_LIST_H

#include "io/linked_list.h"
#include "io/task_queue.h"
#include "process/server_context.h"
#include "token/grant.h"

/* One who asks. To withdraw, it takes itself out of the queue. */
typedef struct sinew_room_list_request {
    sinew_linked_list in_queue;
    sinew_grant grant;
    /* messages is NULL if memory was short. */
    void (*on_answer)(struct sinew_room_list_request *list_request, const sinew_bytes *messages);
} sinew_room_list_request;

typedef struct sinew_room_list {
    sinew_server_context *server;
    sinew_task_queue *tasks;
    sinew_linked_list queue, asker; /* The second has the one that is being answered. */
    uv_timer_t pause;
    bool is_busy, is_closed;

    /* These go with the task. */
    sinew_task task;
    sinew_grant grant;
    sinew_bytes messages;
    size_t visited;
    double seconds;
    bool is_whole;
} sinew_room_list;

void sinew_room_list_open(sinew_room_list *self, sinew_server_context *server,
                          sinew_task_queue *tasks);

/* It posts to no worker from here on. A task that is out returns before its worker stops. */
void sinew_room_list_close(sinew_room_list *self);

void sinew_room_list_ask(sinew_room_list *self, sinew_room_list_request *list_request);

#endif
