/* A connection from its first byte until it has been answered, refused or handed to a worker. */
#ifndef SINEW_SERVER_PENDING_CONNECTION_H
#define SINEW_SERVER_PENDING_CONNECTION_H

#include "gateway/gateway.h"
#include "gateway/http_routes.h"

typedef struct sinew_guest {
    sinew_stream stream;
    sinew_door *door;
    sinew_ring in_all;
    sinew_site site;
    sinew_http *request; /* Until its head has been dealt with. */
    sinew_inquiry inquiry;
    sinew_petition petition;
    sinew_grant grant;
    double came_at, answered_at;
} sinew_guest;

static inline const sinew_limits *sinew_guest_limits(const sinew_guest *self)
{
    return &self->door->commons->settings->limits;
}

/* Takes the cord's socket. */
void sinew_guest_receive(sinew_door *door, const sinew_listener *listener, sinew_cord cord);

/* Closes it at once, for another's sake. */
void sinew_guest_evict(sinew_guest *self);

void sinew_guest_check_time(sinew_guest *self, double now);

#endif
