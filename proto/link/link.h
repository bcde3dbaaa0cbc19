/* All that lies between a socket's bytes and whole messages: TLS or not, then WebSocket or length
 * prefixes. It has no socket and no clock. */
#ifndef SINEW_LINK_LINK_H
#define SINEW_LINK_LINK_H

#include "link/tls.h"
#include "link/upgrade.h"
#include "link/websocket.h"

/* It may be moved. */
typedef struct sinew_link {
    sinew_tls *tls;
    sinew_websocket *websocket;
    sinew_http *response; /* While a client waits for its WebSocket. */
    char proof[SINEW_UPGRADE_PROOF_SIZE];

    sinew_bytes sealed; /* With TLS, what the socket has given. */
    sinew_bytes input;
    sinew_bytes draft;  /* With TLS, what has yet to be sealed. */
    sinew_bytes output; /* For the socket to take. */

    sinew_error end; /* Why nothing will come after the input, if that is so. */
    bool is_mute;    /* No more messages can be sent. */
    bool is_client;
} sinew_link;

/* A bare one. Free it whatever follows. */
sinew_link sinew_link_begin(sinew_allocator allocator);
void sinew_link_free(sinew_link *link);

/* Frees the queues that are empty and that a burst has made large. */
void sinew_link_trim(sinew_link *link);

/* For a client. Checks that this build has all that the URL needs, and gives a context for it,
 * which is NULL without TLS. authority_file is as for sinew_tls_context_trust(). */
sinew_status sinew_link_prepare(const sinew_url *url, const char *authority_file,
                                sinew_tls_context **context, sinew_error *error);
void sinew_link_forget(sinew_tls_context *context);

/* Each adds layers to a bare link, and is false if out of memory. context is NULL without TLS. */
bool sinew_link_connect(sinew_link *link, const sinew_url *url, sinew_tls_context *context);
bool sinew_link_accept(sinew_link *link, sinew_tls_context *context);

/* Grants a request that has been checked. */
bool sinew_link_upgrade(sinew_link *link, const sinew_http_head *request);

/* Then messages with their prefixes are the socket's bytes, and may pass the link by. */
static inline bool sinew_link_is_bare(const sinew_link *link)
{
    return !link->tls && !link->websocket;
}

/* ---- In ---- */

/* Where the next read from the socket goes, or NULL; and how much it brought. */
uint8_t *sinew_link_room(sinew_link *link, size_t *size);
void sinew_link_receive(sinew_link *link, size_t size);

/* False if a peek would surely find nothing. */
bool sinew_link_has_input(const sinew_link *link);

/* As sinew_framing_peek(). The peer's farewell is SINEW_CLOSED. */
sinew_status sinew_link_peek(sinew_link *link, size_t limit, sinew_framed *message,
                             sinew_error *error);
void sinew_link_consume(sinew_link *link, sinew_framed message);

/* ---- Out. Each is false if out of memory, and the link is then of no more use. ---- */

/* Where text goes that is no message. */
static inline sinew_bytes *sinew_link_draft(sinew_link *link)
{
    return link->tls ? &link->draft : &link->output;
}

/* Takes whole messages, each with its prefix. A client must wait until response is NULL. */
bool sinew_link_send(sinew_link *link, const uint8_t *messages, size_t size);

/* Brings the output up to date. */
bool sinew_link_flush(sinew_link *link);

/* Ends the output with each layer's farewell. reason may be NULL. */
bool sinew_link_finish(sinew_link *link, const sinew_error *reason);

#endif
