/* One direction of a network, on a clock that the test moves. The same seed gives the same run. */
#ifndef SINEW_TESTS_PROTO_SIMULATED_PATH_H
#define SINEW_TESTS_PROTO_SIMULATED_PATH_H

#include "link/datagrams.h"

typedef struct simulated_datagram {
    double arrives_at;
    sinew_route route;
    size_t size;
    uint8_t data[SINEW_LARGEST_DATAGRAM];
} simulated_datagram;

/* All zero is a perfect one. A test may change its ways at any time. */
typedef struct simulated_path {
    double delay, jitter;  /* Seconds. Jitter reorders. */
    double loss, doubling; /* Shares of datagrams. */
    double rate, queue;    /* A bottleneck's bytes a second, and the seconds that it holds. */
    size_t largest;        /* It drops larger ones without a word. */
    uint64_t seed;

    double busy_until;
    size_t count, capacity;
    simulated_datagram *in_flight;
    size_t datagrams, bytes; /* That it has been given. */
} simulated_path;

void path_free(simulated_path *self);

/* From 0 up to 1. */
double path_chance(simulated_path *self);

void path_send(simulated_path *self, const sinew_route *route, const uint8_t *data, size_t size,
               double now);

/* Takes the earliest that has arrived. False if there is none. */
bool path_receive(simulated_path *self, double now, simulated_datagram *datagram);

#endif
