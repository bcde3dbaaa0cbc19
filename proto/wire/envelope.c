#include "wire/envelope.h"

#include "link/framing.h"
#include "support/text.h"

#include <string.h>

/* ---- Checking ---- */

typedef struct wire_field {
    uint32_t number;
    ProtobufCWireType type;
    uint64_t varint;     /* Its value, or the length of what follows. */
    const uint8_t *data; /* What follows. */
} wire_field;

/* Reads the field at *at and moves past it. False if it is malformed or runs past end. */
static bool read_field(const uint8_t **at, const uint8_t *end, wire_field *field)
{
    uint64_t key;
    size_t length = sinew_varint_read(*at, (size_t)(end - *at), &key);
    if (length == 0 || key > UINT32_MAX || key >> 3 == 0) {
        return false;
    }
    *field = (wire_field){(uint32_t)key >> 3, (ProtobufCWireType)(key & 7), 0, *at + length};
    uint64_t rest = 0;
    switch (field->type) {
    case PROTOBUF_C_WIRE_TYPE_32BIT:
        rest = 4;
        break;
    case PROTOBUF_C_WIRE_TYPE_64BIT:
        rest = 8;
        break;
    case PROTOBUF_C_WIRE_TYPE_VARINT:
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        length = sinew_varint_read(field->data, (size_t)(end - field->data), &field->varint);
        field->data += length;
        rest = field->type == PROTOBUF_C_WIRE_TYPE_VARINT ? 0 : field->varint;
        break;
    default:
        return false;
    }
    if (length == 0 || rest > (uint64_t)(end - field->data)) {
        return false;
    }
    *at = field->data + rest;
    return true;
}

static bool has_type(const wire_field *field, const ProtobufCFieldDescriptor *descriptor)
{
    bool delimited = field->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    if (delimited && descriptor->label == PROTOBUF_C_LABEL_REPEATED) {
        return true;
    }
    switch (descriptor->type) {
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE:
        return delimited;
    case PROTOBUF_C_TYPE_FLOAT:
    case PROTOBUF_C_TYPE_FIXED32:
    case PROTOBUF_C_TYPE_SFIXED32:
        return field->type == PROTOBUF_C_WIRE_TYPE_32BIT;
    case PROTOBUF_C_TYPE_DOUBLE:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_SFIXED64:
        return field->type == PROTOBUF_C_WIRE_TYPE_64BIT;
    default:
        return field->type == PROTOBUF_C_WIRE_TYPE_VARINT;
    }
}

/* Control characters pass: where they matter, the world refuses them in its own words. */
static bool is_text(const uint8_t *data, size_t size)
{
    for (size_t i = 0, length; i < size; i += length) {
        length = data[i] != 0;
        if (data[i] >= 0x80) {
            char next[5] = {0};
            memcpy(next, data + i, size - i < 4 ? size - i : 4);
            bool control = data[i] == 0xc2 && ((uint8_t)next[1] & 0xe0) == 0x80;
            length = control ? 2 : sinew_text_character(next);
        }
        if (length == 0) {
            return false;
        }
    }
    return true;
}

static sinew_status fail_malformed(const ProtobufCMessageDescriptor *descriptor, sinew_error *error)
{
    return sinew_fail(error, SINEW_PROTOCOL, NULL, "the bytes are not a %s", descriptor->name);
}

/* How many fields of that number come before the one at stop. Only failures need to know. */
static size_t count_before(const uint8_t *at, const uint8_t *stop, uint32_t number)
{
    size_t count = 0;
    for (wire_field field; at < stop && read_field(&at, stop, &field);) {
        count += field.number == number;
    }
    return count;
}

static sinew_status check_message(const ProtobufCMessageDescriptor *descriptor, const uint8_t *data,
                                  size_t size, bool strict, size_t *budget, sinew_error *error);

static uint64_t unpacked_size(const wire_field *field, const ProtobufCFieldDescriptor *descriptor)
{
    /* protobuf-c notes each field as it scans a message, and then keeps a pointer or a number. */
    enum { FIELD_BYTES = 40 };
    if (descriptor->type == PROTOBUF_C_TYPE_MESSAGE) {
        return FIELD_BYTES +
               ((const ProtobufCMessageDescriptor *)descriptor->descriptor)->sizeof_message;
    }
    if (field->type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED) {
        return FIELD_BYTES;
    }
    bool is_varints = has_type(&(wire_field){.type = PROTOBUF_C_WIRE_TYPE_VARINT}, descriptor);
    return FIELD_BYTES + field->varint * (is_varints ? sizeof(uint32_t) : 1);
}

/* seen has a bit for each field of the message, and the top one for its oneof. */
static sinew_status check_field(const wire_field *field, const ProtobufCFieldDescriptor *descriptor,
                                size_t index, uint64_t *seen, bool strict, size_t *budget,
                                sinew_error *error)
{
    if (!has_type(field, descriptor)) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL, "has the wrong wire type");
    }
    bool in_oneof = descriptor->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
    uint64_t bit = (uint64_t)1 << (in_oneof ? 63 : index);
    if (descriptor->label != PROTOBUF_C_LABEL_REPEATED && (*seen & bit)) {
        return sinew_fail(error, SINEW_INVALID, NULL, "%s",
                          in_oneof ? "is the second member of a oneof" : "is given twice");
    }
    *seen |= bit;
    uint64_t size = unpacked_size(field, descriptor);
    if (size > *budget) {
        return sinew_fail(error, SINEW_LIMIT, NULL, "has too many parts");
    }
    *budget -= (size_t)size;
    if (descriptor->type == PROTOBUF_C_TYPE_MESSAGE) {
        /* The schema has no cycle, which bounds the depth. */
        return check_message(descriptor->descriptor, field->data, (size_t)field->varint,
                             strict && descriptor->descriptor != &sinew__v1__hello__descriptor,
                             budget, error);
    }
    if (descriptor->type == PROTOBUF_C_TYPE_STRING &&
        !is_text(field->data, (size_t)field->varint)) {
        return sinew_fail(error, SINEW_INVALID, NULL, "must be UTF-8 without NUL bytes");
    }
    return SINEW_OK;
}

static sinew_status check_message(const ProtobufCMessageDescriptor *descriptor, const uint8_t *data,
                                  size_t size, bool strict, size_t *budget, sinew_error *error)
{
    uint64_t seen = 0;
    for (const uint8_t *at = data, *end = data + size; at < end;) {
        const uint8_t *start = at;
        wire_field field;
        if (!read_field(&at, end, &field)) {
            return fail_malformed(descriptor, error);
        }
        const ProtobufCFieldDescriptor *known =
            protobuf_c_message_descriptor_get_field(descriptor, field.number);
        if (!known && strict) {
            return sinew_fail(error, SINEW_UNSUPPORTED, NULL,
                              "this server's %s has no field number %u", descriptor->name,
                              (unsigned)field.number);
        }
        sinew_status status = known
                                  ? check_field(&field, known, (size_t)(known - descriptor->fields),
                                                &seen, strict, budget, error)
                                  : SINEW_OK;
        if (status != SINEW_OK) {
            if (known->label == PROTOBUF_C_LABEL_REPEATED) {
                sinew_fail_within(error, status, "%zu", count_before(data, start, field.number));
            }
            return sinew_fail_within(error, status, "%s", known->name);
        }
    }
    return SINEW_OK;
}

sinew_status sinew_envelope_check_within(const ProtobufCMessageDescriptor *descriptor,
                                         const uint8_t *data, size_t size, size_t *budget,
                                         sinew_heading *heading, sinew_error *error)
{
    enum { SEQUENCE_FIELD = 1, MORE_FIELD = 2, COMMAND_FIELD = 4, SLICE_FIELD = 64 };
    *heading = (sinew_heading){0};
    for (const uint8_t *at = data; at < data + size;) {
        wire_field field;
        if (!read_field(&at, data + size, &field)) {
            return fail_malformed(descriptor, error);
        }
        bool has_length = field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
        if (field.number == SEQUENCE_FIELD) {
            heading->sequence = field.varint;
        } else if (field.number == MORE_FIELD) {
            heading->more = field.varint != 0;
        } else if (field.number == SLICE_FIELD && has_length) {
            heading->slice = (ProtobufCBinaryData){(size_t)field.varint, (uint8_t *)field.data};
        } else if (field.number == COMMAND_FIELD && has_length) {
            wire_field kind;
            heading->command = read_field(&field.data, at, &kind) ? kind.number : 0;
        }
    }
    bool strict = descriptor != &sinew__v1__server_message__descriptor;
    return check_message(descriptor, data, size, strict, budget, error);
}

sinew_status sinew_envelope_check(const ProtobufCMessageDescriptor *descriptor, const uint8_t *data,
                                  size_t size, sinew_heading *heading, sinew_error *error)
{
    return sinew_envelope_check_within(descriptor, data, size, &(size_t){SIZE_MAX}, heading, error);
}

/* ---- Unpacking ---- */

typedef struct unpacker {
    sinew_arena *arena;
    size_t refused; /* The size of the block that the arena would not give. */
} unpacker;

static void *allocate(void *context, size_t size)
{
    unpacker *self = context;
    void *block = sinew_arena_allocate(self->arena, 1, size);
    if (!block) {
        self->refused = size + 1;
    }
    return block;
}

static void keep(void *context, void *block)
{
    (void)context;
    (void)block;
}

sinew_status sinew_envelope_unpack(const ProtobufCMessageDescriptor *descriptor,
                                   const uint8_t *data, size_t size, sinew_arena *arena,
                                   ProtobufCMessage **envelope, sinew_error *error)
{
    unpacker self = {arena, 0};
    ProtobufCAllocator allocator = {allocate, keep, &self};
    *envelope = protobuf_c_message_unpack(descriptor, &allocator, size, data);
    if (*envelope) {
        return SINEW_OK;
    }
    if (!self.refused) {
        return fail_malformed(descriptor, error);
    }
    if (arena->limit && arena->taken + self.refused + 2 * (size_t)SINEW_ALIGNMENT > arena->limit) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "the message unpacks to more than the limit of %zu bytes", arena->limit);
    }
    return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for one message");
}

/* ---- Packing ---- */

typedef struct packer {
    ProtobufCBuffer buffer;
    uint8_t *at;
} packer;

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
    packer *self = (packer *)buffer;
    if (size > 0) {
        memcpy(self->at, data, size);
        self->at += size;
    }
}

void sinew_envelope_pack(const ProtobufCMessage *envelope, void *bytes)
{
    /* protobuf_c_message_pack() would move every pose again for each message round it. */
    packer self = {{append}, bytes};
    protobuf_c_message_pack_to_buffer(envelope, &self.buffer);
}

bool sinew_envelope_write(const ProtobufCMessage *envelope, size_t size, sinew_bytes *output)
{
    uint8_t *bytes = sinew_framing_add(output, size);
    /* Moving a short message within the cache is quicker than measuring each part many times. */
    enum { SHORT = 16 << 10 };
    if (bytes && size <= SHORT) {
        protobuf_c_message_pack(envelope, bytes);
    } else if (bytes) {
        sinew_envelope_pack(envelope, bytes);
    }
    return bytes != NULL;
}

void *sinew_message_copy(sinew_codec *codec, const ProtobufCMessage *message)
{
    size_t size = codec->status == SINEW_OK ? protobuf_c_message_get_packed_size(message) : 0;
    void *bytes = sinew_codec_allocate(codec, size + 1, 1);
    ProtobufCMessage *copy = NULL;
    if (bytes) {
        sinew_envelope_pack(message, bytes);
        codec->status = sinew_envelope_unpack(message->descriptor, bytes, size, codec->arena, &copy,
                                              codec->error);
    }
    return copy;
}
