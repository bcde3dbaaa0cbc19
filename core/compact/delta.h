/* A frame as bits: how it differs from what its bases predict. */
#ifndef SINEW_CORE_COMPACT_DELTA_H
#define SINEW_CORE_COMPACT_DELTA_H

#include "compact/bits.h"
#include "compact/stream.h"

void sinew_delta_write(sinew_bit_writer *out, const sinew_bases *bases,
                       const sinew_quantised *frame);

/* Leaves the frame finished, and in failed if the bits are no delta. */
void sinew_delta_read(sinew_bit_reader *in, const sinew_stream_format *stream,
                      const sinew_bases *bases, sinew_quantised *frame);

/* Reads past a delta that has no older base, and keeps nothing of it. */
void sinew_delta_skip(sinew_bit_reader *in, const sinew_stream_format *stream);

#endif
