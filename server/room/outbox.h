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

    /* The connection sets these two, and takes the datagrams: poses that it may lose. */
    size_t datagram_bytes; /* The most in a message that fits one. 0: none get through. */
    double allowance;      /* Bytes a second of such messages. 0: any. */
    sinew_packets datagrams;
    uint64_t pose_order; /* That of the last message of poses, from the first datagram on. */
} sinew_outbox;

/* Does nothing once the outbox has ended, and ends it if the packet finds no room. */
void sinew_outbox_put(sinew_outbox *outbox, sinew_packet *packet);

/* The same for a watcher, but it wakes the connection only if much is waiting. The room's next
 * write to its watchers releases the rest. */
void sinew_outbox_hold(sinew_outbox *outbox, sinew_packet *packet);
void sinew_outbox_release(const sinew_outbox *outbox);

/* The first reason stands. */
void sinew_outbox_end(sinew_outbox *outbox, sinew_status status, const char *field,
                      const char *message);

#endif
