/* The client's side of the protocol: requests to bytes, and bytes to replies. It has no socket and
 * no clock. */
#ifndef SINEW_CLIENT_EXCHANGE_H
#define SINEW_CLIENT_EXCHANGE_H

#include "follower.h"
#include "link/bytes.h"
#include "link/url.h"
#include "sync.h"
#include "wire/envelope.h"
#include "wire/parts.h"

/* A reply and the memory that it lives in. */
typedef struct sinew_answer {
    sinew_reply reply;
    sinew_arena arena;
    struct sinew_answer *next;
} sinew_answer;

typedef struct sinew_exchange {
    sinew_allocator allocator;
    size_t max_queued;

    sinew_bytes hello;        /* The first, until the welcome. */
    sinew_bytes remarks;      /* A hello or a sync, which go first. */
    sinew_bytes requests;     /* All that have no reply yet, since they may have to go again. */
    size_t written;           /* Of those bytes. They are held back until the welcome. */
    sinew_bytes expectations; /* A sinew_expectation for each request that has no reply yet. */
    uint64_t sequence;        /* The newest request's. */
    sinew_arena scratch;      /* For one request at a time. */

    sinew_bytes input;
    sinew_answer *growing; /* The reply whose parts are coming, or memory for the next. */
    sinew_parts parts;
    uint64_t parts_sequence;
    sinew_answer *spare;
    uint64_t heard;        /* Counted messages. */
    size_t unacknowledged; /* Their bytes, since a request last told of them. */
    sinew_definitions definitions;
    sinew_follower follower;
    bool is_recovering; /* It has resumed after a bad pose, and has had no good one since. */
    sinew_sync sync;

    bool waits, may_resume;
    uint8_t key[SINEW_LONGEST_RESUME_KEY];
    size_t key_size;
    bool was_referred;             /* Some go_away has said to try again. */
    bool is_referred;              /* This connection's has, */
    char redirect[SINEW_URL_SIZE]; /* and there, unless this is empty. */
    bool welcomed;                 /* Ever. */
    bool is_in_room;               /* On this connection. */
    sinew_welcome welcome;         /* Until then, the limits that servers have by default. */
    char server_version[SINEW_MAX_NAME + 1], room[SINEW_MAX_NAME + 1];
} sinew_exchange;

/* Close it even after a failure. */
sinew_status sinew_exchange_open(sinew_exchange *self, const sinew_client_def *def,
                                 sinew_error *error);
void sinew_exchange_close(sinew_exchange *self);

/* Whether the queue is too long for size more bytes. */
bool sinew_exchange_is_full(const sinew_exchange *self, size_t size);

/* Queues a request as number self->sequence, or changes nothing. size gets its bytes. */
sinew_status sinew_exchange_ask(sinew_exchange *self, const sinew_request *request, size_t *size,
                                sinew_error *error);

/* Queues a sync if one is due; and when that next is, which may be never. */
void sinew_exchange_ping(sinew_exchange *self, double now);
double sinew_exchange_ping_time(const sinew_exchange *self);

void sinew_exchange_say_goodbye(sinew_exchange *self);

/* Starts afresh for a new connection, on which it will go on from where the last one left off.
 * False if it cannot. */
bool sinew_exchange_resume(sinew_exchange *self);

typedef struct sinew_span {
    const uint8_t *data;
    size_t size;
} sinew_span;

/* What may be written now, and how much of it was. There may be more behind it. */
sinew_span sinew_exchange_output(const sinew_exchange *self);
void sinew_exchange_wrote(sinew_exchange *self, size_t size);

/* Works through the input, which came at now, as far as the next whole reply or news, or gives
 * NULL. A failure is final, unless it is a referral or a bad pose that resuming may mend; error
 * must be given to hold it. */
sinew_status sinew_exchange_next(sinew_exchange *self, double now, sinew_answer **answer,
                                 sinew_error *error);

static inline bool sinew_exchange_may_recover(const sinew_exchange *self)
{
    return self->is_referred ||
           (self->follower.is_lost && self->may_resume && !self->is_recovering);
}

/* Takes back an answer that has been used. It may be NULL. */
void sinew_exchange_release(sinew_exchange *self, sinew_answer *answer);

/* A part of closing. */
void sinew_exchange_free_answers(sinew_exchange *self);

#endif
