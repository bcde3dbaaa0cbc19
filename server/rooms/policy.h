/* What a server holds its clients to. Each is announced in the welcome. */
#ifndef SINEW_SERVER_POLICY_H
#define SINEW_SERVER_POLICY_H

#include "wire/envelope.h"

typedef struct sinew_limits {
    size_t hello_bytes;
    double hello_seconds;
    size_t message_bytes;
    size_t batch_bytes;  /* All the parts of one step, or of one reply. */
    size_t queued_bytes; /* Unread replies at which reading pauses. */
    size_t characters;   /* In one room. */
    size_t room_bytes;
    double grace_seconds; /* For a member that has lost its connection. */
    size_t resend_bytes;  /* Of a member's latest messages, kept to be sent again. */
    size_t news_bytes;    /* Unread news at which a client is sent away. */
} sinew_limits;

static inline sinew_limits sinew_default_limits(void)
{
    return (sinew_limits){
        .hello_bytes = 16 << 10,
        .hello_seconds = 5,
        .message_bytes = SINEW_DEFAULT_MESSAGE_BYTES,
        .batch_bytes = SINEW_DEFAULT_BATCH_BYTES,
        .queued_bytes = SINEW_DEFAULT_QUEUED_BYTES,
        .characters = 10000,
        .room_bytes = 1 << 30,
        .grace_seconds = 10,
        .resend_bytes = 4 << 20,
        .news_bytes = 32 << 20,
    };
}

#endif
