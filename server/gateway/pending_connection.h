/* A connection from its first byte until it has been answered, refused or handed to a worker. */
#ifndef SINEW_SERVER_PENDING_CONNECTION_H
#define SINEW_SERVER_PENDING_CONNECTION_H

#include "gateway/gateway.h"
#include "gateway/http_routes.h"

typedef struct sinew_pending_connection {
    sinew_stream stream;
    sinew_gateway *gateway;
    sinew_linked_list in_all;
    sinew_site site;
    sinew_http *request; /* Until its head has been dealt with. */
    sinew_room_list_request list_request;
    sinew_room_lookup lookup;
    sinew_grant grant;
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

#endif
