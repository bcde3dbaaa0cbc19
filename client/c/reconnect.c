#include "tether.h"

#include <math.h>

static const double FIRST_PAUSE = 0.02, LONGEST_PAUSE = 0.5, CONNECT_SECONDS = 2;

static bool is_resuming(const sinew_tether *self)
{
    return self->loss.status != SINEW_OK;
}

/* ---- Losing the connection ---- */

static double allowed_seconds(const sinew_tether *self)
{
    return self->exchange.welcomed ? self->exchange.welcome.grace_seconds : self->timeout;
}

static void give_up(sinew_tether *self, const sinew_error *cause)
{
    if (is_resuming(self) && self->exchange.welcomed) {
        sinew_fail(&self->end, self->loss.status, NULL,
                   "lost the connection to %s: %s; could not resume within %g seconds: %s",
                   self->url, self->loss.message, allowed_seconds(self), cause->message);
    } else {
        bool was_through = self->carrier.is_through && !is_resuming(self);
        sinew_fail(&self->end, cause->status, NULL, "%s %s: %s",
                   was_through ? "lost the connection to" : "cannot connect to", self->url,
                   cause->message);
    }
    sinew_carrier_close(&self->carrier);
}

/* From a half to the whole, so that clients which were cut off together do not come back so. The
 * clock's last digits are chance enough. */
static double jitter(double seconds, double now)
{
    double chance = fmod(now, 1e-5) / 1e-5;
    return seconds * (1 + chance) / 2;
}

static void note_setback(sinew_tether *self, const sinew_error *cause)
{
    char place[SINEW_URL_SIZE] = "";
    if (self->carrier.is_redirected) {
        sinew_url_format(&self->carrier.url, place);
    }
    sinew_fail(&self->setback, cause->status, NULL, "%s%s%s%s%s", place, *place ? ": " : "",
               cause->field, *cause->field ? " " : "", cause->message);
}

/* The first address knows best where the room is now. But it may be a node, and the one that
 * failed. */
static void choose_place(sinew_tether *self, bool is_referred, bool was_resuming)
{
    sinew_carrier *carrier = &self->carrier;
    const char *redirect = self->exchange.redirect;
    sinew_error cause;
    if (!is_referred || !*redirect) {
        sinew_carrier_turn(carrier, was_resuming && !is_referred && !carrier->is_redirected);
    } else if (sinew_carrier_redirect(carrier, redirect, &cause) != SINEW_OK) {
        sinew_fail(cause.status == SINEW_IO ? &self->setback : &self->end, cause.status, NULL,
                   "cannot follow the redirect to %s: %s", redirect, cause.message);
    }
}

static void lose(sinew_tether *self, const sinew_error *cause)
{
    sinew_exchange *exchange = &self->exchange;
    double now = sinew_seconds();
    bool is_referred = exchange->is_referred, has_redirect = is_referred && *exchange->redirect;
    bool has_waited = exchange->waits && !exchange->welcomed && self->carrier.socket.connected &&
                      now - self->retry_at > CONNECT_SECONDS;
    bool was_resuming = is_resuming(self) && !has_waited;
    note_setback(self, cause);
    /* A room that cannot be had for now keeps its members' places meanwhile. */
    if (!was_resuming || (is_referred && !has_redirect && exchange->welcomed)) {
        self->give_up_at = now + allowed_seconds(self);
    }
    /* A newcomer tries other nodes, but is soon told if none can reach Redis. */
    if (is_referred && !exchange->welcomed && cause->status == SINEW_IO) {
        self->give_up_at = fmin(self->give_up_at, now + CONNECT_SECONDS);
    }
    if (cause->status == SINEW_NO_MEMORY || (was_resuming && now >= self->give_up_at) ||
        !sinew_exchange_resume(exchange)) {
        give_up(self, is_resuming(self) ? &self->setback : cause);
        return;
    }
    if (!was_resuming) {
        self->loss = *cause;
        self->pause = 0;
        self->patience = CONNECT_SECONDS;
    }
    self->retry_at = now;
    if (was_resuming && !(has_redirect && !self->carrier.is_redirected)) {
        self->pause = fmin(fmax(2 * self->pause, FIRST_PAUSE), LONGEST_PAUSE);
        self->retry_at += jitter(self->pause, now);
    }
    sinew_carrier_hang_up(&self->carrier);
    choose_place(self, is_referred, was_resuming);
    if (sinew_tether_has_ended(self)) {
        sinew_carrier_close(&self->carrier);
    }
}

/* When to stop believing in the socket. A link that dies without a word shows only as a ping that
 * does not come back, or as output that does not go; half of the grace time is left for resuming.
 */
static double doubt_at(const sinew_tether *self)
{
    const sinew_exchange *exchange = &self->exchange;
    if (is_resuming(self) && !self->carrier.socket.connected) {
        return self->retry_at + CONNECT_SECONDS;
    }
    if (is_resuming(self) && (exchange->welcomed || !exchange->waits)) {
        return fmax(fmin(self->retry_at + self->patience, self->give_up_at),
                    self->retry_at + CONNECT_SECONDS);
    }
    double waits_since = exchange->sync.is_asking ? exchange->sync.asked_at
                         : self->stuck_at > 0     ? self->stuck_at
                                                  : HUGE_VAL;
    return exchange->may_resume ? fmax(waits_since, self->read_at) +
                                      fmax(exchange->welcome.grace_seconds / 2, CONNECT_SECONDS)
                                : HUGE_VAL;
}

/* ---- Life ---- */

void sinew_tether_open(sinew_tether *self, const sinew_client_def *def, const sinew_url *url,
                       bool may_block)
{
    sinew_error cause;
    sinew_url_format(url, self->url);
    self->timeout = def->timeout;
    self->carrier.socket.handle = self->carrier.other.handle = -1;
    if (sinew_exchange_open(&self->exchange, def, &self->end) == SINEW_OK &&
        sinew_carrier_open(&self->carrier, def, url, may_block, &cause) != SINEW_OK) {
        give_up(self, &cause);
    }
}

/* ---- Moving bytes ---- */

static void write_output(sinew_tether *self)
{
    for (bool is_taken = true; is_taken;) {
        sinew_span output = sinew_exchange_output(&self->exchange);
        size_t moved = sinew_carrier_write(&self->carrier, output.data, output.size);
        sinew_exchange_wrote(&self->exchange, moved);
        is_taken = moved == output.size && moved > 0;
        if (moved == output.size) {
            self->stuck_at = 0;
        } else if (moved > 0 || self->stuck_at == 0) {
            self->stuck_at = sinew_seconds();
        }
    }
}

void sinew_tether_close(sinew_tether *self)
{
    if (!sinew_tether_has_ended(self)) {
        sinew_exchange_say_goodbye(&self->exchange);
        write_output(self);
    }
    sinew_carrier_close(&self->carrier);
    sinew_exchange_close(&self->exchange);
}

void sinew_tether_write(sinew_tether *self)
{
    double now = sinew_seconds();
    if (sinew_tether_has_ended(self) ||
        (self->carrier.socket.handle == -1 && now < self->retry_at)) {
        return;
    }
    sinew_error cause;
    sinew_status status = SINEW_OK;
    if (self->carrier.socket.handle == -1) {
        self->retry_at = now;
        status = sinew_carrier_reopen(&self->carrier, &cause);
    }
    if (status != SINEW_OK ||
        sinew_socket_keep_connecting(&self->carrier.socket, &cause) != SINEW_OK) {
        lose(self, &cause);
        return;
    }
    sinew_exchange_ping(&self->exchange, now);
    write_output(self);
}

size_t sinew_tether_read(sinew_tether *self)
{
    if (self->carrier.socket.handle == -1) {
        return 0;
    }
    size_t moved = 0;
    sinew_error cause;
    sinew_status status = sinew_carrier_read(&self->carrier, &self->exchange.input, &moved, &cause);
    if (moved > 0) {
        self->read_at = sinew_seconds();
    } else if (status == SINEW_OK && sinew_seconds() >= doubt_at(self)) {
        status = sinew_fail(&cause, SINEW_IO, NULL, "the server does not answer");
        /* It may only be slow. */
        self->patience += CONNECT_SECONDS;
    }
    if (status != SINEW_OK) {
        lose(self, &cause);
    }
    return moved;
}

sinew_answer *sinew_tether_next(sinew_tether *self)
{
    sinew_answer *answer;
    sinew_error cause;
    sinew_status status = sinew_exchange_next(&self->exchange, self->read_at, &answer, &cause);
    if (status != SINEW_OK && sinew_exchange_may_recover(&self->exchange)) {
        /* After a bad pose, that brings a reply again, and a watcher's poses whole. */
        lose(self, &cause);
    } else if (status != SINEW_OK) {
        self->end = cause;
        sinew_carrier_close(&self->carrier);
    }
    if (self->exchange.is_in_room) {
        self->loss.status = self->setback.status = SINEW_OK;
    }
    return answer;
}

/* ---- Waiting ---- */

unsigned sinew_tether_events(const sinew_tether *self)
{
    return sinew_carrier_events(&self->carrier, sinew_exchange_output(&self->exchange).size > 0);
}

double sinew_tether_patience(const sinew_tether *self)
{
    enum { LONGEST_PATIENCE = 60 };
    double due = self->carrier.socket.handle == -1
                     ? self->retry_at
                     : fmin(doubt_at(self), sinew_exchange_ping_time(&self->exchange));
    return fmin(fmax(due - sinew_seconds(), 0), LONGEST_PATIENCE);
}
