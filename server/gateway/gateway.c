#include "gateway/gateway.h"

#include "gateway/download.h"
#include "gateway/pending_connection.h"
#include "io/clock.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { SWEEP_MILLISECONDS = 100, SWEEPS_TO_A_WATCH = 4, MOST_AT_ONCE = 32 };

/* So long a pending connection may keep its place, though others wait for one. */
static const double FAIR_SECONDS = 0.5;

/* ---- Making room ---- */

static void on_client(uv_poll_t *poll, int result, int events);

static void set_paused(sinew_gateway *self, bool is_paused)
{
    if (is_paused != self->is_paused) {
        self->is_paused = is_paused;
        for (sinew_listener *listener = self->listeners; listener; listener = listener->next) {
            uv_poll_start(&listener->poll, is_paused ? 0 : UV_READABLE, on_client);
        }
    }
}

bool sinew_gateway_has_spare(sinew_gateway *self)
{
    if (self->spare < 0) {
        self->spare = dup(STDIN_FILENO);
    }
    return self->spare >= 0;
}

void sinew_gateway_resume_accepting(sinew_gateway *self)
{
    set_paused(self, false);
}

/* The newcomer waits in the system's queue until a pending connection has gone. */
static void pause_accepting(sinew_gateway *self)
{
    set_paused(self, true);
    if (!sinew_list_is_empty(&self->pending)) {
        sinew_pending_connection *oldest =
            SINEW_CONTAINER_OF(self->pending.next, sinew_pending_connection, in_all);
        if (sinew_now() - oldest->came_at > FAIR_SECONDS) {
            sinew_pending_evict(oldest);
        }
    }
}

/* ---- Accepting ---- */

/* False if there is no point in trying for another just now. */
static bool accept_one(sinew_gateway *self, const sinew_listener *listener)
{
    if (self->pending_count >= self->server->config->pending) {
        pause_accepting(self);
        return false;
    }
    sinew_endpoint endpoint;
    int code = sinew_listener_accept(listener, &endpoint);
    if (code == 0) {
        sinew_pending_open(self, listener, endpoint);
    } else if ((code == EMFILE || code == ENFILE) && self->spare >= 0) {
        close(self->spare);
        self->spare = -1;
    } else if (code == EMFILE || code == ENFILE || code == ENOBUFS || code == ENOMEM) {
        pause_accepting(self);
        return false;
    }
    return code == 0;
}

static void on_client(uv_poll_t *poll, int result, int events)
{
    (void)result;
    (void)events;
    const sinew_listener *listener = SINEW_CONTAINER_OF(poll, sinew_listener, poll);
    for (int i = 0; i < MOST_AT_ONCE && accept_one(poll->data, listener); i++) {
    }
}

static void on_sweep(uv_timer_t *timer)
{
    sinew_gateway *self = timer->data;
    double now = sinew_now();
    for (sinew_linked_list *at = self->pending.next; at != &self->pending; at = at->next) {
        sinew_pending_check_time(SINEW_CONTAINER_OF(at, sinew_pending_connection, in_all), now);
    }
    sinew_downloads_check_time(self, now);
    if (++self->sweeps % SWEEPS_TO_A_WATCH == 0) {
        sinew_credentials_watch(&self->credentials);
    }
    set_paused(self, false);
}

/* ---- Life ---- */

static sinew_status listen_on_all(sinew_gateway *self, sinew_addresses *addresses, bool is_admin,
                                  sinew_error *error)
{
    const sinew_config *config = self->server->config;
    bool is_guarded = !is_admin && !config->allows_anonymous && !sinew_config_has_keys(config);
    const sinew_listener *others = self->listeners;
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < addresses->count && status == SINEW_OK; i++) {
        status = sinew_listen(self->loop, &addresses->items[i], is_guarded, &self->listeners,
                              self->server->udp, error);
    }
    for (sinew_listener *added = self->listeners; added != others; added = added->next) {
        added->poll.data = self;
        added->is_admin = is_admin;
    }
    return status;
}

static void announce(const sinew_addresses *addresses)
{
    for (size_t i = 0; i < addresses->count; i++) {
        char name[SINEW_URL_SIZE];
        sinew_url_format(&addresses->items[i], name);
        printf("listening on %s\n", name);
    }
}

sinew_status sinew_gateway_open(sinew_gateway *self, sinew_server_context *server,
                                sinew_task_queue *tasks, sinew_cluster *cluster, sinew_error *error)
{
    const sinew_config *config = server->config;
    *self = (sinew_gateway){server, tasks->signal.loop, cluster, .is_paused = true, .spare = -1};
    self->scratch = (sinew_arena){server->world.allocator, 256 * config->limits.hello_bytes};
    sinew_list_init(&self->pending);
    sinew_list_init(&self->downloads);
    sinew_room_list_open(&self->room_list, server, tasks);
    uv_timer_init(self->loop, &self->sweeper);
    self->sweeper.data = self;

    sinew_addresses public = config->public, admin = config->admin;
    sinew_status status = sinew_credentials_open(&self->credentials, config, &server->keys, error);
    status = status == SINEW_OK ? listen_on_all(self, &public, false, error) : status;
    status = status == SINEW_OK ? listen_on_all(self, &admin, true, error) : status;
    if (status == SINEW_OK) {
        sinew_gateway_has_spare(self);
        set_paused(self, false);
        uv_timer_start(&self->sweeper, on_sweep, SWEEP_MILLISECONDS, SWEEP_MILLISECONDS);
        announce(&public);
        announce(&admin);
        fflush(stdout);
    }
    return status;
}

static void close_listeners(sinew_gateway *self, bool keeps_admin)
{
    for (sinew_listener **link = &self->listeners, *listener; (listener = *link);) {
        if (keeps_admin && listener->is_admin) {
            link = &listener->next;
        } else {
            *link = listener->next;
            sinew_listener_close(listener);
        }
    }
}

void sinew_gateway_shut(sinew_gateway *self)
{
    self->state = SINEW_GATEWAY_SHUT;
    /* Those in the system's queue would otherwise get a reset, and no reason. */
    for (sinew_listener *listener = self->listeners; listener; listener = listener->next) {
        on_client(&listener->poll, 0, UV_READABLE);
    }
    close_listeners(self, true);
    sinew_room_list_close(&self->room_list);
    sinew_error reason;
    sinew_fail(&reason, SINEW_CLOSED, NULL, SINEW_STOPPING);
    for (sinew_linked_list *at = self->pending.next; at != &self->pending; at = at->next) {
        sinew_pending_connection *pending =
            SINEW_CONTAINER_OF(at, sinew_pending_connection, in_all);
        if (pending->site.has_rooms) {
            sinew_stream_note_stopping(&pending->stream);
            sinew_pending_refuse_for_now(pending, &reason);
        }
    }
}

void sinew_gateway_close(sinew_gateway *self)
{
    close_listeners(self, false);
    for (sinew_linked_list *at = self->pending.next; at != &self->pending; at = at->next) {
        sinew_stream_close(&SINEW_CONTAINER_OF(at, sinew_pending_connection, in_all)->stream);
    }
    sinew_downloads_check_time(self, HUGE_VAL);
    sinew_credentials_close(&self->credentials);
    sinew_arena_free(&self->scratch);
    if (self->spare >= 0) {
        close(self->spare);
    }
}
