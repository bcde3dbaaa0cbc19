#include "connection.h"

#include "link/framing.h"
#include "link/url.h"
#include "log.h"
#include "session.h"
#include "stream.h"

#include <stdio.h>
#include <stdlib.h>

/* How long a connection that has ended may go without reading what is left for it. */
static const double LINGER_SECONDS = 30, DISMISSAL_SECONDS = 1;

/* One write takes packets up to either of these. The rest wait where the room can count them. */
enum { WRITE_PACKETS = 1024, WRITE_BYTES = 256 << 10 };

typedef struct sinew_connection {
    sinew_stream socket;
    sinew_connections *connections;
    struct sinew_connection *next, **link;
    struct sinew_connection *next_rung;
    bool rung;
    sinew_session session;

    sinew_bytes input;
    sinew_packet *writing[WRITE_PACKETS]; /* libuv's until the write in progress ends. */
    size_t writing_count, writing_reply_bytes;
    uv_write_t write;
    uv_shutdown_t shutdown;

    bool reading;
    bool cannot_write;  /* We read on, since its goodbye may be there. */
    bool peer_finished; /* It will send no more, but may still read. */
    bool ended;         /* The session is closed. */
    bool shutting_down;
    double deadline; /* Once ended. */
} connection;

static void advance(connection *self);

double sinew_now(void)
{
    return (double)uv_hrtime() / 1e9;
}

static void on_rung(void *context)
{
    connection *self = context;
    if (!self->rung) {
        self->rung = true;
        self->next_rung = self->connections->rung;
        self->connections->rung = self;
    }
}

/* ---- Ending ---- */

static void on_closed(uv_handle_t *handle)
{
    connection *self = handle->data;
    *self->link = self->next;
    if (self->next) {
        self->next->link = self->link;
    }
    sinew_bytes_free(&self->input);
    connection **link = &self->connections->rung;
    while (self->rung && *link != self) {
        link = &(*link)->next_rung;
    }
    if (self->rung) {
        *link = self->next_rung;
    }
    sinew_session_free(&self->session);
    free(self);
}

static void end_session(connection *self, const sinew_error *reason)
{
    if (!self->ended) {
        self->ended = true;
        self->deadline = sinew_now() + LINGER_SECONDS;
        sinew_session_close(&self->session, reason, sinew_now());
    }
}

static void hang_up(connection *self)
{
    end_session(self, NULL);
    if (!uv_is_closing(&self->socket.handle)) {
        uv_close(&self->socket.handle, on_closed);
    }
}

static void name_peer(const connection *self, char name[SINEW_URL_SIZE])
{
    struct sockaddr_storage address;
    int size = sizeof address;
    sinew_url url = {SINEW_SCHEME_TCP};
    if (self->socket.handle.type == UV_TCP &&
        uv_tcp_getpeername(&self->socket.tcp, (struct sockaddr *)&address, &size) == 0 &&
        uv_ip_name((struct sockaddr *)&address, url.host, sizeof url.host) == 0) {
        url.port = sinew_port_of((struct sockaddr *)&address);
        sinew_url_format(&url, name);
    } else {
        snprintf(name, SINEW_URL_SIZE, "a client");
    }
}

static void log_expulsion(const connection *self, const sinew_error *reason)
{
    char peer[SINEW_URL_SIZE];
    char subject[2 * SINEW_URL_SIZE];
    const sinew_member *member = self->session.mailbox.member;
    const sinew_room *room = member ? member->room : NULL;
    name_peer(self, peer);
    if (room && room->name[0]) {
        snprintf(subject, sizeof subject, "dropped %s from room \"%s\"", peer, room->name);
    } else {
        snprintf(subject, sizeof subject, "dropped %s", peer);
    }
    sinew_log_error(subject, reason);
}

static void expel(connection *self, const sinew_error *reason)
{
    /* A goodbye, or the end of its room, is no one's fault. */
    if (reason->status != SINEW_CLOSED) {
        log_expulsion(self, reason);
    }
    end_session(self, reason);
}

static void on_shut_down(uv_shutdown_t *request, int result)
{
    if (result < 0) {
        hang_up(request->handle->data);
    }
}

/* Closing with input unread would reset the connection, and could take the last replies with it.
 * So we close only our half, and drop what still comes until the peer has closed its own. */
static void finish(connection *self)
{
    if (self->peer_finished) {
        hang_up(self);
    } else if (!self->shutting_down) {
        self->shutting_down = true;
        if (uv_shutdown(&self->shutdown, &self->socket.stream, on_shut_down) < 0) {
            hang_up(self);
        }
    }
}

/* ---- Writing ---- */

static bool is_backed_up(const connection *self)
{
    size_t waiting = self->session.mailbox.unsent.costs[SINEW_PACKET_REPLY];
    return waiting + self->writing_reply_bytes >=
           self->connections->lobby->house.limits.queued_bytes;
}

static void drop_unwritable(connection *self)
{
    if (self->cannot_write) {
        sinew_packets_free(&self->session.mailbox.unsent);
    }
}

static void drop_written(connection *self)
{
    while (self->writing_count > 0) {
        sinew_packet_drop(self->writing[--self->writing_count]);
    }
    self->writing_reply_bytes = 0;
}

static void on_written(uv_write_t *request, int result)
{
    connection *self = request->handle->data;
    drop_written(self);
    if (self->ended && !self->connections->dismissed) {
        self->deadline = sinew_now() + LINGER_SECONDS;
    }
    self->cannot_write = result < 0;
    drop_unwritable(self);
    advance(self);
}

static int start_writing(connection *self)
{
    drop_unwritable(self);
    if (self->cannot_write || self->writing_count > 0) {
        return 0;
    }
    uv_buf_t buffers[WRITE_PACKETS];
    for (size_t bytes = 0; self->writing_count < WRITE_PACKETS && bytes < WRITE_BYTES;) {
        sinew_packet *packet = sinew_session_take(&self->session);
        if (!packet) {
            break;
        }
        size_t size = sinew_bytes_size(&packet->bytes);
        buffers[self->writing_count] =
            uv_buf_init((char *)sinew_bytes_front(&packet->bytes), (unsigned)size);
        self->writing[self->writing_count++] = packet;
        self->writing_reply_bytes += packet->kind == SINEW_PACKET_REPLY ? size : 0;
        bytes += size;
    }
    int result = self->writing_count == 0 ? 0
                                          : uv_write(&self->write, &self->socket.stream, buffers,
                                                     (unsigned)self->writing_count, on_written);
    if (result < 0) {
        drop_written(self);
    }
    return result;
}

/* ---- Reading ---- */

static void serve_input(connection *self)
{
    while (!self->ended && !is_backed_up(self)) {
        sinew_error error;
        sinew_framed message;
        sinew_status status = sinew_framing_peek(
            &self->input, sinew_session_message_limit(&self->session), &message, &error);
        if (status == SINEW_OK && !message.data) {
            return;
        }
        if (status == SINEW_OK) {
            status = sinew_session_receive(&self->session, message.data, message.size, sinew_now(),
                                           &error);
            sinew_bytes_consume(&self->input, message.span);
        }
        if (status != SINEW_OK) {
            expel(self, &error);
        }
        drop_unwritable(self);
    }
}

static void on_buffer_wanted(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    connection *self = handle->data;
    size_t size;
    uint8_t *room = sinew_framing_room(&self->input, &size);
    *buffer = uv_buf_init((char *)room, (unsigned)size);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    (void)buffer;
    connection *self = stream->data;
    if (size == UV_EOF) {
        /* Reading stops while requests wait, so none is left but a broken one. */
        self->peer_finished = true;
        end_session(self, NULL);
    } else if (size < 0) {
        hang_up(self);
    } else {
        self->input.end += (size_t)size;
    }
    advance(self);
}

static int set_reading(connection *self, bool wanted)
{
    if (wanted == self->reading) {
        return 0;
    }
    self->reading = wanted;
    return wanted ? uv_read_start(&self->socket.stream, on_buffer_wanted, on_read)
                  : uv_read_stop(&self->socket.stream);
}

/* Does whatever can be done next. Every event ends here. */
static void advance(connection *self)
{
    if (uv_is_closing(&self->socket.handle)) {
        return;
    }
    serve_input(self);
    if (!self->ended && self->session.mailbox.end.status != SINEW_OK) {
        expel(self, &self->session.mailbox.end);
    }
    if (self->ended) {
        sinew_bytes_consume(&self->input, sinew_bytes_size(&self->input));
    }
    bool wants_input = !self->peer_finished && (self->ended || !is_backed_up(self));
    if (start_writing(self) < 0 || set_reading(self, wants_input) < 0) {
        hang_up(self);
    } else if (self->ended && self->writing_count == 0) {
        finish(self);
    }
}

/* ---- All of them ---- */

bool sinew_connections_accept(sinew_connections *connections, uv_stream_t *listener)
{
    connection *self = calloc(1, sizeof *self);
    if (!self) {
        return false;
    }
    self->connections = connections;
    self->next = connections->first;
    self->link = &connections->first;
    if (self->next) {
        self->next->link = &self->next;
    }
    connections->first = self;

    sinew_stream_init(&self->socket, listener->loop, listener->type, self);
    sinew_session_open(&self->session, connections->lobby, (sinew_bell){on_rung, self},
                       sinew_now());
    if (uv_accept(listener, &self->socket.stream) < 0) {
        hang_up(self);
    } else if (listener->type == UV_TCP) {
        /* Probes find a peer whose machine has gone without a word. */
        enum { KEEPALIVE_SECONDS = 30 };
        uv_tcp_nodelay(&self->socket.tcp, 1);
        uv_tcp_keepalive(&self->socket.tcp, 1, KEEPALIVE_SECONDS);
    }
    advance(self);
    return true;
}

void sinew_connections_flush(sinew_connections *connections)
{
    while (connections->rung) {
        connection *self = connections->rung;
        connections->rung = self->next_rung;
        self->rung = false;
        advance(self);
    }
}

void sinew_connections_sweep(sinew_connections *connections)
{
    double time = sinew_now();
    for (connection *self = connections->first; self; self = self->next) {
        sinew_error error;
        if (self->ended && time >= self->deadline) {
            hang_up(self);
        } else if (!self->ended && sinew_session_check(&self->session, time, &error) != SINEW_OK) {
            expel(self, &error);
            advance(self);
        }
    }
}

void sinew_connections_dismiss(sinew_connections *connections, const sinew_error *reason)
{
    connections->dismissed = true;
    /* All are told first, or a viewer might hear instead that its room has ended. */
    for (connection *self = connections->first; self; self = self->next) {
        sinew_mailbox_end(&self->session.mailbox, reason->status, reason->field, reason->message);
    }
    for (connection *self = connections->first; self; self = self->next) {
        end_session(self, reason);
        self->deadline = sinew_now() + DISMISSAL_SECONDS;
        advance(self);
    }
}
