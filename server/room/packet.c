#include "room/packet.h"

#include "link/framing.h"
#include "wire/parts.h"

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

sinew_packet *sinew_packet_encode(sinew_packet_pool *packets, Sinew__V1__ServerMessage *message,
                                  sinew_error *error)
{
    size_t size = protobuf_c_message_get_packed_size(&message->base);
    size_t limit = packets->limits->message_bytes;
    /* Parts repeat a little of the envelope. */
    sinew_packet *packet =
        blank_packet(packets, size + SINEW_LONGEST_VARINT + (size > limit ? size / 8 : 0));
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
    if (sinew_parts_send(&message->base, limit, (sinew_sink){add_part, &packet->bytes}, error) !=
        SINEW_OK) {
        sinew_packet_release(packet);
        return NULL;
    }
    return packet;
}

sinew_packet *sinew_packet_encode_news(sinew_packet_pool *packets, const sinew_codec *codec,
                                       Sinew__V1__News *news)
{
    Sinew__V1__ServerMessage message = SINEW__V1__SERVER_MESSAGE__INIT;
    message.body_case = SINEW__V1__SERVER_MESSAGE__BODY_NEWS;
    message.news = news;
    sinew_packet *packet =
        codec->status == SINEW_OK ? sinew_packet_encode(packets, &message, NULL) : NULL;
    sinew_arena_clear(&packets->draft);
    return packet;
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
