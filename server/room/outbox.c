#include "room/outbox.h"

void sinew_mailbox_put(sinew_mailbox *mailbox, sinew_packet *packet)
{
    if (mailbox->end.status != SINEW_OK) {
        return;
    }
    size_t limit = packet->press->limits->news_bytes;
    if (packet->kind == SINEW_PACKET_NEWS && mailbox->unsent.costs[SINEW_PACKET_NEWS] > limit) {
        /* It would never read as far as the reason. */
        sinew_packets_keep(&mailbox->unsent, SINEW_PACKET_REPLY);
        sinew_fail(&mailbox->end, SINEW_LIMIT, "news_bytes",
                   "the client reads too slowly: its unread news is over the limit of %zu bytes "
                   "(news_bytes)",
                   limit);
    } else if (!sinew_packets_push(&mailbox->unsent, packet)) {
        sinew_fail(&mailbox->end, SINEW_NO_MEMORY, NULL, "out of memory for one message");
    }
    mailbox->bell.ring(mailbox->bell.context);
}

void sinew_mailbox_end(sinew_mailbox *mailbox, sinew_status status, const char *field,
                       const char *message)
{
    if (mailbox->end.status == SINEW_OK) {
        sinew_fail(&mailbox->end, status, field, "%s", message);
        mailbox->bell.ring(mailbox->bell.context);
    }
}
