/* All that a room knows of a connection: where to put what is for it. */
#ifndef SINEW_SERVER_OUTBOX_H
#define SINEW_SERVER_OUTBOX_H

#include "room/packet.h"

/* Tells a connection to look at its outbox soon. It must not do so within the call. */
typedef struct sinew_waker {
    void (*wake)(void *context);
    void *context;
} sinew_waker;

typedef struct sinew_outbox {
    sinew_packets unsent;
    sinew_waker waker;
    size_t
        greeting_bytes; /* The news with which its subscription began, which it could not help. */
    struct sinew_member *member; /* NULL outside any room. */
    sinew_error end;             /* Unless its status is SINEW_OK, why the connection must close. */
} sinew_outbox;

/* Does nothing once the outbox has ended, and ends it if the packet finds no room. */
void sinew_outbox_put(sinew_outbox *outbox, sinew_packet *packet);

/* The first reason stands. */
void sinew_outbox_end(sinew_outbox *outbox, sinew_status status, const char *field,
                      const char *message);

#endif
