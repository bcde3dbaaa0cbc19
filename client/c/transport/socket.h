/* Non-blocking sockets and a clock: all that differs between POSIX and Windows. */
#ifndef SINEW_CLIENT_SOCKET_H
#define SINEW_CLIENT_SOCKET_H

#include "link/url.h"

enum { SINEW_MAX_ADDRESSES = 8 };

/* A struct sockaddr of any kind. */
typedef struct sinew_address {
    uint64_t storage[16];
    size_t size;
} sinew_address;

/* A connection to the first of a host's addresses that takes it. Failures leave the bare cause in
 * their error, such as "connection refused". */
typedef struct sinew_socket {
    intptr_t handle; /* -1 for none. */
    bool connected;
    bool holds_system; /* Winsock counts its users. */
    sinew_address addresses[SINEW_MAX_ADDRESSES];
    size_t address_count, next_address;
    int first_failure; /* The system's code. */
#ifdef __wasi__
    char url[SINEW_URL_SIZE]; /* The host finds the addresses. */
#endif
} sinew_socket;

/* Finds the addresses. It blocks only if may_look_up lets it look up a name. Close it either way.
 */
sinew_status sinew_socket_resolve(sinew_socket *self, const sinew_url *url, bool may_look_up,
                                  sinew_error *error);

/* Closing twice is harmless. */
void sinew_socket_close(sinew_socket *self);

/* Starts to connect; and ends the connection, but keeps the addresses. */
sinew_status sinew_socket_connect(sinew_socket *self, sinew_error *error);
void sinew_socket_disconnect(sinew_socket *self);

/* Sets connected once it is, and moves on to the next address if this one has failed. */
sinew_status sinew_socket_keep_connecting(sinew_socket *self, sinew_error *error);

/* Each moves what it can without blocking, which may be nothing. The stream's end is
 * SINEW_CLOSED. */
sinew_status sinew_socket_read(sinew_socket *self, uint8_t *data, size_t size, size_t *moved,
                               sinew_error *error);
sinew_status sinew_socket_write(sinew_socket *self, const uint8_t *data, size_t size, size_t *moved,
                                sinew_error *error);

/* Opens a UDP socket for sending to that URL; for one without a host, to the server of the stream,
 * which is connected. It blocks as sinew_socket_resolve() does. Close it either way. */
bool sinew_socket_open_datagrams(sinew_socket *self, const sinew_url *url,
                                 const sinew_socket *stream, bool may_look_up);

/* One that cannot be sent is lost. Receiving gives its size, or 0 if none has come. */
void sinew_socket_send_datagram(const sinew_socket *self, const uint8_t *data, size_t size);
size_t sinew_socket_receive_datagram(const sinew_socket *self, uint8_t *data, size_t size);

/* Waits up to seconds for any of the SINEW_POLL_ events or a failure, or for a datagram on the
 * second socket, and says whether one came. That may be NULL, or closed. A signal may end it early.
 * Without a connection it only sleeps. */
bool sinew_socket_wait(const sinew_socket *self, unsigned events, const sinew_socket *datagrams,
                       double seconds);

/* Seconds on a clock that never runs back. */
double sinew_seconds(void);

#endif
