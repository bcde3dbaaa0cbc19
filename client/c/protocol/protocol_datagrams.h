/* The part of sinew_protocol that sends requests, and gets poses, as datagrams.
 *
 * A plain step is held off the stream while datagrams get through, and is repeated until the server
 * has it. The server serves requests by their sequence, so none is lost, doubled or overtaken. */
#ifndef SINEW_CLIENT_PROTOCOL_DATAGRAMS_H
#define SINEW_CLIENT_PROTOCOL_DATAGRAMS_H

#include "link/datagrams.h"
#include "protocol/protocol.h"

/* ---- For the transport ---- */

/* Where the last welcome has said to send them, or NULL if there are none on this connection. An
 * empty host stands for the address of the stream's server. */
const sinew_url *sinew_protocol_datagram_url(const sinew_protocol *protocol);

/* NULL likewise. */
const sinew_datagrams *sinew_protocol_datagram_link(const sinew_protocol *protocol);

/* Gives protocol->transmit whatever is due, and says when more will be. Call it before writing to
 * the stream, which it may give more to write. */
void sinew_protocol_send_datagrams(sinew_protocol *protocol, double now);
double sinew_protocol_datagrams_due(const sinew_protocol *protocol);

/* Its poses then come from sinew_protocol_next(). False if it has changed nothing. */
bool sinew_protocol_receive_datagram(sinew_protocol *protocol, const uint8_t *data, size_t size,
                                     double now);

/* ---- For the rest of the protocol. Without memory, the stream carries everything. ---- */

void sinew_protocol_begin_datagrams(sinew_protocol *protocol, const Sinew__V1__Welcome *welcome,
                                    double now);
void sinew_protocol_shake(sinew_protocol *protocol, ProtobufCBinaryData flight, double now);

/* Leaves to the stream all that was held. */
void sinew_protocol_end_datagrams(sinew_protocol *protocol);

/* For the newest request, which has just added size bytes to the queue. */
void sinew_protocol_route_request(sinew_protocol *protocol, const Sinew__V1__ClientMessage *message,
                                  size_t size);

/* The reply to the oldest request has come. If that went as a datagram, this counts it as written.
 */
void sinew_protocol_note_reply(sinew_protocol *protocol, uint64_t sequence, size_t size);

/* The oldest poses that wait and are of use, or NULL. */
sinew_answer *sinew_protocol_next_datagram(sinew_protocol *protocol);

#endif
