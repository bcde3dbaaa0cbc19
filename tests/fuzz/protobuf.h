/* Inputs that are lists of protobuf messages, each as field 1 of an outer one. A target that takes
 * those gets a mutator which changes a field at any depth, and mends the lengths round it. */
#ifndef SINEW_TESTS_FUZZ_PROTOBUF_H
#define SINEW_TESTS_FUZZ_PROTOBUF_H

#include "fuzz.h"

#include <protobuf-c/protobuf-c.h>

typedef struct fuzz_view {
    const uint8_t *data;
    size_t size;
} fuzz_view;

void fuzz_list_add(fuzz_bytes *list, const ProtobufCMessage *message);

/* Takes the first message off a list, or as much of it as is there. False at the end. */
bool fuzz_list_next(fuzz_view *list, fuzz_view *message);

/* For a list whose messages are the moves of a game: three numbers and some bytes, as fields 1
 * to 4. The target says what they mean. */
typedef struct fuzz_move {
    uint64_t deed, who, amount;
    fuzz_view bytes;
} fuzz_move;

void fuzz_move_add(fuzz_bytes *list, fuzz_move move);
/* The same, with a message as its bytes. */
void fuzz_move_add_message(fuzz_bytes *list, fuzz_move move, const ProtobufCMessage *message);

/* What is missing or malformed is zero. False at the end. */
bool fuzz_move_next(fuzz_view *list, fuzz_move *move);

/* Adds a field that is a varint to a message. */
void fuzz_add_number(fuzz_bytes *message, unsigned number, uint64_t value);

#endif
