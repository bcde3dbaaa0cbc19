/* socket.h in WebAssembly, over the WebSockets that client/web/src/wasm/sockets.ts lends. Those
 * carry whole messages, so length prefixes are taken off here and put on there. */
#include "link/framing.h"
#include "transport/socket.h"

#ifdef __wasi__

#include <string.h>

#define HOST(name) __attribute__((import_module("host"), import_name(#name)))

/* connect and read give -1 once the socket has ended. */
HOST(socketOpen) int host_open(const char *url);
HOST(socketConnect) int host_connect(intptr_t handle);
HOST(socketRead) int host_read(intptr_t handle, uint8_t *data, size_t size);
HOST(socketSend) void host_send(intptr_t handle, const uint8_t *message, size_t size);
HOST(socketClose) void host_close(intptr_t handle);
HOST(seconds) double host_seconds(void);

sinew_status sinew_socket_resolve(sinew_socket *self, const sinew_url *url, bool may_look_up,
                                  sinew_error *error)
{
    (void)may_look_up;
    *self = (sinew_socket){-1};
    if (url->scheme != SINEW_SCHEME_WS && url->scheme != SINEW_SCHEME_WSS) {
        return sinew_fail(error, SINEW_UNSUPPORTED, NULL, "it must begin with ws:// or wss://");
    }
    sinew_url_format(url, self->url);
    self->address_count = 1;
    return SINEW_OK;
}

void sinew_socket_disconnect(sinew_socket *self)
{
    if (self->handle != -1) {
        host_close(self->handle);
    }
    self->handle = -1;
    self->connected = false;
}

void sinew_socket_close(sinew_socket *self)
{
    sinew_socket_disconnect(self);
}

sinew_status sinew_socket_connect(sinew_socket *self, sinew_error *error)
{
    (void)error;
    self->handle = host_open(self->url);
    return SINEW_OK;
}

sinew_status sinew_socket_keep_connecting(sinew_socket *self, sinew_error *error)
{
    int state = self->connected ? 1 : host_connect(self->handle);
    self->connected = state > 0;
    return state < 0 ? sinew_fail(error, SINEW_IO, NULL, "the WebSocket did not open") : SINEW_OK;
}

sinew_status sinew_socket_read(sinew_socket *self, uint8_t *data, size_t size, size_t *moved,
                               sinew_error *error)
{
    int count = host_read(self->handle, data, size);
    *moved = count > 0 ? (size_t)count : 0;
    return count < 0 ? sinew_fail(error, SINEW_CLOSED, NULL, "the WebSocket closed") : SINEW_OK;
}

/* It takes all that it is given, and so is always given whole messages. */
sinew_status sinew_socket_write(sinew_socket *self, const uint8_t *data, size_t size, size_t *moved,
                                sinew_error *error)
{
    (void)error;
    uint64_t length;
    for (*moved = 0; *moved < size; *moved += (size_t)length) {
        *moved += sinew_varint_read(data + *moved, size - *moved, &length);
        host_send(self->handle, data + *moved, (size_t)length);
    }
    return SINEW_OK;
}

double sinew_seconds(void)
{
    return host_seconds();
}

/* A page has no UDP, and cannot wait. */
#pragma clang diagnostic ignored "-Wunused-parameter"

bool sinew_socket_open_datagrams(sinew_socket *self, const sinew_url *url,
                                 const sinew_socket *stream, bool may_look_up)
{
    return false;
}

void sinew_socket_send_datagram(const sinew_socket *self, const uint8_t *data, size_t size)
{
}

size_t sinew_socket_receive_datagram(const sinew_socket *self, uint8_t *data, size_t size)
{
    return 0;
}

bool sinew_socket_wait(const sinew_socket *self, unsigned events, const sinew_socket *datagrams,
                       double seconds)
{
    return false;
}

#endif
