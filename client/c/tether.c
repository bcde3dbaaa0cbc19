#include "tether.h"

#include "link/framing.h"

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
                   self->url, self->loss.message, self->exchange.welcome.grace, cause->message);
    } else {
        sinew_fail(&self->end, cause->status, NULL, "%s %s: %s",
                   self->socket.connected ? "lost the connection to" : "cannot connect to",
                   self->url, cause->message);
    }
    sinew_socket_close(&self->socket);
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
        self->give_up_at = now + self->exchange.welcome.grace;
        self->pause = 0;
    }
    self->retry_at = now + self->pause;
    self->cannot_write = false;
    sinew_socket_hang_up(&self->socket);
}

/* When to stop believing in the socket. A link that dies without a word shows only as a ping that
 * does not come back; half of the grace time is left for resuming. */
static double doubt_at(const sinew_tether *self)
{
    const sinew_exchange *exchange = &self->exchange;
    if (is_resuming(self)) {
        return self->socket.connected ? fmax(self->give_up_at, self->retry_at + CONNECT_SECONDS)
                                      : self->retry_at + CONNECT_SECONDS;
    }
    return exchange->may_resume && exchange->sync.is_asking
               ? fmax(exchange->sync.asked_at, self->read_at) +
                     fmax(exchange->welcome.grace / 2, CONNECT_SECONDS)
               : HUGE_VAL;
}

/* ---- Life ---- */

void sinew_tether_open(sinew_tether *self, const sinew_client_def *def, const sinew_url *url,
                       bool may_block)
{
    sinew_error cause;
    sinew_url_format(url, self->url);
    self->socket.handle = -1;
    if (sinew_exchange_open(&self->exchange, def, &self->end) == SINEW_OK &&
        sinew_socket_open(&self->socket, url, may_block, &cause) != SINEW_OK) {
        give_up(self, &cause);
    }
}

/* ---- Moving bytes ---- */

static bool wants_to_write(const sinew_tether *self)
{
    return !self->cannot_write && sinew_exchange_output(&self->exchange).size > 0;
}

static void write_output(sinew_tether *self)
{
    for (bool is_taken = true; is_taken && self->socket.connected && wants_to_write(self);) {
        sinew_span output = sinew_exchange_output(&self->exchange);
        size_t moved;
        self->cannot_write =
            sinew_socket_write(&self->socket, output.data, output.size, &moved, NULL) != SINEW_OK;
        sinew_exchange_wrote(&self->exchange, moved);
        is_taken = moved == output.size;
    }
}

void sinew_tether_close(sinew_tether *self)
{
    if (!sinew_tether_has_ended(self)) {
        sinew_exchange_say_goodbye(&self->exchange);
        write_output(self);
    }
    sinew_socket_close(&self->socket);
    sinew_exchange_close(&self->exchange);
}

void sinew_tether_write(sinew_tether *self)
{
    double now = sinew_seconds();
    if (sinew_tether_has_ended(self) || (self->socket.handle == -1 && now < self->retry_at)) {
        return;
    }
    sinew_error cause;
    sinew_status status = SINEW_OK;
    if (self->socket.handle == -1) {
        self->retry_at = now;
        status = sinew_socket_reopen(&self->socket, &cause);
    }
    if (status != SINEW_OK || sinew_socket_keep_connecting(&self->socket, &cause) != SINEW_OK) {
        lose(self, &cause);
        return;
    }
    sinew_exchange_ping(&self->exchange, now);
    write_output(self);
}

static sinew_status read_input(sinew_tether *self, size_t *moved, sinew_error *cause)
{
    size_t size;
    uint8_t *room = sinew_framing_room(&self->exchange.input, &size);
    return room ? sinew_socket_read(&self->socket, room, size, moved, cause)
                : sinew_fail(cause, SINEW_NO_MEMORY, NULL, "out of memory");
}

size_t sinew_tether_read(sinew_tether *self)
{
    if (self->socket.handle == -1) {
        return 0;
    }
    size_t moved = 0;
    sinew_error cause;
    sinew_status status = self->socket.connected ? read_input(self, &moved, &cause) : SINEW_OK;
    if (moved > 0) {
        self->exchange.input.end += moved;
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
    if (sinew_exchange_next(&self->exchange, self->read_at, &answer, &self->end) != SINEW_OK) {
        sinew_socket_close(&self->socket);
    }
    if (self->exchange.is_in_room) {
        self->loss.status = SINEW_OK;
    }
    return answer;
}

/* ---- Waiting ---- */

unsigned sinew_tether_events(const sinew_tether *self)
{
    if (self->socket.handle == -1) {
        return 0;
    }
    return (self->socket.connected ? SINEW_POLL_READ : SINEW_POLL_WRITE) |
           (wants_to_write(self) ? SINEW_POLL_WRITE : 0U);
}

double sinew_tether_patience(const sinew_tether *self)
{
    enum { LONGEST_PATIENCE = 60 };
    double due = self->socket.handle == -1
                     ? self->retry_at
                     : fmin(doubt_at(self), sinew_exchange_ping_time(&self->exchange));
    return fmin(fmax(due - sinew_seconds(), 0), LONGEST_PATIENCE);
}
