#include "room/packet.h"

#include "link/framing.h"
#include "wire/parts.h"
#include "wire/slices.h"

#include <string.h>

enum { SMALLEST_POWER = 6, MOST_SPARE_BYTES = 32 << 20 };

/* ---- Making them ---- */

static void destroy(sinew_packet *packet)
{
    sinew_bytes_free(&packet->bytes);
    sinew_release(&packet->packets->draft.allocator, packet, 1, sizeof *packet);
}

void sinew_packet_pool_trim(sinew_packet_pool *packets)
{
    for (size_t power = 0; power < SINEW_PACKET_SIZES; power++) {
        while (packets->spares[power]) {
            sinew_packet *spare = packets->spares[power];
            packets->spares[power] = spare->next_spare;
            destroy(spare);
        }
    }
    packets->spare_bytes = 0;
}

void sinew_packet_pool_close(sinew_packet_pool *packets)
{
    sinew_packet_pool_trim(packets);
    sinew_arena_free(&packets->draft);
}

static size_t power_for(size_t size)
{
    size_t power = SMALLEST_POWER;
    while (power + 1 < SINEW_PACKET_SIZES && (size_t)1 << power < size) {
        power++;
    }
    return power;
}

static sinew_packet *blank_packet(sinew_packet_pool *packets, size_t size)
{
    size_t power = power_for(size);
    sinew_packet *packet = packets->spares[power];
    if (packet) {
        packets->spares[power] = packet->next_spare;
        packets->spare_bytes -= packet->bytes.capacity;
        return packet;
    }
    packet = sinew_allocate(&packets->draft.allocator, 1, sizeof *packet);
    if (!packet) {
        return NULL;
    }
    *packet = (sinew_packet){packets, .bytes = {packets->draft.allocator}};
    if (!sinew_bytes_reserve(&packet->bytes, (size_t)1 << power)) {
        destroy(packet);
        return NULL;
    }
    return packet;
}

static bool add_part(void *bytes, const ProtobufCMessage *envelope, size_t size)
{
    return sinew_envelope_write(envelope, size, bytes);
}

static sinew_packet_kind kind_of(const Sinew__V1__ServerMessage *message)
{
    if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_NEWS) {
        return SINEW_PACKET_NEWS;
    }
    return message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_RESULTS && message->fleeting
               ? SINEW_PACKET_POSES
               : SINEW_PACKET_REPLY;
}

static sinew_packet *packet_for(sinew_packet_pool *packets, const Sinew__V1__ServerMessage *message,
                                size_t size, sinew_error *error)
{
    sinew_packet *packet = blank_packet(packets, size);
    if (!packet) {
        sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for one message");
        return NULL;
    }
    packet->holders = 1;
    packet->kind = kind_of(message);
    packet->sequence = message->sequence;
    packet->is_receipt = message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_DONE ||
                         message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_SPAWNED ||
                         message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_REFUSAL;
    return packet;
}

typedef struct splicer {
    ProtobufCBuffer buffer;
    sinew_packet *packet;
    sinew_bulk *bulk;
    bool has_failed;
} splicer;

/* protobuf-c passes bytes and packed fixed-width numbers on from where they lie. */
static void append_or_splice(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
    splicer *self = (splicer *)buffer;
    sinew_packet *packet = self->packet;
    if (self->bulk && data == self->bulk->spans[0].data) {
        packet->bulk = sinew_bulk_hold(self->bulk);
        packet->splices[0] = packet->splices[1] = sinew_bytes_size(&packet->bytes);
    } else if (self->bulk && data == self->bulk->spans[1].data && size > 0) {
        packet->splices[1] = sinew_bytes_size(&packet->bytes);
    } else {
        self->has_failed |= !sinew_bytes_append(&packet->bytes, data, size);
    }
}

static sinew_packet *encode_sliced(sinew_packet_pool *packets,
                                   const Sinew__V1__ServerMessage *message, size_t size,
                                   sinew_bulk *bulk, sinew_error *error)
{
    if (size > packets->limits->batch_bytes) {
        sinew_fail(error, SINEW_LIMIT, NULL, "a message of %zu bytes is over the limit of %zu",
                   size, packets->limits->batch_bytes);
        return NULL;
    }
    splicer s = {{append_or_splice},
                 packet_for(packets, message, size - sinew_bulk_size(bulk), error),
                 bulk};
    if (!s.packet) {
        return NULL;
    }
    s.packet->is_sliced = true;
    protobuf_c_message_pack_to_buffer(&message->base, &s.buffer);
    if (s.has_failed) {
        sinew_packet_release(s.packet);
        sinew_out_of_memory(error);
        return NULL;
    }
    return s.packet;
}

static bool has_long_command(const Sinew__V1__Blueprint *blueprint, size_t limit)
{
    enum { ENVELOPE_BYTES = 64 };
    bool has_one = false;
    for (size_t i = 0; i < blueprint->n_commands; i++) {
        has_one |= protobuf_c_message_get_packed_size(&blueprint->commands[i]->base) >
                   limit - ENVELOPE_BYTES;
    }
    return has_one;
}

static sinew_packet *encode(sinew_packet_pool *packets, Sinew__V1__ServerMessage *message,
                            sinew_bulk *bulk, sinew_error *error)
{
    size_t size = protobuf_c_message_get_packed_size(&message->base);
    size_t limit = packets->limits->message_bytes;
    bool is_sliced = message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_NEWS
                         ? size > (bulk ? sinew_slice_bytes(limit) : limit)
                         : message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_BLUEPRINT &&
                               has_long_command(message->blueprint, limit);
    if (is_sliced) {
        return encode_sliced(packets, message, size, bulk, error);
    }
    /* Parts repeat a little of the envelope. */
    sinew_packet *packet = packet_for(
        packets, message, size + SINEW_LONGEST_VARINT + (size > limit ? size / 8 : 0), error);
    if (packet && sinew_parts_send(&message->base, size, limit,
                                   (sinew_sink){add_part, &packet->bytes}, error) != SINEW_OK) {
        sinew_packet_release(packet);
        return NULL;
    }
    return packet;
}

sinew_packet *sinew_packet_encode(sinew_packet_pool *packets, Sinew__V1__ServerMessage *message,
                                  sinew_error *error)
{
    return encode(packets, message, NULL, error);
}

sinew_packet *sinew_packet_encode_bulky_news(sinew_packet_pool *packets, const sinew_codec *codec,
                                             Sinew__V1__News *news, sinew_bulk *bulk)
{
    Sinew__V1__ServerMessage message = SINEW__V1__SERVER_MESSAGE__INIT;
    message.body_case = SINEW__V1__SERVER_MESSAGE__BODY_NEWS;
    message.news = news;
    sinew_packet *packet = codec->status == SINEW_OK ? encode(packets, &message, bulk, NULL) : NULL;
    sinew_arena_clear(&packets->draft);
    return packet;
}

sinew_packet *sinew_packet_encode_news(sinew_packet_pool *packets, const sinew_codec *codec,
                                       Sinew__V1__News *news)
{
    return sinew_packet_encode_bulky_news(packets, codec, news, NULL);
}

sinew_packet *sinew_packet_copy(sinew_packet_pool *packets, ProtobufCBinaryData bytes,
                                uint64_t sequence, bool is_receipt)
{
    sinew_packet *packet = blank_packet(packets, bytes.len);
    if (!packet) {
        return NULL;
    }
    packet->holders = 1;
    packet->kind = sequence ? SINEW_PACKET_REPLY : SINEW_PACKET_NEWS;
    packet->sequence = sequence;
    packet->is_receipt = is_receipt;
    if (!sinew_bytes_append(&packet->bytes, bytes.data, bytes.len)) {
        sinew_packet_release(packet);
        return NULL;
    }
    return packet;
}

Sinew__V1__Failure sinew_failure_of(const sinew_error *error)
{
    Sinew__V1__Failure failure = SINEW__V1__FAILURE__INIT;
    sinew_wire_failure.encode(NULL, error, &failure);
    return failure;
}

Sinew__V1__ServerMessage *sinew_go_away_of(sinew_go_away *go_away_message,
                                           const sinew_error *reason, sinew_redirect redirect)
{
    *go_away_message = (sinew_go_away){SINEW__V1__SERVER_MESSAGE__INIT, SINEW__V1__GO_AWAY__INIT,
                                       sinew_failure_of(reason)};
    go_away_message->go_away.reason = &go_away_message->failure;
    go_away_message->go_away.redirect = (char *)redirect.redirect;
    SINEW_PUT_NONZERO(&go_away_message->go_away, may_resume, redirect.may_resume);
    go_away_message->message.body_case = SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY;
    go_away_message->message.go_away = &go_away_message->go_away;
    return &go_away_message->message;
}

void sinew_packet_release(sinew_packet *packet)
{
    if (!packet || --packet->holders > 0) {
        return;
    }
    sinew_packet_pool *packets = packet->packets;
    sinew_bulk_release(packet->bulk);
    packet->bulk = NULL;
    packet->is_sliced = false;
    if (packets->spare_bytes + packet->bytes.capacity > MOST_SPARE_BYTES) {
        destroy(packet);
        return;
    }
    sinew_packet **spares = &packets->spares[power_for(packet->bytes.capacity)];
    packets->spare_bytes += packet->bytes.capacity;
    packet->bytes.end = 0;
    packet->next_spare = *spares;
    *spares = packet;
}

/* ---- Queues of them ---- */

enum { POINTER = sizeof(sinew_packet *) };

size_t sinew_packets_count(const sinew_packets *queue)
{
    return sinew_bytes_size(&queue->pointers) / POINTER;
}

sinew_packet *sinew_packets_at(const sinew_packets *queue, size_t index)
{
    sinew_packet *packet;
    memcpy(&packet, sinew_bytes_front(&queue->pointers) + index * POINTER, POINTER);
    return packet;
}

sinew_packet *sinew_packets_find(const sinew_packets *queue, uint64_t sequence)
{
    for (size_t i = sinew_packets_count(queue); i > 0; i--) {
        sinew_packet *packet = sinew_packets_at(queue, i - 1);
        if (packet->sequence == sequence) {
            return packet;
        }
    }
    return NULL;
}

bool sinew_packets_push(sinew_packets *queue, sinew_packet *packet)
{
    if (!sinew_bytes_append(&queue->pointers, &packet, POINTER)) {
        return false;
    }
    packet->holders++;
    queue->costs[packet->kind] += sinew_packet_cost(packet);
    return true;
}

sinew_packet *sinew_packets_pop(sinew_packets *queue)
{
    if (sinew_packets_count(queue) == 0) {
        return NULL;
    }
    sinew_packet *packet = sinew_packets_at(queue, 0);
    sinew_bytes_consume(&queue->pointers, POINTER);
    queue->costs[packet->kind] -= sinew_packet_cost(packet);
    queue->sliced = 0;
    return packet;
}

/* The bytes of a sliced packet from an offset on, as far as they lie together. */
static ProtobufCBinaryData run_at(const sinew_packet *packet, size_t offset)
{
    size_t own = 0; /* Of its own bytes, those that come before. */
    for (size_t i = 0; packet->bulk && i < SINEW_BULK_SPANS; i++) {
        ProtobufCBinaryData span = packet->bulk->spans[i];
        if (offset < packet->splices[i] - own) {
            return (ProtobufCBinaryData){packet->splices[i] - own - offset,
                                         sinew_bytes_front(&packet->bytes) + own + offset};
        }
        offset -= packet->splices[i] - own;
        own = packet->splices[i];
        if (offset < span.len) {
            return (ProtobufCBinaryData){span.len - offset, span.data + offset};
        }
        offset -= span.len;
    }
    return (ProtobufCBinaryData){sinew_bytes_size(&packet->bytes) - own - offset,
                                 sinew_bytes_front(&packet->bytes) + own + offset};
}

sinew_packet *sinew_packets_take(sinew_packets *queue)
{
    const sinew_packet *whole = sinew_packets_count(queue) > 0 ? sinew_packets_at(queue, 0) : NULL;
    if (!whole || !whole->is_sliced) {
        return sinew_packets_pop(queue);
    }
    ProtobufCBinaryData slice = run_at(whole, queue->sliced);
    size_t most = sinew_slice_bytes(whole->packets->limits->message_bytes);
    slice.len = slice.len < most ? slice.len : most;
    sinew_packet *packet = blank_packet(whole->packets, slice.len + SINEW_SLICE_OVERHEAD);
    if (!packet) {
        return NULL;
    }
    packet->holders = 1;
    queue->sliced += slice.len;
    bool more = queue->sliced < sinew_bytes_size(&whole->bytes) + sinew_bulk_size(whole->bulk);
    sinew_slice_write(whole->sequence, slice, more, &packet->bytes);
    if (!more) {
        sinew_packet_release(sinew_packets_pop(queue));
    }
    return packet;
}

void sinew_packets_keep(sinew_packets *queue, sinew_packet_kind kind)
{
    size_t kept = 0;
    for (size_t i = 0; i < sinew_packets_count(queue); i++) {
        sinew_packet *packet = sinew_packets_at(queue, i);
        if (packet->kind == kind) {
            memcpy(sinew_bytes_front(&queue->pointers) + kept++ * POINTER, &packet, POINTER);
        } else {
            queue->sliced = i == 0 ? 0 : queue->sliced;
            queue->costs[packet->kind] -= sinew_packet_cost(packet);
            sinew_packet_release(packet);
        }
    }
    queue->pointers.end = queue->pointers.start + kept * POINTER;
}

void sinew_packets_free(sinew_packets *queue)
{
    while (sinew_packets_count(queue) > 0) {
        sinew_packet_release(sinew_packets_pop(queue));
    }
    sinew_bytes_free(&queue->pointers);
}
