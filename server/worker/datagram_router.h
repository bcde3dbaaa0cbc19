/* A worker's side of the UDP ports: it hands each datagram to the connection whose id it bears, and
 * gathers those that go out. */
#ifndef SINEW_SERVER_DATAGRAM_ROUTER_H
#define SINEW_SERVER_DATAGRAM_ROUTER_H

#include "process/udp_ports.h"
#include "support/id_map.h"

#include <uv.h>

/* Part of a connection. All zero is one that has no id. */
typedef struct sinew_datagram_receiver {
    /* False if the datagram has changed nothing. It leaves any real work for later. */
    bool (*receive)(struct sinew_datagram_receiver *receiver, const uint8_t *data, size_t size,
                    const sinew_route *from);
    uint32_t number;
} sinew_datagram_receiver;

/* All zero is one without ports. */
typedef struct sinew_datagram_router {
    size_t thread;
    sinew_counters *counters;
    sinew_id_map receivers;
    struct sinew_udp_poll {
        uv_poll_t poll; /* Its data is the router. */
        int socket;
    } polls[SINEW_MOST_UDP_PORTS];
    size_t poll_count;
    double kept_up_at;
    sinew_udp_batch incoming, outgoing;
} sinew_datagram_router;

/* Starts to read that thread's sockets. Closing the loop stops it. */
void sinew_router_open(sinew_datagram_router *self, uv_loop_t *loop, const sinew_udp_ports *ports,
                       size_t thread, sinew_counters *counters);

/* Every receiver must have been removed. */
void sinew_router_close(sinew_datagram_router *self);

/* Makes a receiver's id and key. False if it cannot. */
bool sinew_router_add(sinew_datagram_router *self, sinew_datagram_receiver *receiver,
                      sinew_datagram_keys *keys);
void sinew_router_remove(sinew_datagram_router *self, const sinew_datagram_receiver *receiver);

/* Reads and writes the sockets, unless it has just done so. In a long turn of the loop, datagrams
 * that waited for its end would make every client's link seem full, or dead. */
void sinew_router_keep_up(sinew_datagram_router *self);

/* It goes with the next flush, at the latest. */
void sinew_router_transmit(sinew_datagram_router *self, const sinew_route *to, const uint8_t *data,
                           size_t size);
void sinew_router_flush(sinew_datagram_router *self);

#endif
