/* A pending connection's HTTP request. */
#ifndef SINEW_SERVER_HTTP_REQUEST_H
#define SINEW_SERVER_HTTP_REQUEST_H

#include "gateway/pending_connection.h"

/* Once its head is whole, answers it, begins a download, or turns the pending connection into a
 * WebSocket. */
void sinew_pending_read_request(sinew_pending_connection *self);

#endif
