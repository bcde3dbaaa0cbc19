/* The sockets that clients connect to. */
#ifndef SINEW_SERVER_LISTENER_H
#define SINEW_SERVER_LISTENER_H

#include "io/stream.h"
#include "process/udp_ports.h"

typedef struct sinew_listener {
    uv_poll_t poll; /* Its data is the gateway. */
    int socket;
    struct sinew_listener *next;
    sinew_url url;
    bool is_admin;
} sinew_listener;

/* Adds to a list one for a Unix socket, or one for each address of a host; none is polled yet. A
 * UDP address is added to udp instead. A port of 0 becomes the one chosen. With is_guarded, an
 * address that is not local is SINEW_DENIED. */
sinew_status sinew_listen(uv_loop_t *loop, sinew_url *url, bool is_guarded, sinew_listener **list,
                          sinew_udp_ports *udp, sinew_error *error);

/* Sets all of the endpoint but its link. Returns 0, or errno. */
int sinew_listener_accept(const sinew_listener *self, sinew_endpoint *endpoint);

/* Also removes a Unix socket's file. The loop must run again to free it. */
void sinew_listener_close(sinew_listener *self);

#endif
