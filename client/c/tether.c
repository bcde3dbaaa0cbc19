#include "tether.h"

#include <math.h>

static const double FIRST_PAUSE = 0.02, LONGEST_PAUSE = 0.5, CONNECT_SECONDS = 2;

static bool is_resuming(const sinew_tether *self)
{
    return self->loss.status != SINEW_OK;
}

/* ---- Losing the connection ---- */

static void give_up(sinew_tether *self, const sinew_error *cause)
{
    if (is_resuming(self)) {
        sinew_fail(&self->end, self->loss.status, NULL,
                   "lost the connection to %s: %s; could not resume within %g seconds: %s",
                   self->url, self->loss.message, self->exchange.welcome.grace_seconds,
                   cause->message);
    } else {
        sinew_fail(&self->end, cause->status, NULL, "%s %s: %s",
                   self->carrier.is_through ? "lost the connection to" : "cannot connect to",
                   self->url, cause->message);
    }
    sinew_carrier_close(&self->carrier);
}

static void lose(sinew_tether *self, const sinew_error *cause)
{
    double now = sinew_seconds();
    if (cause->status == SINEW_NO_MEMORY || (is_resuming(self) && now >= self->give_up_at) ||
        !sinew_exchange_resume(&self->exchange)) {
        give_up(self, cause);
        return;
    }
    if (is_resuming(self)) {
        self->pause = fmin(fmax(2 * self->pause, FIRST_PAUSE), LONGEST_PAUSE);
    } else {
        self->loss = *cause;
        self->give_up_at = now + self->exchange.welcome.grace_seconds;
        self->pause = 0;
    }
    self->retry_at = now + self->pause;
    sinew_carrier_hang_up(&self->carrier);
}

/* When to stop believing in the socket. A link that dies without a word shows only as a ping that
 * does not come back; half of the grace time is left for resuming. */
static double doubt_at(const sinew_tether *self)
{
    const sinew_exchange *exchange = &self->exchange;
    if (is_resuming(self)) {
        return self->carrier.socket.connected
                   ? fmax(self->give_up_at, self->retry_at + CONNECT_SECONDS)
                   : self->retry_at + CONNECT_SECONDS;
    }
    return exchange->may_resume && exchange->sync.is_asking
               ? fmax(exchange->sync.asked_at, self->read_at) +
                     fmax(exchange->welcome.grace_seconds / 2, CONNECT_SECONDS)
               : HUGE_VAL;
}

/* ---- Life ---- */

void sinew_tether_open(sinew_tether *self, const sinew_client_def *def, const sinew_url *url,
                       bool may_block)
{
    sinew_error cause;
    sinew_url_format(url, self->url);
    self->carrier.socket.handle = -1;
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
        /* That brings a reply again, and a watcher's poses whole. */
        lose(self, &cause);
    } else if (status != SINEW_OK) {
        self->end = cause;
        sinew_carrier_close(&self->carrier);
    }
    if (self->exchange.is_in_room) {
        self->loss.status = SINEW_OK;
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
