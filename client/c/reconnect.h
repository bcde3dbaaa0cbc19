/* Joins an exchange to a carrier, follows redirects, and connects again when the connection is
 * lost. */
#ifndef SINEW_CLIENT_TETHER_H
#define SINEW_CLIENT_TETHER_H

#include "carrier.h"
#include "exchange.h"

typedef struct sinew_tether {
    char url[SINEW_URL_SIZE];
    sinew_carrier carrier;
    sinew_exchange exchange;
    double read_at;
    double stuck_at; /* Since when the socket has taken none of the output that waits; or 0. */

    sinew_error loss;    /* From losing a connection until the next welcome: how. */
    sinew_error setback; /* And why the last attempt failed. */
    double give_up_at, retry_at, pause;
    double patience; /* With an attempt's silence. */
    double timeout;  /* For all attempts, before the first welcome. */

    sinew_error end; /* Why it has ended for good, if it has. */
} sinew_tether;

/* A failure is in end. Close it either way. */
void sinew_tether_open(sinew_tether *self, const sinew_client_def *def, const sinew_url *url,
                       bool may_block);
void sinew_tether_close(sinew_tether *self);

static inline bool sinew_tether_has_ended(const sinew_tether *self)
{
    return self->end.status != SINEW_OK;
}

/* Without blocking: connects or reconnects, pings, and writes what the socket takes. */
void sinew_tether_write(sinew_tether *self);

/* Likewise adds to the input, and returns how many bytes. It must hold no whole message. */
size_t sinew_tether_read(sinew_tether *self);

/* The next whole reply or news of the input, or NULL. */
sinew_answer *sinew_tether_next(sinew_tether *self);

/* What to wait for before trying those again: SINEW_POLL_ bits, and at most so many seconds. */
unsigned sinew_tether_events(const sinew_tether *self);
double sinew_tether_patience(const sinew_tether *self);

#endif
