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
    sinew_server_context shared;
    uv_loop_t loop;
    sinew_task_queue tasks;
    sinew_gateway gateway;
    sinew_cluster cluster;
    sinew_udp_ports udp;
    uv_signal_t signals[SINEW_COUNT(heeded_signals)];
    uv_timer_t deadline, trimmer;
    size_t started, running; /* Workers. */
} server;

/* ---- Stopping ---- */

static void on_worker_stopped(sinew_task *task, void *owner)
{
    (void)task;
    server *self = owner;
    if (--self->running == 0) {
        uv_stop(&self->loop);
    }
}

static void on_overdue(uv_timer_t *timer)
{
    const server *self = timer->loop->data;
    sinew_log(SINEW_LOG_ERROR, "%zu threads did not stop within %g seconds (--stop-seconds)",
              self->running, self->shared.config->stop_seconds);
    sinew_log_stop();
    _Exit(EXIT_FAILURE);
}

static void stop_workers(void *owner)
{
    server *self = owner;
    for (size_t i = 0; i < self->started; i++) {
        sinew_worker_stop(&self->shared.workers[i], &self->tasks, on_worker_stopped);
    }
}

static void on_drained(uv_timer_t *timer)
{
    server *self = timer->loop->data;
    sinew_log(SINEW_LOG_INFO, "stopping");
    double now = sinew_now(), seconds = self->shared.config->stop_seconds;
    sinew_timer_aim(&self->deadline, on_overdue, now + seconds);
    sinew_gateway_shut(&self->gateway);
    if (self->gateway.cluster) {
        sinew_cluster_leave(&self->cluster, now + HAND_OVER_SHARE * seconds, stop_workers);
    } else {
        stop_workers(self);
    }
}

static void on_cluster_failure(void *owner)
{
    server *self = owner;
    if (self->gateway.state != SINEW_GATEWAY_SHUT) {
        on_drained(&self->deadline);
    }
}

/* Whoever presses Ctrl-C, or asks twice, does not want to wait. */
static void on_signal(uv_signal_t *signal, int number)
{
    server *self = signal->loop->data;
    double drain_seconds = self->shared.config->drain_seconds;
    if (number == SIGHUP) {
        sinew_credentials_reload(&self->gateway.credentials);
    } else if (number == SIGTERM && self->gateway.state == SINEW_GATEWAY_OPEN &&
               drain_seconds > 0) {
        sinew_log(SINEW_LOG_INFO, "not ready, and stopping in %g seconds", drain_seconds);
        self->gateway.state = SINEW_GATEWAY_DRAINING;
        if (self->gateway.cluster) {
            sinew_cluster_drain(&self->cluster);
        }
        sinew_timer_aim(&self->deadline, on_drained, sinew_now() + drain_seconds);
    } else if (self->gateway.state != SINEW_GATEWAY_SHUT) {
        on_drained(&self->deadline);
    }
}

/* ---- Starting ---- */

static void on_trim(uv_timer_t *timer)
{
    server *self = timer->loop->data;
    sinew_memory_budget_trim(&self->shared.memory);
}

/* Returns libuv's code. */
static int start_threads(server *self)
{
    uv_timer_init(&self->loop, &self->deadline);
    uv_timer_init(&self->loop, &self->trimmer);
    uv_timer_start(&self->trimmer, on_trim, SINEW_TRIM_MILLISECONDS, SINEW_TRIM_MILLISECONDS);
    int result = sinew_task_queue_open(&self->tasks, &self->loop, self);
    for (size_t i = 0; i < SINEW_COUNT(heeded_signals) && result == 0; i++) {
        result = uv_signal_init(&self->loop, &self->signals[i]);
        result = result ? result : uv_signal_start(&self->signals[i], on_signal, heeded_signals[i]);
    }
    while (self->started < self->shared.config->threads && result == 0) {
        result =
            sinew_worker_start(&self->shared.workers[self->started], &self->shared, self->started);
        self->running = self->started += result == 0;
    }
    return result;
}

static void log_start(const sinew_config *config)
{
    sinew_log(SINEW_LOG_INFO,
              "sinewd %s is ready: %zu threads, at most %zu clients and %zu MiB; %s",
              sinew_version(), config->threads, config->limits.server_connections,
              config->limits.server_bytes >> 20,
              sinew_config_has_keys(config) ? "clients need tokens" : "clients need no token");
}

static sinew_status run(server *self, sinew_error *error)
{
    int result = start_threads(self);
    sinew_cluster *cluster =
        result == 0 && self->shared.config->cluster.is_on ? &self->cluster : NULL;
    sinew_status status =
        result != 0 ? sinew_fail(error, SINEW_IO, NULL, "cannot start: %s", uv_strerror(result))
        : cluster
            ? sinew_cluster_open(cluster, &self->shared, &self->tasks, on_cluster_failure, error)
            : SINEW_OK;
    bool has_gateway = status == SINEW_OK;
    if (has_gateway) {
        status = sinew_gateway_open(&self->gateway, &self->shared, &self->tasks, cluster, error);
    }
    if (status == SINEW_OK) {
        for (size_t i = 0; i < self->started; i++) {
            sinew_worker_read_datagrams(&self->shared.workers[i]);
        }
        log_start(self->shared.config);
    } else {
        self->gateway.state = SINEW_GATEWAY_SHUT;
        stop_workers(self);
    }
    if (self->running > 0) {
        uv_run(&self->loop, UV_RUN_DEFAULT);
    }
    for (size_t i = 0; i < self->started; i++) {
        sinew_worker_join(&self->shared.workers[i]);
    }
    sinew_udp_ports_close(&self->udp);
    if (has_gateway) {
        sinew_gateway_close(&self->gateway);
    }
    if (cluster) {
        sinew_cluster_close(cluster);
    }
    if (cluster && status == SINEW_OK && cluster->failure.status != SINEW_OK) {
        *error = cluster->failure;
        status = error->status;
    }
    return status;
}

sinew_status sinew_serve(const sinew_config *config, const sinew_world_def *world,
                         sinew_error *error)
{
    server self = {{config, *world, .memory = {config->limits.server_bytes},
                    .keys = {PTHREAD_RWLOCK_INITIALIZER}}};
    sinew_server_context *shared = &self.shared;
    self.udp.threads = config->threads;
    shared->udp = &self.udp;
    shared->world.allocator = sinew_memory_budget_allocator(&shared->memory);
    shared->bulks = sinew_bulk_table_of(shared->world.allocator);
    if (config->recordings &&
        sinew_recording_files_open(config->recordings, &shared->recorder, error) != SINEW_OK) {
        return error->status;
    }
    shared->workers = sinew_allocate(NULL, config->threads, sizeof *shared->workers);
    int result = shared->workers && sinew_directory_open(&shared->directory, config)
                     ? uv_loop_init(&self.loop)
                     : UV_ENOMEM;
    sinew_status status = SINEW_IO;
    if (result == 0) {
        self.loop.data = &self;
        status = run(&self, error);
        sinew_loop_close(&self.loop);
        sinew_directory_close(&shared->directory);
    } else {
        sinew_fail(error, status, NULL, "cannot start: %s", uv_strerror(result));
    }
    sinew_release(NULL, shared->workers, config->threads, sizeof *shared->workers);
    return status;
}
