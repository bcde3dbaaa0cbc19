#include "server.h"

#include "listener.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { SWEEP_MILLISECONDS = 100 };

static const int stop_signals[] = {SIGINT, SIGTERM};

typedef struct server {
    uv_loop_t loop;
    uv_timer_t sweeper;
    uv_timer_t alarm; /* For the lobby's next deadline. */
    double alarm_due;
    uv_prepare_t before_waiting;
    uv_signal_t signals[SINEW_COUNT(stop_signals)];
    sinew_connections connections;
    sinew_listeners listeners;
} server;

static void on_sweep(uv_timer_t *timer)
{
    server *self = timer->loop->data;
    sinew_connections_sweep(&self->connections);
    sinew_listeners_retry(&self->listeners);
}

static void on_alarm(uv_timer_t *timer)
{
    server *self = timer->loop->data;
    self->alarm_due = HUGE_VAL;
    sinew_lobby_attend(self->connections.lobby, sinew_now());
}

/* libuv's repeating timers drift, so each wait is measured afresh to an absolute deadline. */
static void on_before_waiting(uv_prepare_t *handle)
{
    server *self = handle->loop->data;
    sinew_connections_flush(&self->connections);
    double due = self->connections.lobby->due;
    if (due < self->alarm_due) {
        self->alarm_due = due;
        uv_update_time(&self->loop);
        uv_timer_start(&self->alarm, on_alarm, (uint64_t)fmax(ceil((due - sinew_now()) * 1000), 1),
                       0);
    }
}

/* The loop ends when the last connection has closed. */
static void on_stop_signal(uv_signal_t *signal, int number)
{
    (void)number;
    server *self = signal->loop->data;
    sinew_error reason;
    sinew_fail(&reason, SINEW_CLOSED, NULL, "the server is stopping");
    sinew_listeners_close(&self->listeners);
    sinew_connections_dismiss(&self->connections, &reason);
}

static int watch_time_and_signals(server *self)
{
    uv_timer_init(&self->loop, &self->alarm);
    uv_unref((uv_handle_t *)&self->alarm);
    uv_prepare_init(&self->loop, &self->before_waiting);
    uv_unref((uv_handle_t *)&self->before_waiting);
    uv_prepare_start(&self->before_waiting, on_before_waiting);
    uv_timer_init(&self->loop, &self->sweeper);
    uv_unref((uv_handle_t *)&self->sweeper);
    int result = uv_timer_start(&self->sweeper, on_sweep, SWEEP_MILLISECONDS, SWEEP_MILLISECONDS);
    for (size_t i = 0; i < SINEW_COUNT(stop_signals) && result == 0; i++) {
        result = uv_signal_init(&self->loop, &self->signals[i]);
        if (result == 0) {
            uv_unref((uv_handle_t *)&self->signals[i]);
            result = uv_signal_start(&self->signals[i], on_stop_signal, stop_signals[i]);
        }
    }
    return result;
}

static sinew_status open_doors(server *self, sinew_url *urls, size_t count, sinew_error *error)
{
    int result = watch_time_and_signals(self);
    if (result < 0) {
        return sinew_fail(error, SINEW_IO, NULL, "cannot watch for signals: %s",
                          uv_strerror(result));
    }
    for (size_t i = 0; i < count; i++) {
        sinew_status status = sinew_listeners_add(&self->listeners, &urls[i], error);
        if (status != SINEW_OK) {
            return status;
        }
    }
    for (size_t i = 0; i < count; i++) {
        char name[SINEW_URL_SIZE];
        sinew_url_format(&urls[i], name);
        printf("listening on %s\n", name);
    }
    fflush(stdout);
    return SINEW_OK;
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle)) {
        uv_close(handle, NULL);
    }
}

/* If we were started without one, a socket would take its number: our log would go to a client, and
 * libuv would abort on closing it. */
static void fill_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) == -1) {
            open("/dev/null", O_RDWR);
        }
    }
}

sinew_status sinew_serve(sinew_lobby *lobby, sinew_url *urls, size_t url_count, sinew_error *error)
{
    /* libuv writes with write(), so a client that has gone would otherwise kill us. */
    signal(SIGPIPE, SIG_IGN);
    fill_standard_streams();

    server self = {.alarm_due = HUGE_VAL,
                   .connections = {lobby},
                   .listeners = {&self.loop, &self.connections}};
    int result = uv_loop_init(&self.loop);
    if (result < 0) {
        return sinew_fail(error, SINEW_IO, NULL, "cannot start: %s", uv_strerror(result));
    }
    self.loop.data = &self;
    sinew_status status = open_doors(&self, urls, url_count, error);
    if (status == SINEW_OK) {
        uv_run(&self.loop, UV_RUN_DEFAULT);
    }
    sinew_listeners_close(&self.listeners);
    uv_walk(&self.loop, close_handle, NULL);
    uv_run(&self.loop, UV_RUN_DEFAULT);
    uv_loop_close(&self.loop);
    return status;
}
