/* The server's UDP ports, and which of them a client is told to use. */
#ifndef SINEW_SERVER_UDP_PORTS_H
#define SINEW_SERVER_UDP_PORTS_H

#include "io/udp_socket.h"
#include "process/config.h"

enum { SINEW_MOST_UDP_PORTS = 16 };

/* It is filled before any client is let in, and then only read. */
typedef struct sinew_udp_ports {
    size_t threads;
    sinew_tls_context *context;
    size_t count;
    struct sinew_udp_port {
        sinew_ip_address address;
        int sockets[SINEW_MAX_THREADS];
    } items[SINEW_MOST_UDP_PORTS];
} sinew_udp_ports;

/* A port of 0 becomes the one chosen. Returns 0, or errno. */
int sinew_udp_ports_add(sinew_udp_ports *self, sinew_ip_address *address);

/* Once no worker polls them. */
void sinew_udp_ports_close(sinew_udp_ports *self);

/* Where the client of that stream socket is to send; false if it could reach none. An empty host
 * stands for the address that the client has connected to. node is the URL that a cluster's node
 * gives that client for itself, or empty. */
bool sinew_udp_ports_choose(const sinew_udp_ports *self, const sinew_config *config, int stream,
                            const char *node, sinew_url *url);

#endif
