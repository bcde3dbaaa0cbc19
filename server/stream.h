/* A libuv stream of either kind. */
#ifndef SINEW_SERVER_STREAM_H
#define SINEW_SERVER_STREAM_H

#include <uv.h>

typedef union sinew_stream {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
} sinew_stream;

/* type is UV_TCP or UV_NAMED_PIPE. This makes no socket yet, so it cannot fail. */
static inline void sinew_stream_init(sinew_stream *stream, uv_loop_t *loop, uv_handle_type type,
                                     void *owner)
{
    if (type == UV_TCP) {
        uv_tcp_init(loop, &stream->tcp);
    } else {
        uv_pipe_init(loop, &stream->pipe, 0);
    }
    stream->handle.data = owner;
}

static inline uint16_t sinew_port_of(const struct sockaddr *address)
{
    return ntohs(address->sa_family == AF_INET6 ? ((const struct sockaddr_in6 *)address)->sin6_port
                                                : ((const struct sockaddr_in *)address)->sin_port);
}

#endif
