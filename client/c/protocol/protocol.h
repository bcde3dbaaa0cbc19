/* The client's side of the protocol: requests to bytes, and bytes to replies. It has no socket and
 * no clock. */
#ifndef SINEW_CLIENT_PROTOCOL_H
#define SINEW_CLIENT_PROTOCOL_H

#include "link/bytes.h"
#include "link/url.h"
#include "protocol/clock_sync.h"
#include "protocol/pose_streams.h"
#include "wire/envelope.h"
#include "wire/parts.h"

/* A reply and the memory that it lives in. */
typedef struct sinew_answer {
    sinew_reply reply;
    sinew_arena arena;
    struct sinew_answer *next;
} sinew_answer;

typedef struct sinew_protocol {
    sinew_allocator allocator;
    size_t max_queued;

    sinew_bytes hello;          /* The first, until the welcome. */
    sinew_bytes control_output; /* A hello or a sync, which go first. */
    sinew_bytes requests;       /* All that have no reply yet, since they may have to go again. */
    size_t written;             /* Of those bytes. They are held back until the welcome. */
    size_t held; /* Of those at their end, which datagrams are to bring in the stream's place. */
    sinew_bytes expectations; /* A sinew_expectation for each request that has no reply yet. */
    uint64_t sequence;        /* The newest request's. */
    sinew_arena scratch;      /* For one request at a time. */

    sinew_bytes input;
    sinew_bytes slices;    /* Those that have come of the next message. */
    sinew_answer *partial; /* The reply whose parts are coming, or memory for the next. */
    sinew_parts parts;
    uint64_t parts_sequence;
    sinew_answer *spare;
    uint64_t heard;        /* Counted messages. */
    size_t unacknowledged; /* Their bytes, since a request last told of them. */
    sinew_definitions definitions;
    sinew_pose_streams pose_streams;
    bool is_recovering; /* It has resumed after a bad pose, and has had no good one since. */
    sinew_clock_sync sync;

    struct ssl_ctx_st *datagram_context; /* NULL unless it asks for datagrams. */
    struct sinew_protocol_datagrams
        *datagrams; /* Once this connection's welcome has offered them. */
    void (*transmit)(void *context, const uint8_t *datagram, size_t size); /* Its owner sets it. */
    void *transmit_context;

    bool waits, may_resume;
    uint8_t key[SINEW_LONGEST_RESUME_KEY];
    size_t key_size;
    sinew_bytes
        token; /* The last renewal's, with its zero, since the server may not have had it. */
    bool was_told_to_retry;        /* Some go_away has said to try again. */
    bool must_retry;               /* This connection's has, */
    char redirect[SINEW_URL_SIZE]; /* and there, unless this is empty. */
    char node[SINEW_URL_SIZE];     /* Where the last welcome said that its server is; or empty. */
    bool welcomed;                 /* Ever. */
    bool is_in_room;               /* On this connection. */
    sinew_welcome welcome;         /* Until then, the limits that servers have by default. */
    char server_version[SINEW_MAX_NAME + 1], room[SINEW_MAX_NAME + 1];
} sinew_protocol;

/* Close it even after a failure. */
sinew_status sinew_protocol_open(sinew_protocol *self, const sinew_client_def *def,
                                 sinew_error *error);
void sinew_protocol_close(sinew_protocol *self);

/* The bytes of requests that wait for the stream. */
static inline size_t sinew_protocol_unwritten(const sinew_protocol *self)
{
    return sinew_bytes_size(&self->requests) - self->written - self->held;
}

/* Whether the queue is too long for size more bytes. */
bool sinew_protocol_is_full(const sinew_protocol *self, size_t size);

/* Queues a request as number self->sequence, or changes nothing. size gets its bytes. */
sinew_status sinew_protocol_queue_request(sinew_protocol *self, const sinew_request *request,
                                          size_t *size, sinew_error *error);

/* Queues a sync if one is due; and when that next is, which may be never. */
void sinew_protocol_ping(sinew_protocol *self, double now);
double sinew_protocol_ping_time(const sinew_protocol *self);

void sinew_protocol_say_goodbye(sinew_protocol *self);

/* Starts afresh for a new connection, on which it will go on from where the last one left off.
 * False if it cannot. */
bool sinew_protocol_resume(sinew_protocol *self);

typedef struct sinew_byte_span {
    const uint8_t *data;
    size_t size;
} sinew_byte_span;

/* What may be written now, and how much of it was. There may be more behind it. */
sinew_byte_span sinew_protocol_output(const sinew_protocol *self);
void sinew_protocol_wrote(sinew_protocol *self, size_t size);

/* Works through the input, which came at now, as far as the next whole reply or news, or gives
 * NULL. A failure is final, unless it is a go_away to retry, or a bad pose that resuming may mend;
 * error must be given to hold it. */
sinew_status sinew_protocol_next(sinew_protocol *self, double now, sinew_answer **answer,
                                 sinew_error *error);

/* Takes a message of poses that came in a datagram, with its length prefix. Gives NULL if it is
 * bad, or has nothing that is still of use. */
void sinew_protocol_take_poses(sinew_protocol *self, const uint8_t *data, size_t size,
                               sinew_answer **answer);

static inline bool sinew_protocol_may_recover(const sinew_protocol *self)
{
    return self->must_retry ||
           (self->pose_streams.is_lost && self->may_resume && !self->is_recovering);
}

/* Takes back an answer that has been used. It may be NULL. */
void sinew_protocol_release(sinew_protocol *self, sinew_answer *answer);

/* A part of closing. */
void sinew_protocol_free_answers(sinew_protocol *self);

#endif
