/* How threads talk: each posts errands for the others to run, in order. */
#ifndef SINEW_SERVER_TASK_QUEUE_H
#define SINEW_SERVER_TASK_QUEUE_H

#include <uv.h>

/* Part of whatever it is about. From posting until it runs, that belongs to no thread. */
typedef struct sinew_errand {
    void (*run)(struct sinew_errand *errand, void *owner);
    struct sinew_errand *next;
} sinew_errand;

typedef struct sinew_inbox {
    uv_async_t signal; /* Its data is the owner. */
    _Atomic(sinew_errand *) newest;
} sinew_inbox;

/* Returns libuv's code. It keeps the loop alive until its signal is closed, after which nothing may
 * be posted. */
int sinew_inbox_open(sinew_inbox *inbox, uv_loop_t *loop, void *owner);

/* From any thread. */
void sinew_inbox_post(sinew_inbox *inbox, sinew_errand *errand,
                      void (*run)(sinew_errand *errand, void *owner));

#endif
