/* A definition that is too long for one message travels in slices: its envelope is packed whole,
 * and each of several messages carries the next of those bytes. */
#ifndef SINEW_WIRE_SLICES_H
#define SINEW_WIRE_SLICES_H

#include "wire/envelope.h"

/* The most that a message adds to its slice, with its length prefix. */
enum { SINEW_SLICE_OVERHEAD = 32 };

/* The bytes to put in one, under that limit on messages. Few enough that neither end spends long.
 */
size_t sinew_slice_bytes(size_t limit);

/* Adds one to a stream, in either direction. False if out of memory. */
bool sinew_slice_write(uint64_t sequence, ProtobufCBinaryData slice, bool more,
                       sinew_bytes *output);

/* Adds all those of a request that packs to size bytes. */
bool sinew_slices_write(const Sinew__V1__ClientMessage *request, size_t size, size_t limit,
                        sinew_bytes *output);

#endif
