/* Carries sessions over libuv's streams. */
#ifndef SINEW_SERVER_CONNECTION_H
#define SINEW_SERVER_CONNECTION_H

#include "lobby.h"

#include <uv.h>

/* The connections of one loop. Each takes itself out once it has closed. */
typedef struct sinew_connections {
    sinew_lobby *lobby;
    struct sinew_connection *first;
    struct sinew_connection *rung; /* Those whose mailboxes have something new. */
    bool dismissed;
} sinew_connections;

/* Seconds on the clock that rooms are told. */
double sinew_now(void);

/* Takes the client that waits at a listener. False if memory is short: it is still waiting. */
bool sinew_connections_accept(sinew_connections *connections, uv_stream_t *listener);

/* Writes what rooms have sent unasked. Call it before the loop waits. */
void sinew_connections_flush(sinew_connections *connections);

/* Ends those that are out of time. Call it a few times a second. */
void sinew_connections_sweep(sinew_connections *connections);

/* Tells each to go away, and gives it a second to hear that. */
void sinew_connections_dismiss(sinew_connections *connections, const sinew_error *reason);

#endif
