#include "wire/parts.h"

#include "link/framing.h"
#include "sinew/v1/session.pb-c.h"

#include <string.h>

enum {
    MOST_LISTS = 2,
    ITEM_OVERHEAD = 1 + SINEW_LONGEST_VARINT, /* Its key and its length. */
    /* "more", and the longer lengths of the two messages round a step's items. */
    PART_OVERHEAD = 2 + 2 * SINEW_LONGEST_VARINT,
};

struct sinew_part_link {
    struct sinew_part_link *older;
    ProtobufCMessage *body;
};

typedef struct list {
    ProtobufCMessage **items;
    size_t count;
} list;

static list get_list(const ProtobufCMessage *body, unsigned index)
{
    const ProtobufCFieldDescriptor *field = &body->descriptor->fields[index];
    list held;
    memcpy(&held.items, (const char *)body + field->offset, sizeof held.items);
    memcpy(&held.count, (const char *)body + field->quantifier_offset, sizeof held.count);
    return held;
}

static void set_list(ProtobufCMessage *body, unsigned index, list held)
{
    const ProtobufCFieldDescriptor *field = &body->descriptor->fields[index];
    memcpy((char *)body + field->offset, &held.items, sizeof held.items);
    memcpy((char *)body + field->quantifier_offset, &held.count, sizeof held.count);
}

static bool is_request(const ProtobufCMessage *envelope)
{
    return envelope->descriptor == &sinew__v1__client_message__descriptor;
}

/* NULL if the envelope cannot be split. */
static ProtobufCMessage *body_of(const ProtobufCMessage *envelope)
{
    if (is_request(envelope)) {
        const Sinew__V1__ClientMessage *request = (const Sinew__V1__ClientMessage *)envelope;
        bool is_step = request->body_case == SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND &&
                       request->command->kind_case == SINEW__V1__COMMAND__KIND_STEP;
        return is_step ? &request->command->step->base : NULL;
    }
    const Sinew__V1__ServerMessage *reply = (const Sinew__V1__ServerMessage *)envelope;
    switch (reply->body_case) {
    case SINEW__V1__SERVER_MESSAGE__BODY_RESULTS:
        return &reply->results->base;
    case SINEW__V1__SERVER_MESSAGE__BODY_DESCRIPTION:
        return &reply->description->base;
    case SINEW__V1__SERVER_MESSAGE__BODY_STACK:
        return &reply->stack->base;
    case SINEW__V1__SERVER_MESSAGE__BODY_GIZMOS:
        return &reply->gizmos->base;
    case SINEW__V1__SERVER_MESSAGE__BODY_BLUEPRINT:
        return &reply->blueprint->base;
    default:
        return NULL;
    }
}

/* ---- Splitting ---- */

static sinew_status send_whole(const ProtobufCMessage *envelope, size_t size, sinew_sink sink,
                               sinew_error *error)
{
    return sink.send(sink.context, envelope, size)
               ? SINEW_OK
               : sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for one message");
}

static sinew_status send_part(ProtobufCMessage *envelope, bool more, sinew_sink sink,
                              sinew_error *error)
{
    if (is_request(envelope)) {
        SINEW_PUT_NONZERO((Sinew__V1__ClientMessage *)envelope, more, more);
    } else {
        SINEW_PUT_NONZERO((Sinew__V1__ServerMessage *)envelope, more, more);
    }
    return send_whole(envelope, protobuf_c_message_get_packed_size(envelope), sink, error);
}

static size_t item_size(const ProtobufCMessage *item)
{
    return ITEM_OVERHEAD + protobuf_c_message_get_packed_size(item);
}

/* Moves items from the front of rest into body while they fit in room. True if some are left. */
static bool fill_part(ProtobufCMessage *body, list *rest, size_t room)
{
    bool full = false;
    for (unsigned i = 0; i < body->descriptor->n_fields; i++) {
        list run = {rest[i].items, 0};
        while (!full && rest[i].count > 0) {
            size_t size = item_size(*rest[i].items);
            full = size > room;
            if (!full) {
                room -= size;
                run.count++;
                rest[i] = (list){rest[i].items + 1, rest[i].count - 1};
            }
        }
        set_list(body, i, run);
    }
    return full;
}

static sinew_status send_split(ProtobufCMessage *envelope, ProtobufCMessage *body, size_t limit,
                               sinew_sink sink, sinew_error *error)
{
    list rest[MOST_LISTS] = {{0}};
    for (unsigned i = 0; i < body->descriptor->n_fields; i++) {
        rest[i] = get_list(body, i);
        set_list(body, i, (list){0});
    }
    size_t overhead = PART_OVERHEAD + protobuf_c_message_get_packed_size(envelope);
    if (overhead > limit) {
        return sinew_fail(error, SINEW_LIMIT, "view", "is over the limit of %zu bytes a message",
                          limit);
    }
    for (unsigned i = 0; i < body->descriptor->n_fields; i++) {
        for (size_t j = 0; j < rest[i].count; j++) {
            size_t size = overhead + item_size(rest[i].items[j]);
            if (size > limit) {
                sinew_fail(error, SINEW_LIMIT, NULL,
                           "needs a message of %zu bytes, which is over the limit of %zu", size,
                           limit);
                return sinew_fail_within(error, SINEW_LIMIT, "%s.%zu",
                                         body->descriptor->fields[i].name, j);
            }
        }
    }
    sinew_status status = SINEW_OK;
    for (bool more = true; more && status == SINEW_OK;) {
        more = fill_part(body, rest, limit - overhead);
        status = send_part(envelope, more, sink, error);
    }
    return status;
}

sinew_status sinew_parts_send(ProtobufCMessage *envelope, size_t size, size_t limit,
                              sinew_sink sink, sinew_error *error)
{
    if (size <= limit) {
        return send_whole(envelope, size, sink, error);
    }
    ProtobufCMessage *body = body_of(envelope);
    return body ? send_split(envelope, body, limit, sink, error)
                : sinew_fail(error, SINEW_LIMIT, NULL,
                             "a message of %zu bytes is over the limit of %zu", size, limit);
}

/* ---- Joining ---- */

static void join_list(sinew_codec *codec, const struct sinew_part_link *newest, unsigned index)
{
    list whole = {0};
    for (const struct sinew_part_link *link = newest; link; link = link->older) {
        whole.count += get_list(link->body, index).count;
    }
    whole.items = sinew_codec_allocate(codec, whole.count, sizeof *whole.items);
    if (!whole.items) {
        return;
    }
    size_t place = whole.count;
    for (const struct sinew_part_link *link = newest; link; link = link->older) {
        for (list run = get_list(link->body, index); run.count > 0;) {
            whole.items[--place] = run.items[--run.count];
        }
    }
    set_list(newest->body, index, whole);
}

ProtobufCMessage *sinew_parts_add(sinew_codec *codec, sinew_parts *parts,
                                  ProtobufCMessage *envelope, bool more)
{
    if (!more && !parts->newest) {
        return envelope;
    }
    ProtobufCMessage *body = body_of(envelope);
    if (!body || (parts->newest && parts->newest->body->descriptor != body->descriptor)) {
        sinew_codec_fail(codec, SINEW_INVALID, "more", "this message cannot come in parts");
        return NULL;
    }
    struct sinew_part_link *link = sinew_codec_allocate(codec, 1, sizeof *link);
    if (!link) {
        return NULL;
    }
    *link = (struct sinew_part_link){parts->newest, body};
    parts->newest = more ? link : NULL;
    for (unsigned i = 0; !more && i < body->descriptor->n_fields; i++) {
        join_list(codec, link, i);
    }
    return more || codec->status != SINEW_OK ? NULL : envelope;
}
