/* A thread with a loop of its own, some rooms, and their connections. */
#ifndef SINEW_SERVER_WORKER_H
#define SINEW_SERVER_WORKER_H

#include "io/clock.h"
#include "io/linked_list.h"
#include "io/task_queue.h"
#include "process/server_context.h"
#include "session/room_table.h"
#include "worker/datagram_router.h"

/* Other threads may use its task queue, its heartbeat and its counters. */
typedef struct sinew_worker {
    sinew_server_context *server;
    size_t index;
    uv_thread_t thread;
    uv_loop_t loop;
    sinew_task_queue tasks;
    _Atomic double heartbeat; /* When it last swept. */

    sinew_room_table rooms;
    unsigned key_removals; /* Those that its members have been checked against. */
    sinew_work_clock clock;
    sinew_linked_list connections;
    sinew_linked_list woken;     /* Those whose outboxes have something new. */
    sinew_linked_list queue;     /* Those that wait for a turn. */
    sinew_linked_list throttled; /* Those that wait to be within their share. */
    sinew_linked_list deferred;  /* Hosted rooms whose operations wait for a step job. */

    uv_timer_t sweeper, trimmer;
    uv_timer_t alarm; /* For the room table's next deadline, or the end of a throttle. */
    double alarm_due, throttle_due;
    uv_prepare_t before_waiting;
    uv_check_t after_waiting;
    uv_idle_t busy; /* Keeps the loop from waiting. */

    sinew_datagram_router router;

    sinew_task read_datagrams, stop, stopped;
    sinew_task_queue *supervisor;
    void (*on_stopped)(sinew_task *task, void *owner);
    bool is_stopping;
} sinew_worker;

/* Returns libuv's code. */
int sinew_worker_start(sinew_worker *self, sinew_server_context *server, size_t index);

/* Once the server's UDP ports are open, and before any connection is handed to it. */
void sinew_worker_read_datagrams(sinew_worker *self);

/* Has it send its clients away and end its rooms. It then posts on_stopped to the supervisor.
 * Nothing may be posted to it after this. */
void sinew_worker_stop(sinew_worker *self, sinew_task_queue *supervisor,
                       void (*on_stopped)(sinew_task *task, void *owner));

/* Once it has stopped. */
void sinew_worker_join(sinew_worker *self);

#endif
