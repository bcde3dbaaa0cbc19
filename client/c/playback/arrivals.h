/* How one character's poses have been coming, and so how far behind them it has to be drawn. */
#ifndef SINEW_CLIENT_ARRIVALS_H
#define SINEW_CLIENT_ARRIVALS_H

#include <stddef.h>

enum { SINEW_ARRIVALS = 32 };

/* A lag is a time on the game's clock less one on the room's. */
typedef struct sinew_arrivals {
    double lags[SINEW_ARRIVALS];  /* A ring: each pose's arrival less its time, */
    double needs[SINEW_ARRIVALS]; /* and less that of the pose before it. */
    size_t count;                 /* Ever. */
    double quickest;              /* The least of the lags. */
    double delay;                 /* What it needs beyond that. */
} sinew_arrivals;

/* The newest pose was at previous (-INFINITY for none), and is now at time. */
void sinew_arrivals_note(sinew_arrivals *arrivals, double previous, double time, double arrival);

#endif
