#include "worker/datagram_router.h"

#include "io/clock.h"
#include "io/linked_list.h"

#include <string.h>

enum { MOST_FOR_EACH_RECEIVER = 16 };

static const double LONGEST_UNREAD_SECONDS = 0.01;

/* An id is the thread's number, and then chance. Its last four bytes are unique in the thread. */
static uint32_t number_in(const uint8_t id[SINEW_DATAGRAM_ID_BYTES])
{
    uint32_t number;
    memcpy(&number, id + SINEW_DATAGRAM_ID_BYTES - sizeof number, sizeof number);
    return number;
}

static void deliver(sinew_datagram_router *self, const struct sinew_udp_datagram *item)
{
    sinew_datagram_receiver *receiver =
        item->size >= SINEW_SMALLEST_DATAGRAM
            ? sinew_id_map_get(&self->receivers, number_in(item->data))
            : NULL;
    if (!receiver || !receiver->receive(receiver, item->data, item->size, &item->route)) {
        sinew_counter_add(&self->counters->ignored_datagrams, 1);
    }
}

/* All its clients share the socket, so it is read for each of them; but not without end, so that a
 * flood leaves the streams their turns. */
static void read_socket(sinew_datagram_router *self, int socket)
{
    size_t most = MOST_FOR_EACH_RECEIVER * self->receivers.count, taken = 0;
    do {
        sinew_udp_receive(socket, &self->incoming, self->counters);
        for (size_t i = 0; i < self->incoming.count; i++) {
            deliver(self, &self->incoming.items[i]);
        }
        taken += self->incoming.count;
    } while (self->incoming.count == SINEW_UDP_BATCH && taken < most);
}

static void on_readable(uv_poll_t *poll, int result, int events)
{
    (void)result;
    (void)events;
    read_socket(poll->data, SINEW_CONTAINER_OF(poll, struct sinew_udp_poll, poll)->socket);
}

void sinew_router_keep_up(sinew_datagram_router *self)
{
    if (self->receivers.count == 0 || sinew_now() < self->kept_up_at + LONGEST_UNREAD_SECONDS) {
        return;
    }
    for (size_t i = 0; i < self->poll_count; i++) {
        read_socket(self, self->polls[i].socket);
    }
    sinew_router_flush(self);
    self->kept_up_at = sinew_now();
}

void sinew_router_open(sinew_datagram_router *self, uv_loop_t *loop, const sinew_udp_ports *ports,
                       size_t thread, sinew_counters *counters)
{
    self->thread = thread;
    self->counters = counters;
    self->poll_count = ports->count;
    for (size_t i = 0; i < ports->count; i++) {
        struct sinew_udp_poll *each = &self->polls[i];
        each->socket = ports->items[i].sockets[thread];
        if (uv_poll_init(loop, &each->poll, each->socket) == 0) {
            each->poll.data = self;
            uv_poll_start(&each->poll, UV_READABLE, on_readable);
        }
    }
}

void sinew_router_close(sinew_datagram_router *self)
{
    sinew_id_map_free(&self->receivers);
}

bool sinew_router_add(sinew_datagram_router *self, sinew_datagram_receiver *receiver,
                      sinew_datagram_keys *keys)
{
    uint32_t number = 0;
    while (number == 0 || sinew_id_map_get(&self->receivers, number)) {
        if (uv_random(NULL, NULL, keys, sizeof *keys, 0, NULL) != 0) {
            return false;
        }
        number = number_in(keys->id);
    }
    keys->id[0] = (uint8_t)self->thread;
    bool is_added = sinew_id_map_put(&self->receivers, number, receiver, NULL) == SINEW_OK;
    receiver->number = is_added ? number : 0;
    return is_added;
}

void sinew_router_remove(sinew_datagram_router *self, const sinew_datagram_receiver *receiver)
{
    sinew_id_map_remove(&self->receivers, receiver->number);
}

void sinew_router_transmit(sinew_datagram_router *self, const sinew_route *to, const uint8_t *data,
                           size_t size)
{
    struct sinew_udp_datagram *item = &self->outgoing.items[self->outgoing.count++];
    item->route = *to;
    item->size = size;
    memcpy(item->data, data, size);
    if (self->outgoing.count == SINEW_UDP_BATCH) {
        sinew_router_flush(self);
    }
}

void sinew_router_flush(sinew_datagram_router *self)
{
    if (self->outgoing.count > 0) {
        sinew_udp_send(&self->outgoing, self->counters);
    }
}
