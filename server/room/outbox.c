#include "room/outbox.h"

#include "room/room.h"

/* What players have caused of late is theirs to answer for, and gets no watcher sent away. */
static bool has_too_much_news(const sinew_outbox *outbox, size_t limit)
{
    double excess = (double)outbox->unsent.costs[SINEW_PACKET_NEWS] - (double)limit -
                    (double)outbox->greeting_bytes;
    const sinew_account *at = outbox->member ? outbox->member->room->accounts : NULL;
    for (; at && excess > 0; at = at->next) {
        excess -= at->news.level;
    }
    return excess > 0;
}

static void add(sinew_outbox *outbox, sinew_packet *packet)
{
    size_t limit = packet->packets->limits->news_bytes;
    if (packet->kind == SINEW_PACKET_NEWS && has_too_much_news(outbox, limit)) {
        /* It would never read as far as the reason. */
        sinew_packets_keep(&outbox->unsent, SINEW_PACKET_REPLY);
        sinew_fail(&outbox->end, SINEW_LIMIT, "news_bytes",
                   "the client reads too slowly: its unread news is over the limit of %zu bytes "
                   "(news_bytes)",
                   limit);
    } else if (!sinew_packets_push(&outbox->unsent, packet)) {
        sinew_fail(&outbox->end, SINEW_NO_MEMORY, NULL, "out of memory for one message");
    }
}

void sinew_outbox_put(sinew_outbox *outbox, sinew_packet *packet)
{
    if (outbox->end.status == SINEW_OK) {
        add(outbox, packet);
        outbox->waker.wake(outbox->waker.context);
    }
}

void sinew_outbox_hold(sinew_outbox *outbox, sinew_packet *packet)
{
    if (outbox->end.status != SINEW_OK) {
        return;
    }
    add(outbox, packet);
    sinew_room_want_write(outbox->member->room);
    /* What the room holds back must not count against a watcher that reads well. */
    const size_t *costs = outbox->unsent.costs;
    if (outbox->end.status != SINEW_OK ||
        costs[SINEW_PACKET_NEWS] > packet->packets->limits->news_bytes / 2 ||
        costs[SINEW_PACKET_POSES] > outbox->member->watcher.backlog / 2) {
        outbox->waker.wake(outbox->waker.context);
    }
}

void sinew_outbox_release(const sinew_outbox *outbox)
{
    if (sinew_packets_count(&outbox->unsent) + sinew_packets_count(&outbox->datagrams) > 0) {
        outbox->waker.wake(outbox->waker.context);
    }
}

void sinew_outbox_end(sinew_outbox *outbox, sinew_status status, const char *field,
                      const char *message)
{
    if (outbox->end.status == SINEW_OK) {
        sinew_fail(&outbox->end, status, field, "%s", message);
        outbox->waker.wake(outbox->waker.context);
    }
}
