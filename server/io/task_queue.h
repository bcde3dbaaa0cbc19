/* How threads talk: each posts tasks for the others to run, in order. */
#ifndef SINEW_SERVER_TASK_QUEUE_H
#define SINEW_SERVER_TASK_QUEUE_H

#include <uv.h>

/* Part of whatever it is about. From posting until it runs, that belongs to no thread. */
typedef struct sinew_task {
    void (*run)(struct sinew_task *task, void *owner);
    struct sinew_task *next;
} sinew_task;

typedef struct sinew_task_queue {
    uv_async_t signal; /* Its data is the owner. */
    _Atomic(sinew_task *) newest;
} sinew_task_queue;

/* Returns libuv's code. It keeps the loop alive until its signal is closed, after which nothing may
 * be posted. */
int sinew_task_queue_open(sinew_task_queue *tasks, uv_loop_t *loop, void *owner);

/* From any thread. */
void sinew_task_queue_post(sinew_task_queue *tasks, sinew_task *task,
                           void (*run)(sinew_task *task, void *owner));

#endif
