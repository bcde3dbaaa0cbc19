/* Binary messages over an open WebSocket, between queues of bytes. */
#ifndef SINEW_LINK_WEBSOCKET_H
#define SINEW_LINK_WEBSOCKET_H

#include "link/framing.h"

typedef struct sinew_websocket sinew_websocket;

/* NULL if out of memory. */
sinew_websocket *sinew_websocket_create(sinew_allocator allocator, bool is_client);
void sinew_websocket_destroy(sinew_websocket *self);

/* Works through the input as far as the next whole message, which it gives until that is consumed.
 * Pings are answered in the output, unless that is NULL. The peer's close is SINEW_CLOSED. */
sinew_status sinew_websocket_peek(sinew_websocket *self, sinew_bytes *input, size_t limit,
                                  sinew_bytes *output, sinew_framed *message, sinew_error *error);
void sinew_websocket_consume(sinew_websocket *self);

/* Whether the last peek used up all that it has taken from the input, and found no message. */
bool sinew_websocket_is_starved(const sinew_websocket *self);

void sinew_websocket_trim(sinew_websocket *self);

/* Whether a ping or a pong has come since the last call. */
bool sinew_websocket_take_pulse(sinew_websocket *self);

/* Each is false if out of memory. */
bool sinew_websocket_send(sinew_websocket *self, const uint8_t *data, size_t size,
                          sinew_bytes *output);
bool sinew_websocket_ping(sinew_websocket *self, sinew_bytes *output);

/* Has its close say that this end is going away, unless that is for a fault. */
void sinew_websocket_note_stopping(sinew_websocket *self);

/* reason may be NULL. */
bool sinew_websocket_close(sinew_websocket *self, const sinew_error *reason, sinew_bytes *output);

#endif
