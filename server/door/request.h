/* A guest's HTTP request. */
#ifndef SINEW_SERVER_REQUEST_H
#define SINEW_SERVER_REQUEST_H

#include "door/guest.h"

/* Once its head is whole, answers it, begins a download, or turns the guest into a WebSocket. */
void sinew_guest_read_request(sinew_guest *self);

#endif
