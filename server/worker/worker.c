#include "worker/worker.h"

#include "io/loop.h"
#include "session/session.h"
#include "worker/connection.h"

#include <math.h>
#include <string.h>

enum { SWEEP_MILLISECONDS = 100 };

/* ---- What its rooms need ---- */

static bool make_key(void *context, const sinew_room *room, uint8_t key[SINEW_RESUME_KEY_BYTES])
{
    const sinew_worker *self = context;
    const uint8_t thread[SINEW_HOME_BYTES] = {(uint8_t)self->index};
    memcpy(key, room->tenure ? sinew_lodging_of(room->tenure)->home : thread, SINEW_HOME_BYTES);
    return uv_random(NULL, NULL, key + SINEW_HOME_BYTES, SINEW_RESUME_KEY_BYTES - SINEW_HOME_BYTES,
                     0, NULL) == 0;
}

static sinew_status open_room(void *context, sinew_room *room, sinew_error *error)
{
    const sinew_worker *self = context;
    sinew_lodging *lodging = sinew_lodging_of(room->tenure);
    sinew_status status = sinew_directory_add_room(&self->commons->directory, room->name, error);
    if (status == SINEW_OK && lodging) {
        lodging->room = room;
        lodging->holders++;
    }
    if (status == SINEW_OK && *room->name) {
        sinew_log_about(SINEW_LOG_DEBUG, (sinew_log_topic){.room = room->name},
                        "room \"%s\" has begun, on thread %zu", room->name, self->index);
    }
    return status;
}

static void close_room(void *context, const sinew_room *room)
{
    const sinew_worker *self = context;
    sinew_lodging *lodging = sinew_lodging_of(room->tenure);
    sinew_directory_remove_room(&self->commons->directory, room->name);
    if (lodging) {
        lodging->room = NULL;
        lodging->holders--;
    }
    if (*room->name) {
        sinew_log_about(SINEW_LOG_DEBUG, (sinew_log_topic){.room = room->name},
                        "room \"%s\" has ended", room->name);
    }
}

static bool has_memory(void *context, size_t size)
{
    const sinew_worker *self = context;
    return sinew_budget_has_room(&self->commons->budget, size);
}

static double work_clock(void *context)
{
    sinew_worker *self = context;
    return sinew_work_clock_read(&self->clock);
}

/* ---- A turn of the loop: timers, what was sent unasked, sockets, and then long work ---- */

static void on_sweep(uv_timer_t *timer)
{
    sinew_worker *self = timer->loop->data;
    sinew_connections_sweep(self);
    if (self->commons->settings->cluster.is_on) {
        sinew_lobby_review(&self->lobby, sinew_now());
    }
    work_clock(self);
    self->lobby.house.meters.busy_nanoseconds = (uint64_t)(self->clock.thread_time * 1e9);
    self->heartbeat = sinew_now();
}

static void on_trim(uv_timer_t *timer)
{
    sinew_worker *self = timer->loop->data;
    sinew_connections_trim(self);
    sinew_press_trim(&self->lobby.house.press);
}

static void on_alarm(uv_timer_t *timer)
{
    sinew_worker *self = timer->loop->data;
    self->alarm_due = HUGE_VAL;
    sinew_lobby_attend(&self->lobby, sinew_now());
    sinew_connections_rouse(self);
}

static void do_nothing(uv_idle_t *handle)
{
    (void)handle;
}

static void on_before_waiting(uv_prepare_t *handle)
{
    sinew_worker *self = handle->loop->data;
    sinew_connections_answer_bells(self);
    double due = fmin(self->lobby.due, self->rest_due);
    if (due < self->alarm_due) {
        self->alarm_due = due;
        sinew_timer_aim(&self->alarm, on_alarm, self->alarm_due);
    }
    if (self->lobby.house.strides || !sinew_ring_is_alone(&self->queue)) {
        uv_idle_start(&self->busy, do_nothing);
    } else {
        uv_idle_stop(&self->busy);
    }
    if (self->is_stopping && sinew_ring_is_alone(&self->connections)) {
        uv_stop(&self->loop);
    }
}

/* In this order, those whom a stride has held are served before its author can begin another. */
static void on_after_waiting(uv_check_t *handle)
{
    sinew_worker *self = handle->loop->data;
    sinew_connections_take_turns(self);
    if (self->lobby.house.strides) {
        sinew_sessions_go_on(&self->lobby, sinew_now());
        sinew_lodgings_attend(self);
    }
}

/* ---- Life ---- */

static void run(void *context)
{
    sinew_worker *self = context;
    uv_timer_init(&self->loop, &self->alarm);
    uv_idle_init(&self->loop, &self->busy);
    uv_timer_init(&self->loop, &self->sweeper);
    uv_timer_start(&self->sweeper, on_sweep, SWEEP_MILLISECONDS, SWEEP_MILLISECONDS);
    uv_timer_init(&self->loop, &self->trimmer);
    uv_timer_start(&self->trimmer, on_trim, SINEW_TRIM_MILLISECONDS, SINEW_TRIM_MILLISECONDS);
    uv_prepare_init(&self->loop, &self->before_waiting);
    uv_prepare_start(&self->before_waiting, on_before_waiting);
    uv_check_init(&self->loop, &self->after_waiting);
    uv_check_start(&self->after_waiting, on_after_waiting);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    sinew_lobby_close(&self->lobby);
    sinew_inbox_post(self->supervisor, &self->stopped, self->on_stopped);
}

int sinew_worker_start(sinew_worker *self, sinew_commons *commons, size_t index)
{
    *self = (sinew_worker){commons, index, .heartbeat = sinew_now(), .alarm_due = HUGE_VAL,
                           .rest_due = HUGE_VAL};
    sinew_ring_init(&self->connections);
    sinew_ring_init(&self->rung);
    sinew_ring_init(&self->queue);
    sinew_ring_init(&self->resting);
    sinew_ring_init(&self->visits);
    sinew_lobby_open(&self->lobby, &commons->settings->limits, &commons->world,
                     (sinew_host){make_key, open_room, close_room, has_memory, work_clock, self});
    self->lobby.house.recorder = commons->recorder;
    commons->directory.meters[index] = &self->lobby.house.meters;

    int result = uv_loop_init(&self->loop);
    if (result < 0) {
        return result;
    }
    self->loop.data = self;
    result = sinew_inbox_open(&self->inbox, &self->loop, self);
    result = result < 0 ? result : uv_thread_create(&self->thread, run, self);
    if (result < 0) {
        sinew_loop_close(&self->loop);
    }
    return result;
}

static void on_stop(sinew_errand *errand, void *owner)
{
    (void)errand;
    sinew_worker *self = owner;
    self->is_stopping = true;
    sinew_connections_dismiss(self);
}

void sinew_worker_stop(sinew_worker *self, sinew_inbox *supervisor,
                       void (*on_stopped)(sinew_errand *errand, void *owner))
{
    self->supervisor = supervisor;
    self->on_stopped = on_stopped;
    sinew_inbox_post(&self->inbox, &self->stop, on_stop);
}

void sinew_worker_join(sinew_worker *self)
{
    uv_thread_join(&self->thread);
    sinew_loop_close(&self->loop);
}
