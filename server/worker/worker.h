/* A thread with a loop of its own, some rooms, and their connections. */
#ifndef SINEW_SERVER_WORKER_H
#define SINEW_SERVER_WORKER_H

#include "io/clock.h"
#include "process/server_context.h"
#include "io/task_queue.h"
#include "session/room_table.h"
#include "io/linked_list.h"

/* Other threads may use its inbox, its heartbeat and its meters. */
typedef struct sinew_worker {
    sinew_commons *commons;
    size_t index;
    uv_thread_t thread;
    uv_loop_t loop;
    sinew_inbox inbox;
    _Atomic double heartbeat; /* When it last swept. */

    sinew_lobby lobby;
    sinew_work_clock clock;
    sinew_ring connections;
    sinew_ring rung;    /* Those whose mailboxes have something new. */
    sinew_ring queue;   /* Those that wait for a turn. */
    sinew_ring resting; /* Those that wait to be within their share. */
    sinew_ring visits;  /* Lodgings whose visits wait for a stride. */

    uv_timer_t sweeper, trimmer;
    uv_timer_t alarm; /* For the lobby's next deadline, or the end of a rest. */
    double alarm_due, rest_due;
    uv_prepare_t before_waiting;
    uv_check_t after_waiting;
    uv_idle_t busy; /* Keeps the loop from waiting. */

    sinew_errand stop, stopped;
    sinew_inbox *supervisor;
    void (*on_stopped)(sinew_errand *errand, void *owner);
    bool is_stopping;
} sinew_worker;

/* Returns libuv's code. */
int sinew_worker_start(sinew_worker *self, sinew_commons *commons, size_t index);

/* Has it send its clients away and end its rooms. It then posts on_stopped to the supervisor.
 * Nothing may be posted to it after this. */
void sinew_worker_stop(sinew_worker *self, sinew_inbox *supervisor,
                       void (*on_stopped)(sinew_errand *errand, void *owner));

/* Once it has stopped. */
void sinew_worker_join(sinew_worker *self);

#endif
