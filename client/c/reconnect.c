#include "reconnect.h"

#include "protocol/protocol_datagrams.h"

#include <math.h>

static const double FIRST_PAUSE = 0.02, LONGEST_PAUSE = 0.5, CONNECT_SECONDS = 2;

enum { MOST_DATAGRAMS_AT_ONCE = 256 };

static bool is_resuming(const sinew_reconnector *self)
{
    return self->loss.status != SINEW_OK;
}

/* ---- Losing the connection ---- */

static double allowed_seconds(const sinew_reconnector *self)
{
    return self->protocol.welcomed ? self->protocol.welcome.grace_seconds : self->timeout;
}

static void give_up(sinew_reconnector *self, const sinew_error *cause)
{
    if (is_resuming(self) && self->protocol.welcomed) {
        sinew_fail(&self->end, self->loss.status, NULL,
                   "lost the connection to %s: %s; could not resume within %g seconds: %s",
                   self->url, self->loss.message, allowed_seconds(self), cause->message);
    } else {
        bool was_through = self->transport.is_established && !is_resuming(self);
        sinew_fail(&self->end, cause->status, NULL, "%s %s: %s",
                   was_through ? "lost the connection to" : "cannot connect to", self->url,
                   cause->message);
    }
    sinew_transport_close(&self->transport);
}

/* From a half to the whole, so that clients which were cut off together do not come back so. The
 * clock's last digits are chance enough. */
static double jitter(double seconds, double now)
{
    double chance = fmod(now, 1e-5) / 1e-5;
    return seconds * (1 + chance) / 2;
}

static void note_failure(sinew_reconnector *self, const sinew_error *cause)
{
    char place[SINEW_URL_SIZE] = "";
    if (self->transport.is_redirected) {
        sinew_url_format(&self->transport.url, place);
    }
    sinew_fail(&self->last_failure, cause->status, NULL, "%s%s%s%s%s", place, *place ? ": " : "",
               cause->field, *cause->field ? " " : "", cause->message);
}

/* The first address knows best where the room is now. But it may be what has failed, whether it is
 * a node or a balancer, so attempts take turns between it and the last node that was named. */
static void choose_address(sinew_reconnector *self, bool must_retry, bool was_resuming)
{
    sinew_transport *transport = &self->transport;
    sinew_protocol *protocol = &self->protocol;
    bool has_home_failed = was_resuming && !must_retry && !transport->is_redirected;
    sinew_error cause;
    if (must_retry && *protocol->redirect) {
        *protocol->node = '\0';
        if (sinew_transport_redirect(transport, protocol->redirect, &cause) != SINEW_OK) {
            sinew_fail(cause.status == SINEW_IO ? &self->last_failure : &self->end, cause.status,
                       NULL, "cannot follow the redirect to %s: %s", protocol->redirect,
                       cause.message);
        }
    } else if (has_home_failed && *protocol->node) {
        /* If it is not one that a redirect could name, the first address is tried again. */
        sinew_transport_redirect(transport, protocol->node, &cause);
        *protocol->node = '\0';
    } else {
        sinew_transport_choose_address(transport, has_home_failed);
    }
}

static void lose_connection(sinew_reconnector *self, const sinew_error *cause)
{
    sinew_protocol *protocol = &self->protocol;
    double now = sinew_seconds();
    bool must_retry = protocol->must_retry, has_redirect = must_retry && *protocol->redirect;
    bool has_waited = protocol->waits && !protocol->welcomed && self->transport.socket.connected &&
                      now - self->retry_at > CONNECT_SECONDS;
    bool was_resuming = is_resuming(self) && !has_waited;
    note_failure(self, cause);
    /* A room that cannot be had for now keeps its members' places meanwhile. */
    if (!was_resuming || (must_retry && !has_redirect && protocol->welcomed)) {
        self->give_up_at = now + allowed_seconds(self);
    }
    /* A newcomer tries other nodes, but is soon told if none can reach Redis. */
    if (must_retry && !protocol->welcomed && cause->status == SINEW_IO) {
        self->give_up_at = fmin(self->give_up_at, now + CONNECT_SECONDS);
    }
    if (cause->status == SINEW_NO_MEMORY || (was_resuming && now >= self->give_up_at) ||
        !sinew_protocol_resume(protocol)) {
        give_up(self, is_resuming(self) ? &self->last_failure : cause);
        return;
    }
    if (!was_resuming) {
        self->loss = *cause;
        self->pause = 0;
        self->silence_limit = CONNECT_SECONDS;
    }
    self->retry_at = now;
    if (was_resuming && !(has_redirect && !self->transport.is_redirected)) {
        self->pause = fmin(fmax(2 * self->pause, FIRST_PAUSE), LONGEST_PAUSE);
        self->retry_at += jitter(self->pause, now);
    }
    sinew_transport_disconnect(&self->transport);
    choose_address(self, must_retry, was_resuming);
    if (sinew_reconnector_has_ended(self)) {
        sinew_transport_close(&self->transport);
    }
}

/* Half of the grace time is left for resuming. While datagrams come the stream is more likely slow
 * than dead, and a new one would only interrupt them; unless our address has changed under it. */
static double patience(const sinew_reconnector *self, double silent_since)
{
    const sinew_datagrams *link = sinew_protocol_datagram_link(&self->protocol);
    double usual = self->protocol.welcome.grace_seconds / 2;
    if (link && sinew_datagrams_moved_at(link) > self->read_at) {
        return 0;
    }
    return usual + (link ? fmin(fmax(sinew_datagrams_heard_at(link) - silent_since, 0), usual) : 0);
}

/* When to stop believing in the socket. A link that dies without a word shows only as a ping that
 * does not come back, or as output that does not go. */
static double silence_deadline(const sinew_reconnector *self)
{
    const sinew_protocol *protocol = &self->protocol;
    if (is_resuming(self) && !self->transport.socket.connected) {
        return self->retry_at + CONNECT_SECONDS;
    }
    if (is_resuming(self) && (protocol->welcomed || !protocol->waits)) {
        return fmax(fmin(self->retry_at + self->silence_limit, self->give_up_at),
                    self->retry_at + CONNECT_SECONDS);
    }
    double waits_since = protocol->sync.awaits_pong ? protocol->sync.pinged_at
                         : self->stuck_at > 0       ? self->stuck_at
                                                    : HUGE_VAL;
    double silent_since = fmax(waits_since, self->read_at);
    return protocol->may_resume ? silent_since + fmax(patience(self, silent_since), CONNECT_SECONDS)
                                : HUGE_VAL;
}

/* ---- Life ---- */

static void transmit(void *context, const uint8_t *data, size_t size)
{
    const sinew_reconnector *self = context;
    sinew_socket_send_datagram(&self->transport.datagrams, data, size);
}

void sinew_reconnector_open(sinew_reconnector *self, const sinew_client_def *def,
                            const sinew_url *url, bool may_block)
{
    sinew_error cause;
    sinew_url_format(url, self->url);
    self->timeout = def->timeout;
    self->transport.socket.handle = self->transport.other.handle =
        self->transport.datagrams.handle = -1;
    if (sinew_protocol_open(&self->protocol, def, &self->end) == SINEW_OK &&
        sinew_transport_open(&self->transport, def, url, may_block, &cause) != SINEW_OK) {
        give_up(self, &cause);
    }
    self->protocol.transmit = transmit;
    self->protocol.transmit_context = self;
}

/* ---- Moving bytes ---- */

static void write_output(sinew_reconnector *self)
{
    for (bool is_taken = true; is_taken;) {
        sinew_byte_span output = sinew_protocol_output(&self->protocol);
        size_t moved = sinew_transport_write(&self->transport, output.data, output.size);
        sinew_protocol_wrote(&self->protocol, moved);
        is_taken = moved == output.size && moved > 0;
        if (moved == output.size) {
            self->stuck_at = 0;
        } else if (moved > 0 || self->stuck_at == 0) {
            self->stuck_at = sinew_seconds();
        }
    }
}

void sinew_reconnector_close(sinew_reconnector *self)
{
    if (!sinew_reconnector_has_ended(self)) {
        sinew_protocol_say_goodbye(&self->protocol);
        write_output(self);
    }
    sinew_transport_close(&self->transport);
    sinew_protocol_close(&self->protocol);
}

void sinew_reconnector_write(sinew_reconnector *self)
{
    double now = sinew_seconds();
    if (sinew_reconnector_has_ended(self) ||
        (self->transport.socket.handle == -1 && now < self->retry_at)) {
        return;
    }
    sinew_error cause;
    sinew_status status = SINEW_OK;
    if (self->transport.socket.handle == -1) {
        self->retry_at = now;
        status = sinew_transport_reopen(&self->transport, &cause);
    }
    if (status != SINEW_OK ||
        sinew_socket_keep_connecting(&self->transport.socket, &cause) != SINEW_OK) {
        lose_connection(self, &cause);
        return;
    }
    sinew_protocol_ping(&self->protocol, now);
    sinew_protocol_send_datagrams(&self->protocol, now);
    write_output(self);
}

/* Returns the bytes of those that were of use. */
static size_t read_datagrams(sinew_reconnector *self)
{
    const sinew_socket *socket = &self->transport.datagrams;
    uint8_t data[SINEW_LARGEST_DATAGRAM + 1];
    size_t moved = 0, size;
    for (int i = 0; i < MOST_DATAGRAMS_AT_ONCE && socket->handle != -1 &&
                    (size = sinew_socket_receive_datagram(socket, data, sizeof data)) > 0;
         i++) {
        moved += sinew_protocol_receive_datagram(&self->protocol, data, size, sinew_seconds())
                     ? size
                     : 0;
    }
    return moved;
}

size_t sinew_reconnector_read(sinew_reconnector *self)
{
    if (self->transport.socket.handle == -1) {
        return 0;
    }
    size_t moved = 0;
    sinew_error cause;
    sinew_status status =
        sinew_transport_read(&self->transport, &self->protocol.input, &moved, &cause);
    if (moved > 0) {
        self->read_at = sinew_seconds();
    } else if (status == SINEW_OK && sinew_seconds() >= silence_deadline(self)) {
        status = sinew_fail(&cause, SINEW_IO, NULL, "the server does not answer");
        /* It may only be slow. */
        self->silence_limit += CONNECT_SECONDS;
    }
    if (status != SINEW_OK) {
        lose_connection(self, &cause);
    }
    return moved + read_datagrams(self);
}

sinew_answer *sinew_reconnector_next(sinew_reconnector *self)
{
    sinew_answer *answer;
    sinew_error cause;
    sinew_status status = sinew_protocol_next(&self->protocol, self->read_at, &answer, &cause);
    if (status != SINEW_OK && sinew_protocol_may_recover(&self->protocol)) {
        /* After a bad pose, that brings a reply again, and a watcher's poses whole. */
        lose_connection(self, &cause);
    } else if (status != SINEW_OK) {
        self->end = cause;
        sinew_transport_close(&self->transport);
    }
    if (self->protocol.is_in_room) {
        self->loss.status = self->last_failure.status = SINEW_OK;
    }
    const sinew_url *offered = sinew_protocol_datagram_url(&self->protocol);
    if (offered && self->transport.datagrams.handle == -1 &&
        (sinew_reconnector_has_ended(self) ||
         !sinew_transport_open_datagrams(&self->transport, offered))) {
        sinew_protocol_end_datagrams(&self->protocol);
    }
    return answer;
}

/* ---- Waiting ---- */

unsigned sinew_reconnector_events(const sinew_reconnector *self)
{
    return sinew_transport_events(&self->transport,
                                  sinew_protocol_output(&self->protocol).size > 0);
}

double sinew_reconnector_wait_limit(const sinew_reconnector *self)
{
    enum { LONGEST_PATIENCE = 60 };
    double due = self->transport.socket.handle == -1
                     ? self->retry_at
                     : fmin(silence_deadline(self), sinew_protocol_ping_time(&self->protocol));
    due = fmin(due, sinew_protocol_datagrams_due(&self->protocol));
    return fmin(fmax(due - sinew_seconds(), 0), LONGEST_PATIENCE);
}
