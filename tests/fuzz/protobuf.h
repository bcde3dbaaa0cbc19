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

#endif
