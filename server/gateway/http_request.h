/* A guest's HTTP request. */
#ifndef SINEW_SERVER_HTTP_REQUEST_H
#define SINEW_SERVER_HTTP_REQUEST_H

#include "gateway/pending_connection.h"

/* Once its head is whole, answers it, begins a download, or turns the guest into a WebSocket. */
void sinew_guest_read_request(sinew_guest *self);

#endif
