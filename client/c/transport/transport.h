/* A socket, and the TLS and WebSocket that its URL asks for. Whatever those are, it takes and gives
 * messages with their length prefixes. Failures leave the bare cause in their error. */
#ifndef SINEW_CLIENT_CARRIER_H
#define SINEW_CLIENT_CARRIER_H

#include "link/link.h"
#include "socket.h"

#include <sinew/client.h>

typedef struct sinew_carrier {
    sinew_url url,
        other_url; /* Of the first address and the last redirect, the one in use first. */
    sinew_socket socket, other;
    bool is_redirected, may_look_up;
    sinew_tls_context *trust;
    sinew_bytes authority_file; /* Its path, in case only a redirect has TLS. */
    sinew_link link;
    bool is_through;   /* Past the handshakes. */
    bool cannot_write; /* We then read on, since the server has probably said why. */
    sinew_error fault; /* The link's, kept until the messages before it have been taken. */
} sinew_carrier;

/* Starts to connect, and blocks as sinew_socket_aim() does. Close it either way; twice is harmless.
 */
sinew_status sinew_carrier_open(sinew_carrier *self, const sinew_client_def *def,
                                const sinew_url *url, bool may_look_up, sinew_error *error);
void sinew_carrier_close(sinew_carrier *self);

/* Ends the connection, and starts another. */
void sinew_carrier_hang_up(sinew_carrier *self);
sinew_status sinew_carrier_reopen(sinew_carrier *self, sinew_error *error);

/* Between those two: has the next go to that URL. Only SINEW_IO is a failure that may pass. */
sinew_status sinew_carrier_redirect(sinew_carrier *self, const char *text, sinew_error *error);

/* Likewise to the first address, or to the last redirect if there has been one. */
void sinew_carrier_turn(sinew_carrier *self, bool to_redirect);

/* Writes what it can, and returns how many of the bytes it has taken. With size 0 it only goes on
 * with its own. */
size_t sinew_carrier_write(sinew_carrier *self, const uint8_t *messages, size_t size);

/* Adds to the input what has come. moved counts the socket's bytes. */
sinew_status sinew_carrier_read(sinew_carrier *self, sinew_bytes *input, size_t *moved,
                                sinew_error *error);

/* The SINEW_POLL_ bits to wait for. */
unsigned sinew_carrier_events(const sinew_carrier *self, bool has_messages);

#endif
