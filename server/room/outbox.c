#include "room/outbox.h"

void sinew_outbox_put(sinew_outbox *outbox, sinew_packet *packet)
{
    if (outbox->end.status != SINEW_OK) {
        return;
    }
    size_t limit = packet->packets->limits->news_bytes;
    if (packet->kind == SINEW_PACKET_NEWS && outbox->unsent.costs[SINEW_PACKET_NEWS] > limit) {
        /* It would never read as far as the reason. */
        sinew_packets_keep(&outbox->unsent, SINEW_PACKET_REPLY);
        sinew_fail(&outbox->end, SINEW_LIMIT, "news_bytes",
                   "the client reads too slowly: its unread news is over the limit of %zu bytes "
                   "(news_bytes)",
                   limit);
    } else if (!sinew_packets_push(&outbox->unsent, packet)) {
        sinew_fail(&outbox->end, SINEW_NO_MEMORY, NULL, "out of memory for one message");
    }
    outbox->waker.wake(outbox->waker.context);
}

void sinew_outbox_end(sinew_outbox *outbox, sinew_status status, const char *field,
                      const char *message)
{
    if (outbox->end.status == SINEW_OK) {
        sinew_fail(&outbox->end, status, field, "%s", message);
        outbox->waker.wake(outbox->waker.context);
    }
}
