#include "protobuf.h"

#include "mutator.h"

#include <stdlib.h>
#include <string.h>

enum { VARINT = 0, FIXED64 = 1, DELIMITED = 2, FIXED32 = 5, WIRE_TYPE = 7, MOST_GROWTH = 32 };

typedef struct field {
    uint64_t tag;
    fuzz_view whole, value;
} field;

/* ---- The wire format ---- */

static fuzz_view take(fuzz_view *from, uint64_t wanted)
{
    fuzz_view taken = {from->data, wanted < from->size ? (size_t)wanted : from->size};
    *from = (fuzz_view){from->data + taken.size, from->size - taken.size};
    return taken;
}

static uint64_t take_varint(fuzz_view *from)
{
    uint64_t number = 0;
    for (unsigned shift = 0, byte = 0x80; byte >= 0x80 && shift < 64 && from->size > 0;
         shift += 7) {
        byte = *take(from, 1).data;
        number |= (uint64_t)(byte & 0x7f) << shift;
    }
    return number;
}

/* False if it is malformed or cut short. */
static bool take_field(fuzz_view *from, field *f)
{
    f->whole = *from;
    f->tag = take_varint(from);
    uint64_t type = f->tag & WIRE_TYPE;
    uint64_t size = type == DELIMITED ? take_varint(from) : type == FIXED64 ? 8 : 4;
    if (type == VARINT) {
        fuzz_view ahead = *from;
        take_varint(&ahead);
        size = from->size - ahead.size;
    }
    f->value = take(from, size);
    f->whole.size -= from->size;
    return f->tag > WIRE_TYPE && (type <= DELIMITED || type == FIXED32) && f->value.size == size;
}

static void add_varint(fuzz_bytes *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7) {
        fuzz_append(out, &(uint8_t){(uint8_t)(number | 0x80)}, 1);
    }
    fuzz_append(out, &(uint8_t){(uint8_t)number}, 1);
}

static void add_field(fuzz_bytes *out, uint64_t tag, const uint8_t *value, size_t size)
{
    add_varint(out, tag);
    if ((tag & WIRE_TYPE) == DELIMITED) {
        add_varint(out, size);
    }
    fuzz_append(out, value, size);
}

void fuzz_list_add(fuzz_bytes *list, const ProtobufCMessage *message)
{
    uint8_t *packed = malloc(protobuf_c_message_get_packed_size(message) + 1);
    add_field(list, 1 << 3 | DELIMITED, packed, protobuf_c_message_pack(message, packed));
    free(packed);
}

bool fuzz_list_next(fuzz_view *list, fuzz_view *message)
{
    if (list->size == 0) {
        return false;
    }
    field f;
    take_field(list, &f);
    *message = f.value;
    return true;
}

/* ---- Moves ---- */

enum { DEED = 1, WHO, AMOUNT, BYTES };

void fuzz_add_number(fuzz_bytes *message, unsigned number, uint64_t value)
{
    add_varint(message, number << 3 | VARINT);
    add_varint(message, value);
}

void fuzz_move_add(fuzz_bytes *list, fuzz_move move)
{
    fuzz_bytes item = {0};
    fuzz_add_number(&item, DEED, move.deed);
    fuzz_add_number(&item, WHO, move.who);
    /* Of a move with bytes, those are what is worth mutating. */
    if (move.amount > 0 || move.bytes.size == 0) {
        fuzz_add_number(&item, AMOUNT, move.amount);
    }
    if (move.bytes.size > 0) {
        add_field(&item, BYTES << 3 | DELIMITED, move.bytes.data, move.bytes.size);
    }
    add_field(list, 1 << 3 | DELIMITED, item.data, item.size);
    free(item.data);
}

void fuzz_move_add_message(fuzz_bytes *list, fuzz_move move, const ProtobufCMessage *message)
{
    uint8_t *packed = malloc(protobuf_c_message_get_packed_size(message) + 1);
    move.bytes = (fuzz_view){packed, protobuf_c_message_pack(message, packed)};
    fuzz_move_add(list, move);
    free(packed);
}

bool fuzz_move_next(fuzz_view *list, fuzz_move *move)
{
    fuzz_view item;
    if (!fuzz_list_next(list, &item)) {
        return false;
    }
    *move = (fuzz_move){.bytes = {item.data, 0}};
    while (item.size > 0) {
        field f;
        take_field(&item, &f);
        if (f.tag == (BYTES << 3 | DELIMITED)) {
            move->bytes = f.value;
        } else if (f.tag == DEED << 3) {
            move->deed = take_varint(&f.value);
        } else if (f.tag == WHO << 3) {
            move->who = take_varint(&f.value);
        } else if (f.tag == AMOUNT << 3) {
            move->amount = take_varint(&f.value);
        }
    }
    return true;
}

/* ---- Mutating ---- */

/* False if the bytes are no message, or an empty one. */
static bool choose_field(uint64_t *random, fuzz_view message, field *chosen)
{
    size_t count = 0;
    for (field f; message.size > 0;) {
        if (!take_field(&message, &f)) {
            return false;
        }
        if (fuzz_below(random, ++count) == 0) {
            *chosen = f;
        }
    }
    return count > 0;
}

static void mutate_bytes(fuzz_bytes *out, fuzz_view value, size_t growth)
{
    uint8_t *room = calloc(value.size + MOST_GROWTH, 1);
    fuzz_require(room);
    memcpy(room, value.data, value.size);
    size_t size = LLVMFuzzerMutate(room, value.size, value.size + growth);
    fuzz_append(out, room, growth ? size : value.size);
    free(room);
}

static void mutate_message(uint64_t *random, fuzz_bytes *out, fuzz_view message);

static void mutate_value(uint64_t *random, fuzz_bytes *out, const field *f)
{
    uint64_t type = f->tag & WIRE_TYPE;
    fuzz_bytes value = {0};
    if (type == VARINT) {
        uint64_t power = UINT64_C(1) << fuzz_below(random, 64);
        add_varint(&value, (fuzz_below(random, 2) ? power : 0) + fuzz_below(random, 8) - 1);
    } else if (type == DELIMITED) {
        mutate_message(random, &value, f->value);
    } else {
        mutate_bytes(&value, f->value, 0);
    }
    add_field(out, f->tag, value.data, value.size);
    free(value.data);
}

static void mutate_message(uint64_t *random, fuzz_bytes *out, fuzz_view message)
{
    field f = {0}, other = {0};
    if (fuzz_below(random, 32) == 0 || !choose_field(random, message, &f) ||
        !choose_field(random, message, &other)) {
        /* A packed list of numbers is best left at its length. */
        mutate_bytes(out, message, message.size > 0 && fuzz_below(random, 2) ? 0 : MOST_GROWTH);
        return;
    }
    fuzz_append(out, message.data, (size_t)(f.whole.data - message.data));
    switch (fuzz_below(random, 16)) {
    case 0: /* Remove it. */
        break;
    case 1: /* Put a copy of another before it. */
        fuzz_append(out, other.whole.data, other.whole.size);
        fuzz_append(out, f.whole.data, f.whole.size);
        break;
    case 2: /* Renumber it. */
        add_field(out, (1 + fuzz_below(random, 24)) << 3 | (f.tag & WIRE_TYPE), f.value.data,
                  f.value.size);
        break;
    default:
        mutate_value(random, out, &f);
    }
    const uint8_t *after = f.whole.data + f.whole.size;
    fuzz_append(out, after, (size_t)(message.data + message.size - after));
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint64_t random = seed;
    fuzz_bytes fresh = {0};
    mutate_message(&random, &fresh, (fuzz_view){data, size});
    bool fits = fresh.data && fresh.size <= capacity;
    if (fits) {
        memcpy(data, fresh.data, fresh.size);
    }
    free(fresh.data);
    return fits ? fresh.size : LLVMFuzzerMutate(data, size, capacity);
}
