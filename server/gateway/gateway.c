#include "gateway/gateway.h"

#include "io/clock.h"
#include "gateway/pending_replies.h"
#include "gateway/download.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

enum { SWEEP_MILLISECONDS = 100, SWEEPS_TO_A_WATCH = 10, MOST_AT_ONCE = 32 };

/* So long a guest may keep its place, though others wait for one. */
static const double FAIR_SECONDS = 0.5;

/* ---- Making room ---- */

static void on_client(uv_poll_t *poll, int result, int events);

static void set_paused(sinew_door *self, bool is_paused)
{
    if (is_paused != self->is_paused) {
        self->is_paused = is_paused;
        for (sinew_listener *listener = self->listeners; listener; listener = listener->next) {
            uv_poll_start(&listener->poll, is_paused ? 0 : UV_READABLE, on_client);
        }
    }
}

bool sinew_door_has_spare(sinew_door *self)
{
    if (self->spare < 0) {
        self->spare = dup(STDIN_FILENO);
    }
    return self->spare >= 0;
}

void sinew_door_note_vacancy(sinew_door *self)
{
    set_paused(self, false);
}

/* The newcomer waits in the system's queue until a guest has gone. */
static void wait_for_vacancy(sinew_door *self)
{
    set_paused(self, true);
    if (!sinew_ring_is_alone(&self->guests)) {
        sinew_guest *oldest = SINEW_OWNER(self->guests.next, sinew_guest, in_all);
        if (sinew_now() - oldest->came_at > FAIR_SECONDS) {
            sinew_guest_evict(oldest);
        }
    }
}

/* ---- Accepting ---- */

/* False if there is no point in trying for another just now. */
static bool accept_one(sinew_door *self, const sinew_listener *listener)
{
    if (self->guest_count >= self->commons->settings->guests) {
        wait_for_vacancy(self);
        return false;
    }
    sinew_cord cord;
    int code = sinew_listener_accept(listener, &cord);
    if (code == 0) {
        sinew_guest_receive(self, listener, cord);
    } else if ((code == EMFILE || code == ENFILE) && self->spare >= 0) {
        close(self->spare);
        self->spare = -1;
    } else if (code == EMFILE || code == ENFILE || code == ENOBUFS || code == ENOMEM) {
        wait_for_vacancy(self);
        return false;
    }
    return code == 0;
}

static void on_client(uv_poll_t *poll, int result, int events)
{
    (void)result;
    (void)events;
    const sinew_listener *listener = SINEW_OWNER(poll, sinew_listener, poll);
    for (int i = 0; i < MOST_AT_ONCE && accept_one(poll->data, listener); i++) {
    }
}

static void on_sweep(uv_timer_t *timer)
{
    sinew_door *self = timer->data;
    double now = sinew_now();
    for (sinew_ring *at = self->guests.next; at != &self->guests; at = at->next) {
        sinew_guest_check_time(SINEW_OWNER(at, sinew_guest, in_all), now);
    }
    sinew_downloads_check_time(self, now);
    if (++self->sweeps % SWEEPS_TO_A_WATCH == 0) {
        sinew_keyring_watch(&self->keyring);
    }
    set_paused(self, false);
}

/* ---- Life ---- */

static sinew_status listen_on_all(sinew_door *self, sinew_addresses *addresses, bool is_admin,
                                  sinew_error *error)
{
    const sinew_settings *settings = self->commons->settings;
    bool is_guarded =
        !is_admin && !settings->allows_anonymous && !sinew_settings_have_keys(settings);
    const sinew_listener *others = self->listeners;
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < addresses->count && status == SINEW_OK; i++) {
        status =
            sinew_listen(self->loop, &addresses->items[i], is_guarded, &self->listeners, error);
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

sinew_status sinew_door_open(sinew_door *self, sinew_commons *commons, sinew_inbox *inbox,
                             sinew_cluster *cluster, sinew_error *error)
{
    const sinew_settings *settings = commons->settings;
    *self = (sinew_door){commons, inbox->signal.loop, cluster, .is_paused = true, .spare = -1};
    self->scratch = (sinew_arena){commons->world.allocator, 256 * settings->limits.hello_bytes};
    sinew_ring_init(&self->guests);
    sinew_ring_init(&self->downloads);
    sinew_census_open(&self->census, commons, inbox);
    uv_timer_init(self->loop, &self->sweeper);
    self->sweeper.data = self;

    sinew_addresses public = settings->public, admin = settings->admin;
    sinew_status status = sinew_keyring_open(&self->keyring, settings, error);
    status = status == SINEW_OK ? listen_on_all(self, &public, false, error) : status;
    status = status == SINEW_OK ? listen_on_all(self, &admin, true, error) : status;
    if (status == SINEW_OK) {
        sinew_door_has_spare(self);
        set_paused(self, false);
        uv_timer_start(&self->sweeper, on_sweep, SWEEP_MILLISECONDS, SWEEP_MILLISECONDS);
        announce(&public);
        announce(&admin);
        fflush(stdout);
    }
    return status;
}

static void close_listeners(sinew_door *self, bool keeps_admin)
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

void sinew_door_shut(sinew_door *self)
{
    self->state = SINEW_DOOR_SHUT;
    /* Those in the system's queue would otherwise get a reset, and no reason. */
    for (sinew_listener *listener = self->listeners; listener; listener = listener->next) {
        on_client(&listener->poll, 0, UV_READABLE);
    }
    close_listeners(self, true);
    sinew_census_close(&self->census);
    sinew_error reason;
    sinew_fail(&reason, SINEW_CLOSED, NULL, SINEW_STOPPING);
    for (sinew_ring *at = self->guests.next; at != &self->guests; at = at->next) {
        sinew_guest *guest = SINEW_OWNER(at, sinew_guest, in_all);
        if (guest->site.has_rooms) {
            sinew_guest_put_off(guest, &reason);
        }
    }
}

void sinew_door_close(sinew_door *self)
{
    close_listeners(self, false);
    for (sinew_ring *at = self->guests.next; at != &self->guests; at = at->next) {
        sinew_stream_close(&SINEW_OWNER(at, sinew_guest, in_all)->stream);
    }
    sinew_downloads_check_time(self, HUGE_VAL);
    sinew_keyring_close(&self->keyring);
    sinew_arena_free(&self->scratch);
    if (self->spare >= 0) {
        close(self->spare);
    }
}
