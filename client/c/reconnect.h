/* Runs the protocol over a transport, follows redirects, and connects again when the connection is
 * lost. */
#ifndef SINEW_CLIENT_RECONNECT_H
#define SINEW_CLIENT_RECONNECT_H

#include "protocol/protocol.h"
#include "transport/transport.h"

typedef struct sinew_reconnector {
    char url[SINEW_URL_SIZE];
    sinew_transport transport;
    sinew_protocol protocol;
    double read_at;
    double stuck_at; /* Since when the socket has taken none of the output that waits; or 0. */

    sinew_error loss;         /* From losing a connection until the next welcome: how. */
    sinew_error last_failure; /* And why the last attempt failed. */
    double give_up_at, retry_at, pause;
    double silence_limit; /* With an attempt's silence. */
    double timeout;       /* For all attempts, before the first welcome. */

    sinew_error end; /* Why it has ended for good, if it has. */
} sinew_reconnector;

/* A failure is in end. Close it either way. */
void sinew_reconnector_open(sinew_reconnector *self, const sinew_client_def *def,
                            const sinew_url *url, bool may_block);
void sinew_reconnector_close(sinew_reconnector *self);

static inline bool sinew_reconnector_has_ended(const sinew_reconnector *self)
{
    return self->end.status != SINEW_OK;
}

/* Without blocking: connects or reconnects, pings, and writes what the socket takes. */
void sinew_reconnector_write(sinew_reconnector *self);

/* Likewise adds to the input, and returns how many bytes. It must hold no whole message. */
size_t sinew_reconnector_read(sinew_reconnector *self);

/* The next whole reply or news of the input, or NULL. */
sinew_answer *sinew_reconnector_next(sinew_reconnector *self);

/* What to wait for before trying those again: SINEW_POLL_ bits, and at most so many seconds. */
unsigned sinew_reconnector_events(const sinew_reconnector *self);
double sinew_reconnector_wait_limit(const sinew_reconnector *self);

#endif
