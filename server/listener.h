/* The sockets that clients connect to. */
#ifndef SINEW_SERVER_LISTENER_H
#define SINEW_SERVER_LISTENER_H

#include "connection.h"
#include "link/url.h"

typedef struct sinew_listeners {
    uv_loop_t *loop;
    sinew_connections *connections; /* Where the clients go. */
    struct sinew_listener *first;
} sinew_listeners;

/* Listens on a Unix socket, or on every address of a host. A port of 0 becomes the one chosen. */
sinew_status sinew_listeners_add(sinew_listeners *listeners, sinew_url *url, sinew_error *error);

/* Takes the clients that had to wait for memory. */
void sinew_listeners_retry(sinew_listeners *listeners);

/* Also removes the files of Unix sockets. The loop must run again to free them. */
void sinew_listeners_close(sinew_listeners *listeners);

#endif
