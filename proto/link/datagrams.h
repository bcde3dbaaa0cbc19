/* One end of the datagrams beside a connection's stream. It seals messages, acknowledges the
 * peer's, finds out whether and how fast its own get through, and follows a client to a new
 * address. It has no socket and no clock. docs/datagrams.md gives the format.
 *
 * A message may be lost, but never comes twice, changed, or after a newer one. */
#ifndef SINEW_LINK_DATAGRAMS_H
#define SINEW_LINK_DATAGRAMS_H

#include "link/congestion.h"
#include "link/dtls.h"

enum {
    SINEW_DATAGRAM_ID_BYTES = 8,
    SINEW_LARGEST_DATAGRAM = 1200,
    SINEW_SMALLEST_DATAGRAM = 60,
    SINEW_DATAGRAM_OVERHEAD = 60, /* Of each that holds a message, or a piece of one. */
    SINEW_LARGEST_DATAGRAM_MESSAGE = 20000,

    /* The most requests, and their bytes, that a client may have sent as datagrams beyond the last
     * that the server has served. */
    SINEW_DATAGRAM_WINDOW = 128,
    SINEW_DATAGRAM_WINDOW_BYTES = 128 << 10,
};

/* What a welcome gives a client. */
typedef struct sinew_datagram_keys {
    uint8_t id[SINEW_DATAGRAM_ID_BYTES];
    uint8_t key[SINEW_DTLS_KEY_BYTES];
} sinew_datagram_keys;

/* Where a datagram came from, as a server's sockets describe that. It is only compared. */
typedef struct sinew_route {
    uint8_t bytes[56];
} sinew_route;

/* Neither may call back. */
typedef struct sinew_datagram_calls {
    void (*transmit)(void *context, const sinew_route *to, const uint8_t *data, size_t size);
    /* Once for each message that has a tag, in the order of sending. One that is said to have
     * arrived surely has; one that is given up for lost may have too. */
    void (*settle)(void *context, uint64_t tag, bool has_arrived);
    void *context;
} sinew_datagram_calls;

typedef struct sinew_datagrams sinew_datagrams;

/* ---- Life ---- */

/* NULL if out of memory, or if this build has no OpenSSL. Free it with sinew_link_forget(). */
sinew_tls_context *sinew_datagrams_prepare(void);

/* NULL if out of memory. */
sinew_datagrams *sinew_datagrams_create(sinew_allocator allocator, sinew_tls_context *context,
                                        const sinew_datagram_keys *keys, bool is_client,
                                        sinew_datagram_calls calls);
void sinew_datagrams_destroy(sinew_datagrams *self);

/* Takes a flight of the handshake from the stream, and adds to output what is to go back on it. A
 * client begins with an empty one. After a failure no datagram ever passes. */
bool sinew_datagrams_shake(sinew_datagrams *self, const uint8_t *flight, size_t size,
                           sinew_bytes *output, double now);

/* ---- Sending ---- */

/* Whether messages get through just now. While they do not, use the stream. self may be NULL. */
bool sinew_datagrams_are_usable(const sinew_datagrams *self);

/* The bytes of a message that fit one datagram. A longer one goes in pieces, and is lost if any of
 * them is. */
size_t sinew_datagrams_room(const sinew_datagrams *self);

/* What is known of the path. It is for the sender to keep to its rate. */
const sinew_congestion *sinew_datagrams_congestion(const sinew_datagrams *self);

/* They must be usable. tag is 0 if its fate is of no interest. */
void sinew_datagrams_send(sinew_datagrams *self, const uint8_t *message, size_t size, uint64_t tag,
                          double now);

/* Seconds after which a datagram's acknowledgement is overdue. */
double sinew_datagrams_timeout(const sinew_datagrams *self);

/* ---- Receiving ---- */

typedef struct sinew_datagram_message {
    const uint8_t *data; /* NULL if there is none. Good until the next receive. */
    size_t size;
} sinew_datagram_message;

/* False if it is forged, damaged, a replay or too late; nothing has then changed, and nothing is
 * sent. A client gives NULL for from. */
bool sinew_datagrams_receive(sinew_datagrams *self, const uint8_t *data, size_t size,
                             const sinew_route *from, double now, sinew_datagram_message *message);

/* Every datagram carries the low 32 bits of a count that its sender sets, and one goes soon after
 * that changes. To read the peer's, give the most that it can be. It is 0 until one has come. */
void sinew_datagrams_set_progress(sinew_datagrams *self, uint64_t count, double now);
uint64_t sinew_datagrams_peer_progress(const sinew_datagrams *self, uint64_t most);

/* When one last came; and for a client, when the server last found it at a new address. 0: never.
 */
double sinew_datagrams_heard_at(const sinew_datagrams *self);
double sinew_datagrams_moved_at(const sinew_datagrams *self);

/* ---- Time ---- */

/* Acknowledges, probes and gives up, as far as that is due; and says when it next is. Any other
 * call may bring that forward. */
void sinew_datagrams_run_timers(sinew_datagrams *self, double now);
double sinew_datagrams_due(const sinew_datagrams *self);

#endif
