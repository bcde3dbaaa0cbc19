#include "server.h"

#include "gateway/gateway.h"
#include "io/loop.h"
#include "worker/recording_files.h"
#include "worker/worker.h"

#include <signal.h>
#include <stdlib.h>

/* Of --stop-seconds. The rest is for clients to hear where to go. */
static const double HAND_OVER_SHARE = 0.6;

static const int heeded_signals[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct server {
    sinew_commons commons;
    uv_loop_t loop;
    sinew_inbox inbox;
    sinew_door door;
    sinew_cluster cluster;
    uv_signal_t signals[SINEW_COUNT(heeded_signals)];
    uv_timer_t deadline, trimmer;
    size_t started, running; /* Workers. */
} server;

/* ---- Stopping ---- */

static void on_worker_stopped(sinew_errand *errand, void *owner)
{
    (void)errand;
    server *self = owner;
    if (--self->running == 0) {
        uv_stop(&self->loop);
    }
}

static void on_overdue(uv_timer_t *timer)
{
    const server *self = timer->loop->data;
    sinew_log(SINEW_LOG_ERROR, "%zu threads did not stop within %g seconds (--stop-seconds)",
              self->running, self->commons.settings->stop_seconds);
    sinew_log_stop();
    _Exit(EXIT_FAILURE);
}

static void stop_workers(void *owner)
{
    server *self = owner;
    for (size_t i = 0; i < self->started; i++) {
        sinew_worker_stop(&self->commons.workers[i], &self->inbox, on_worker_stopped);
    }
}

static void on_drained(uv_timer_t *timer)
{
    server *self = timer->loop->data;
    sinew_log(SINEW_LOG_INFO, "stopping");
    double now = sinew_now(), seconds = self->commons.settings->stop_seconds;
    sinew_timer_aim(&self->deadline, on_overdue, now + seconds);
    sinew_door_shut(&self->door);
    if (self->door.cluster) {
        sinew_cluster_leave(&self->cluster, now + HAND_OVER_SHARE * seconds, stop_workers);
    } else {
        stop_workers(self);
    }
}

/* Whoever presses Ctrl-C, or asks twice, does not want to wait. */
static void on_signal(uv_signal_t *signal, int number)
{
    server *self = signal->loop->data;
    double drain_seconds = self->commons.settings->drain_seconds;
    if (number == SIGHUP) {
        sinew_keyring_reload(&self->door.keyring);
    } else if (number == SIGTERM && self->door.state == SINEW_DOOR_OPEN && drain_seconds > 0) {
        sinew_log(SINEW_LOG_INFO, "not ready, and stopping in %g seconds", drain_seconds);
        self->door.state = SINEW_DOOR_DRAINING;
        if (self->door.cluster) {
            sinew_cluster_drain(&self->cluster);
        }
        sinew_timer_aim(&self->deadline, on_drained, sinew_now() + drain_seconds);
    } else if (self->door.state != SINEW_DOOR_SHUT) {
        on_drained(&self->deadline);
    }
}

/* ---- Starting ---- */

static void on_trim(uv_timer_t *timer)
{
    server *self = timer->loop->data;
    sinew_budget_trim(&self->commons.budget);
}

/* Returns libuv's code. */
static int start_threads(server *self)
{
    uv_timer_init(&self->loop, &self->deadline);
    uv_timer_init(&self->loop, &self->trimmer);
    uv_timer_start(&self->trimmer, on_trim, SINEW_TRIM_MILLISECONDS, SINEW_TRIM_MILLISECONDS);
    int result = sinew_inbox_open(&self->inbox, &self->loop, self);
    for (size_t i = 0; i < SINEW_COUNT(heeded_signals) && result == 0; i++) {
        result = uv_signal_init(&self->loop, &self->signals[i]);
        result = result ? result : uv_signal_start(&self->signals[i], on_signal, heeded_signals[i]);
    }
    while (self->started < self->commons.settings->threads && result == 0) {
        result = sinew_worker_start(&self->commons.workers[self->started], &self->commons,
                                    self->started);
        self->running = self->started += result == 0;
    }
    return result;
}

static void log_start(const sinew_settings *settings)
{
    sinew_log(SINEW_LOG_INFO,
              "sinewd %s is ready: %zu threads, at most %zu clients and %zu MiB; %s",
              sinew_version(), settings->threads, settings->limits.server_connections,
              settings->limits.server_bytes >> 20,
              sinew_settings_have_keys(settings) ? "clients need tokens" : "clients need no token");
}

static sinew_status run(server *self, sinew_error *error)
{
    int result = start_threads(self);
    sinew_cluster *cluster =
        result == 0 && self->commons.settings->cluster.is_on ? &self->cluster : NULL;
    sinew_status status =
        result != 0 ? sinew_fail(error, SINEW_IO, NULL, "cannot start: %s", uv_strerror(result))
        : cluster   ? sinew_cluster_open(cluster, &self->commons, &self->inbox, error)
                    : SINEW_OK;
    bool has_door = status == SINEW_OK;
    if (has_door) {
        status = sinew_door_open(&self->door, &self->commons, &self->inbox, cluster, error);
    }
    if (status == SINEW_OK) {
        log_start(self->commons.settings);
    } else {
        stop_workers(self);
    }
    if (self->running > 0) {
        uv_run(&self->loop, UV_RUN_DEFAULT);
    }
    for (size_t i = 0; i < self->started; i++) {
        sinew_worker_join(&self->commons.workers[i]);
    }
    if (has_door) {
        sinew_door_close(&self->door);
    }
    if (cluster) {
        sinew_cluster_close(cluster);
    }
    return status;
}

sinew_status sinew_serve(const sinew_settings *settings, const sinew_world_def *world,
                         sinew_error *error)
{
    server self = {{settings, *world, .budget = {settings->limits.server_bytes}}};
    sinew_commons *commons = &self.commons;
    commons->world.allocator = sinew_budget_allocator(&commons->budget);
    if (settings->recordings &&
        sinew_tapes_open(settings->recordings, &commons->recorder, error) != SINEW_OK) {
        return error->status;
    }
    commons->workers = sinew_allocate(NULL, settings->threads, sizeof *commons->workers);
    int result = commons->workers && sinew_directory_open(&commons->directory, settings)
                     ? uv_loop_init(&self.loop)
                     : UV_ENOMEM;
    sinew_status status = SINEW_IO;
    if (result == 0) {
        self.loop.data = &self;
        status = run(&self, error);
        sinew_loop_close(&self.loop);
        sinew_directory_close(&commons->directory);
    } else {
        sinew_fail(error, status, NULL, "cannot start: %s", uv_strerror(result));
    }
    sinew_release(NULL, commons->workers, settings->threads, sizeof *commons->workers);
    return status;
}
