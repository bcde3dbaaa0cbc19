/* An envelope that is too long for one message travels in parts. Its body must be nothing but lists
 * of messages, as Step and Results are, and each part holds the next run of their items. */
#ifndef SINEW_WIRE_PARTS_H
#define SINEW_WIRE_PARTS_H

#include "wire/codec.h"

/* Takes envelopes that pack to size bytes. send returns false if it is out of memory. */
typedef struct sinew_sink {
    bool (*send)(void *context, const ProtobufCMessage *envelope, size_t size);
    void *context;
} sinew_sink;

/* Sends an envelope of that packed size in messages of at most limit bytes. On SINEW_LIMIT it has
 * sent nothing. */
sinew_status sinew_parts_send(ProtobufCMessage *envelope, size_t size, size_t limit,
                              sinew_sink sink, sinew_error *error);

/* The parts that have come so far. All zero is none. */
typedef struct sinew_parts {
    struct sinew_part_link *newest;
} sinew_parts;

/* Adds an envelope that lives in the codec's arena. With the last part, which has no "more", it
 * empties parts and returns that envelope with the lists of them all; until then, NULL. */
ProtobufCMessage *sinew_parts_add(sinew_codec *codec, sinew_parts *parts,
                                  ProtobufCMessage *envelope, bool more);

#endif
