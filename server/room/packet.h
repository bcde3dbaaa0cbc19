/* A packet is a message as its bytes on a stream, in all its parts. It is encoded once, and shared
 * by everyone who is to get it. */
#ifndef SINEW_SERVER_PACKET_H
#define SINEW_SERVER_PACKET_H

#include "room/bulk.h"
#include "room/limits.h"

/* Each kind has its own rule for a client that does not read. */
typedef enum sinew_packet_kind {
    SINEW_PACKET_REPLY, /* Its requests wait. */
    SINEW_PACKET_NEWS,  /* It is sent away. */
    SINEW_PACKET_POSES, /* It misses some. */
    SINEW_PACKET_KINDS,
} sinew_packet_kind;

typedef struct sinew_packet {
    struct sinew_packet_pool *packets;
    struct sinew_packet *next_spare;
    size_t holders;
    sinew_packet_kind kind;
    uint64_t sequence;
    bool is_receipt; /* It says only that a request was applied or refused. */
    sinew_bytes bytes;

    /* One that holds a long definition is cut into slices only as it is written. Its bytes are then
     * the packed message, but for any bulk's spans, which belong at these places in them. */
    bool is_sliced;
    sinew_bulk *bulk;
    size_t splices[SINEW_BULK_SPANS];
} sinew_packet;

enum { SINEW_PACKET_SIZES = 27 };

/* Makes packets, and keeps used ones so that a steady stream allocates nothing. */
typedef struct sinew_packet_pool {
    const sinew_limits *limits;
    sinew_arena draft; /* For one message at a time. Its allocator is the packets' too. */
    sinew_packet *spares[SINEW_PACKET_SIZES]; /* By the power of two that they hold. */
    size_t spare_bytes;
} sinew_packet_pool;

/* Frees the spares, of which a burst leaves many. */
void sinew_packet_pool_trim(sinew_packet_pool *packets);

/* Every packet must have been dropped. */
void sinew_packet_pool_close(sinew_packet_pool *packets);

/* The caller holds the packet. NULL after a failure. */
sinew_packet *sinew_packet_encode(sinew_packet_pool *packets, Sinew__V1__ServerMessage *message,
                                  sinew_error *error);

/* The same for news that a codec has built in the draft, which it clears. */
sinew_packet *sinew_packet_encode_news(sinew_packet_pool *packets, const sinew_codec *codec,
                                       Sinew__V1__News *news);

/* The same for news that points into a bulk, which it copies only if that is short. */
sinew_packet *sinew_packet_encode_bulky_news(sinew_packet_pool *packets, const sinew_codec *codec,
                                             Sinew__V1__News *news, sinew_bulk *bulk);

/* The same for a reply or news that was encoded elsewhere. */
sinew_packet *sinew_packet_copy(sinew_packet_pool *packets, ProtobufCBinaryData bytes,
                                uint64_t sequence, bool is_receipt);

/* It needs no arena, because running out of memory must be told too. */
Sinew__V1__Failure sinew_failure_of(const sinew_error *error);

/* Nor does this. The message lives in the last message. */
typedef struct sinew_go_away {
    Sinew__V1__ServerMessage message;
    Sinew__V1__GoAway go_away;
    Sinew__V1__Failure failure;
} sinew_go_away;

/* Where a client that is sent away may go on. All zero: nowhere. */
typedef struct sinew_redirect {
    bool may_resume;
    const char *redirect; /* NULL: at its first address. */
} sinew_redirect;

Sinew__V1__ServerMessage *sinew_go_away_of(sinew_go_away *go_away_message,
                                           const sinew_error *reason, sinew_redirect redirect);

/* packet may be NULL. */
void sinew_packet_release(sinew_packet *packet);

/* What it counts for against a limit: a flood of tiny ones takes memory too. A bulk takes none
 * unless the packet outlasts its definition, and must not get a healthy client sent away. */
static inline size_t sinew_packet_cost(const sinew_packet *packet)
{
    enum { OVERHEAD = 128, BULK_DIVISOR = 128 };
    return sinew_bytes_size(&packet->bytes) + OVERHEAD +
           sinew_bulk_size(packet->bulk) / BULK_DIVISOR;
}

/* Packets in order, each held. All zero is an empty queue on the heap. */
typedef struct sinew_packets {
    sinew_bytes pointers;
    size_t costs[SINEW_PACKET_KINDS];
    size_t sliced; /* Bytes of the oldest that have gone in slices. */
} sinew_packets;

size_t sinew_packets_count(const sinew_packets *queue);
sinew_packet *sinew_packets_at(const sinew_packets *queue, size_t index);

/* The newest reply to that request, or NULL. */
sinew_packet *sinew_packets_find(const sinew_packets *queue, uint64_t sequence);

/* False if out of memory. */
bool sinew_packets_push(sinew_packets *queue, sinew_packet *packet);

/* The oldest, which the caller then holds; NULL if there is none. */
sinew_packet *sinew_packets_pop(sinew_packets *queue);

/* The same to write it: a sliced one stays until its last slice. NULL also if out of memory. */
sinew_packet *sinew_packets_take(sinew_packets *queue);

/* Drops all that are of another kind. */
void sinew_packets_keep(sinew_packets *queue, sinew_packet_kind kind);

void sinew_packets_free(sinew_packets *queue);

#endif
