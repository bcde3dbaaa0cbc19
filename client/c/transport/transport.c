#include "transport/transport.h"

#include "support/memory.h"

#include <string.h>

/* The link is given about so much at a time, so that the rest still counts as queued. */
enum { PORTION_BYTES = 256 << 10, LARGEST_MESSAGE = 256 << 20 };

/* ---- Life ---- */

sinew_status sinew_transport_open(sinew_transport *self, const sinew_client_def *def,
                                  const sinew_url *url, bool may_look_up, sinew_error *error)
{
    *self = (sinew_transport){*url,
                              .socket = {-1},
                              .other = {-1},
                              .datagrams = {-1},
                              .may_look_up = may_look_up,
                              .authority_file = {def->allocator},
                              .link = sinew_link_begin(def->allocator)};
    if (def->ca_file &&
        !sinew_bytes_append(&self->authority_file, def->ca_file, strlen(def->ca_file) + 1)) {
        return sinew_out_of_memory(error);
    }
    sinew_status status = sinew_link_prepare(url, def->ca_file, &self->trust, error);
    status =
        status == SINEW_OK ? sinew_socket_resolve(&self->socket, url, may_look_up, error) : status;
    return status == SINEW_OK ? sinew_transport_reopen(self, error) : status;
}

void sinew_transport_close(sinew_transport *self)
{
    if (self->is_established && self->socket.handle != -1 && sinew_link_finish(&self->link, NULL)) {
        sinew_transport_write(self, NULL, 0);
    }
    sinew_socket_close(&self->socket);
    sinew_socket_close(&self->other);
    sinew_socket_close(&self->datagrams);
    sinew_bytes_free(&self->authority_file);
    sinew_link_free(&self->link);
    sinew_link_forget(self->trust);
    self->trust = NULL;
}

void sinew_transport_disconnect(sinew_transport *self)
{
    sinew_socket_disconnect(&self->socket);
    sinew_socket_close(&self->datagrams);
    sinew_link_free(&self->link);
    self->is_established = self->cannot_write = false;
    self->fault.status = SINEW_OK;
}

sinew_status sinew_transport_reopen(sinew_transport *self, sinew_error *error)
{
    sinew_tls_context *trust = sinew_scheme_is_secure(self->url.scheme) ? self->trust : NULL;
    return sinew_link_connect(&self->link, &self->url, trust)
               ? sinew_socket_connect(&self->socket, error)
               : sinew_out_of_memory(error);
}

bool sinew_transport_open_datagrams(sinew_transport *self, const sinew_url *url)
{
    sinew_url wanted = *url;
    if (strcmp(url->host, self->url.host) == 0) {
        *wanted.host = '\0'; /* It needs no second lookup. */
    }
    bool is_open =
        sinew_socket_open_datagrams(&self->datagrams, &wanted, &self->socket, self->may_look_up);
    if (!is_open) {
        sinew_socket_close(&self->datagrams);
    }
    return is_open;
}

/* ---- Redirects ---- */

static void swap_addresses(sinew_transport *self)
{
    sinew_url url = self->url;
    sinew_socket socket = self->socket;
    self->url = self->other_url;
    self->socket = self->other;
    self->other_url = url;
    self->other = socket;
    self->is_redirected = !self->is_redirected;
}

void sinew_transport_choose_address(sinew_transport *self, bool to_redirect)
{
    if (to_redirect != self->is_redirected && self->other.address_count > 0) {
        swap_addresses(self);
    }
}

static sinew_status check_redirect(sinew_transport *self, const sinew_url *url, sinew_error *error)
{
    if (url->scheme == SINEW_SCHEME_UNIX) {
        return sinew_fail(error, SINEW_DENIED, NULL,
                          "a server cannot name a socket of this machine");
    }
    /* The hello that follows holds a token or a resume key. */
    if (sinew_scheme_is_secure(self->url.scheme) && !sinew_scheme_is_secure(url->scheme)) {
        return sinew_fail(error, SINEW_DENIED, NULL, "that would leave TLS");
    }
    /* With a context in hand, only the other layers are left to be checked. */
    sinew_url rest = *url;
    if (self->trust && url->scheme != SINEW_SCHEME_UDP) {
        rest.scheme = sinew_scheme_is_web(url->scheme) ? SINEW_SCHEME_WS : SINEW_SCHEME_TCP;
    }
    sinew_tls_context *trust = NULL;
    sinew_status status =
        sinew_link_prepare(&rest, (const char *)self->authority_file.data, &trust, error);
    self->trust = self->trust ? self->trust : trust;
    return status;
}

sinew_status sinew_transport_redirect(sinew_transport *self, const char *text, sinew_error *error)
{
    sinew_transport_choose_address(self, false);
    sinew_socket_close(&self->other);
    self->other.address_count = 0;
    sinew_status status = sinew_url_parse(text, &self->other_url, error);
    status = status == SINEW_OK ? check_redirect(self, &self->other_url, error) : status;
    if (status == SINEW_OK) {
        status = sinew_socket_resolve(&self->other, &self->other_url, self->may_look_up, error);
    }
    sinew_transport_choose_address(self, true);
    return status;
}

/* ---- Writing ---- */

static size_t write_socket(sinew_transport *self, const uint8_t *data, size_t size)
{
    size_t moved = 0;
    if (size > 0 && self->socket.connected && !self->cannot_write) {
        self->cannot_write =
            sinew_socket_write(&self->socket, data, size, &moved, NULL) != SINEW_OK;
    }
    return moved;
}

/* True if the link holds nothing back. */
static bool flush(sinew_transport *self)
{
    sinew_bytes *output = &self->link.output;
    if (!sinew_link_flush(&self->link)) {
        sinew_out_of_memory(&self->fault);
    } else if (sinew_bytes_size(output) > 0) {
        sinew_bytes_consume(
            output, write_socket(self, sinew_bytes_front(output), sinew_bytes_size(output)));
    }
    return sinew_bytes_size(output) + sinew_bytes_size(&self->link.draft) == 0;
}

static bool takes_messages(const sinew_transport *self)
{
    return !self->link.response && sinew_bytes_size(&self->link.draft) == 0 &&
           self->fault.status == SINEW_OK;
}

size_t sinew_transport_write(sinew_transport *self, const uint8_t *messages, size_t size)
{
    if (sinew_link_is_bare(&self->link)) {
        return write_socket(self, messages, size);
    }
    size_t taken = 0;
    while (flush(self) && taken < size && takes_messages(self)) {
        size_t end = taken;
        for (uint64_t length; end < size && end - taken < PORTION_BYTES; end += (size_t)length) {
            end += sinew_varint_read(messages + end, size - end, &length);
        }
        if (!sinew_link_send(&self->link, messages + taken, end - taken)) {
            sinew_out_of_memory(&self->fault);
        }
        taken = end;
    }
    return taken;
}

/* ---- Reading ---- */

static void take_messages(sinew_transport *self, sinew_bytes *input)
{
    sinew_framed message;
    while (sinew_link_peek(&self->link, LARGEST_MESSAGE, &message, &self->fault) == SINEW_OK &&
           message.data) {
        uint8_t *place = sinew_framing_add(input, message.size);
        if (!place) {
            sinew_out_of_memory(&self->fault);
            return;
        }
        memcpy(place, message.data, message.size);
        sinew_link_consume(&self->link, message);
        self->is_established = true;
    }
}

sinew_status sinew_transport_read(sinew_transport *self, sinew_bytes *input, size_t *moved,
                                  sinew_error *error)
{
    *moved = 0;
    if (self->fault.status != SINEW_OK) {
        return sinew_fail(error, self->fault.status, NULL, "%s", self->fault.message);
    }
    if (!self->socket.connected) {
        return SINEW_OK;
    }
    bool is_bare = sinew_link_is_bare(&self->link);
    size_t size;
    uint8_t *room =
        is_bare ? sinew_framing_room(input, &size) : sinew_link_room(&self->link, &size);
    sinew_status status = room ? sinew_socket_read(&self->socket, room, size, moved, error)
                               : sinew_out_of_memory(error);
    self->is_established |= is_bare;
    if (is_bare) {
        input->end += *moved;
    } else if (*moved > 0) {
        sinew_link_receive(&self->link, *moved);
        take_messages(self, input);
    }
    return status;
}

unsigned sinew_transport_events(const sinew_transport *self, bool has_messages)
{
    if (self->socket.handle == -1) {
        return 0;
    }
    if (!self->socket.connected || self->fault.status != SINEW_OK) {
        return SINEW_POLL_WRITE;
    }
    bool has_output =
        sinew_bytes_size(&self->link.output) > 0 || (has_messages && takes_messages(self));
    return SINEW_POLL_READ | (has_output && !self->cannot_write ? SINEW_POLL_WRITE : 0U);
}
