/* A connection from its first byte until it has been answered, refused or handed to a worker. */
#ifndef SINEW_SERVER_PENDING_CONNECTION_H
#define SINEW_SERVER_PENDING_CONNECTION_H

#include "gateway/gateway.h"
#include "gateway/http_routes.h"
#include "session/hello_check.h"

typedef struct sinew_pending_connection {
    sinew_stream stream;
    sinew_gateway *gateway;
    sinew_linked_list in_all;
    sinew_site site;
    sinew_http *request; /* Until its head has been dealt with. */
    sinew_room_list_request list_request;
    sinew_room_lookup lookup;
    sinew_grant grant;
    bool is_over_address_limit;
    double came_at, answered_at;
} sinew_pending_connection;

static inline const sinew_limits *sinew_pending_limits(const sinew_pending_connection *self)
{
    return &self->gateway->server->config->limits;
}

/* Takes the endpoint's socket. */
void sinew_pending_open(sinew_gateway *gateway, const sinew_listener *listener,
                        sinew_endpoint endpoint);

/* Closes it at once, for another's sake. */
void sinew_pending_evict(sinew_pending_connection *self);

void sinew_pending_check_time(sinew_pending_connection *self, double now);

bool sinew_pending_is_answered(const sinew_pending_connection *self);

/* ---- Answering it in HTTP ---- */

void sinew_pending_respond(sinew_pending_connection *self, sinew_response response);
void sinew_pending_respond_in_words(sinew_pending_connection *self, unsigned status,
                                    const sinew_error *words);
void sinew_pending_refuse_request(sinew_pending_connection *self, unsigned status,
                                  const sinew_error *reason);

/* ---- Answering it in messages ---- */

void sinew_pending_send(sinew_pending_connection *self, const sinew_bytes *messages);

/* The reason is NULL if all went well. */
void sinew_pending_finish(sinew_pending_connection *self, const sinew_error *reason);

/* ---- Answering it in whatever it speaks so far. These do nothing to one that has had its answer.
 * ---- */

void sinew_pending_send_away(sinew_pending_connection *self, const sinew_error *reason,
                             sinew_redirect redirect);
void sinew_pending_refuse(sinew_pending_connection *self, const sinew_error *reason);

/* Among several servers, it is told to try again. */
void sinew_pending_refuse_for_now(sinew_pending_connection *self, const sinew_error *reason);

#endif
