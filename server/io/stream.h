/* A client's socket and its link, on one thread's loop. libuv only says when the socket is ready:
 * with no request ever in flight, a stream can move to another thread at any moment. */
#ifndef SINEW_SERVER_STREAM_H
#define SINEW_SERVER_STREAM_H

#include "link/link.h"
#include "room/counters.h"

#include <uv.h>

#include <sys/uio.h>

enum { SINEW_PEER_SIZE = 64, SINEW_MOST_PIECES = 1024 };

/* What moves between threads. */
typedef struct sinew_endpoint {
    int socket;
    sinew_link link; /* The socket's end, or its failure, shows as the link's. */
    char peer[SINEW_PEER_SIZE];
    uint64_t address; /* The same for peers that count as one; 0 for a Unix socket. */
    void (*on_freed)(void *context, uint64_t address); /* May be NULL. Called on any thread. */
    void *context;
} sinew_endpoint;

typedef struct sinew_stream sinew_stream;

typedef struct sinew_stream_calls {
    void (*on_event)(sinew_stream *stream); /* Something has come, or can be written. */
    void (*on_closed)(sinew_stream *stream);
} sinew_stream_calls;

struct sinew_stream {
    sinew_endpoint endpoint;
    uv_poll_t poll;
    const sinew_stream_calls *calls;
    sinew_counters *counters;
    int events; /* Those that are polled for. */
    bool wants_input;

    bool is_blocked;   /* The socket has no room. */
    double blocked_at; /* When it last ran out. */
    bool cannot_write; /* Output is dropped. We read on, since a goodbye may be there. */
    bool cannot_read;
    bool ignores_input; /* Its owner may set this. */
    bool is_finishing, is_shut;
    size_t discarded;
};

/* The endpoint must be set. If this fails it has been freed, and nothing will be called. */
bool sinew_stream_open(sinew_stream *self, uv_loop_t *loop, const sinew_stream_calls *calls,
                       sinew_counters *counters);

/* Harmless if it is closing already. */
void sinew_stream_close(sinew_stream *self);

/* Closes it, but hands its endpoint over whole. */
sinew_endpoint sinew_stream_detach(sinew_stream *self);

static inline bool sinew_stream_is_closing(const sinew_stream *stream)
{
    return uv_is_closing((const uv_handle_t *)&stream->poll);
}

/* Bytes that the socket has yet to take. */
static inline size_t sinew_stream_backlog(const sinew_stream *stream)
{
    return sinew_bytes_size(&stream->endpoint.link.output) +
           sinew_bytes_size(&stream->endpoint.link.draft);
}

/* Writes what it can of those. True if none are left. */
bool sinew_stream_flush(sinew_stream *self);

/* Takes pieces that each hold whole messages with their prefixes. What the socket does not take at
 * once is copied. */
void sinew_stream_send(sinew_stream *self, const struct iovec *pieces, size_t count);

/* Has a WebSocket's last message say that the server is stopping. */
static inline void sinew_stream_note_stopping(sinew_stream *stream)
{
    if (stream->endpoint.link.websocket) {
        sinew_websocket_note_stopping(stream->endpoint.link.websocket);
    }
}

/* Adds the link's last message, and ignores input from here on. reason may be NULL. */
void sinew_stream_finish(sinew_stream *self, const sinew_error *reason);

/* Call it last after every event. It closes a stream that has finished. */
void sinew_stream_wait(sinew_stream *self, bool wants_input);

#endif
