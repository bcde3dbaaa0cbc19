/* A socket, and the TLS and WebSocket that its URL asks for. Whatever those are, it takes and gives
 * messages with their length prefixes. Failures leave the bare cause in their error. */
#ifndef SINEW_CLIENT_TRANSPORT_H
#define SINEW_CLIENT_TRANSPORT_H

#include "link/link.h"
#include "transport/socket.h"

#include <sinew/client.h>

typedef struct sinew_transport {
    sinew_url url,
        other_url; /* Of the first address and the last redirect, the one in use first. */
    sinew_socket socket, other;
    sinew_socket datagrams; /* Beside the present connection, if its server has offered them. */
    bool is_redirected, may_look_up;
    sinew_tls_context *trust;
    sinew_bytes authority_file; /* Its path, in case only a redirect has TLS. */
    sinew_link link;
    bool is_established; /* Past the handshakes. */
    bool cannot_write;   /* We then read on, since the server has probably said why. */
    sinew_error fault;   /* The link's, kept until the messages before it have been taken. */
} sinew_transport;

/* Starts to connect, and blocks as sinew_socket_resolve() does. Close it either way; twice is
 * harmless.
 */
sinew_status sinew_transport_open(sinew_transport *self, const sinew_client_def *def,
                                  const sinew_url *url, bool may_look_up, sinew_error *error);
void sinew_transport_close(sinew_transport *self);

/* Ends the connection, and starts another. */
void sinew_transport_disconnect(sinew_transport *self);
sinew_status sinew_transport_reopen(sinew_transport *self, sinew_error *error);

/* Between those two: has the next go to that URL. Only SINEW_IO is a failure that may pass. */
sinew_status sinew_transport_redirect(sinew_transport *self, const char *text, sinew_error *error);

/* Likewise to the first address, or to the last redirect if there has been one. */
void sinew_transport_choose_address(sinew_transport *self, bool to_redirect);

/* For the connection that has just been welcomed. False if it cannot reach that URL. */
bool sinew_transport_open_datagrams(sinew_transport *self, const sinew_url *url);

/* Writes what it can, and returns how many of the bytes it has taken. With size 0 it only goes on
 * with its own. */
size_t sinew_transport_write(sinew_transport *self, const uint8_t *messages, size_t size);

/* Adds to the input what has come. moved counts the socket's bytes. */
sinew_status sinew_transport_read(sinew_transport *self, sinew_bytes *input, size_t *moved,
                                  sinew_error *error);

/* The SINEW_POLL_ bits to wait for. */
unsigned sinew_transport_events(const sinew_transport *self, bool has_messages);

#endif
