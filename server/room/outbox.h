/* All that a room knows of a connection: where to put what is for it. */
#ifndef SINEW_SERVER_OUTBOX_H
#define SINEW_SERVER_OUTBOX_H

#include "room/packet.h"

/* Tells a connection to look at its mailbox soon. It must not do so within the call. */
typedef struct sinew_bell {
    void (*ring)(void *context);
    void *context;
} sinew_bell;

typedef struct sinew_mailbox {
    sinew_packets unsent;
    sinew_bell bell;
    struct sinew_member *member; /* NULL outside any room. */
    sinew_error end;             /* Unless its status is SINEW_OK, why the connection must close. */
} sinew_mailbox;

/* Does nothing once the mailbox has ended, and ends it if the packet finds no room. */
void sinew_mailbox_put(sinew_mailbox *mailbox, sinew_packet *packet);

/* The first reason stands. */
void sinew_mailbox_end(sinew_mailbox *mailbox, sinew_status status, const char *field,
                       const char *message);

#endif
