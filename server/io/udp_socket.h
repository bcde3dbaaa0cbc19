/* A UDP port that every worker reads and writes through a socket of its own. The kernel hands each
 * datagram to the socket that its first byte names, so none passes between threads. */
#ifndef SINEW_SERVER_UDP_SOCKET_H
#define SINEW_SERVER_UDP_SOCKET_H

#include "link/datagrams.h"
#include "room/counters.h"

#include <netinet/in.h>

typedef union sinew_ip_address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} sinew_ip_address;

/* Opens count sockets on one address, or none. A port of 0 becomes the one chosen. Returns 0, or
 * errno. */
int sinew_udp_bind(sinew_ip_address *address, int *sockets, size_t count);

enum { SINEW_UDP_BATCH = 64 };

/* Datagrams on their way in or out, so that one system call moves many. */
typedef struct sinew_udp_batch {
    size_t count;
    struct sinew_udp_datagram {
        sinew_route route; /* It names the socket, and the addresses of both ends. */
        size_t size;
        uint8_t data[SINEW_LARGEST_DATAGRAM + 1]; /* So that one that is too long shows. */
    } items[SINEW_UDP_BATCH];
} sinew_udp_batch;

/* Fills the batch with what has come. */
void sinew_udp_receive(int socket, sinew_udp_batch *batch, sinew_counters *counters);

/* Empties the batch. What a socket does not take is lost. */
void sinew_udp_send(sinew_udp_batch *batch, sinew_counters *counters);

#endif
