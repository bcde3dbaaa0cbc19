/* One character's stream of compact poses or frames. */
#ifndef SINEW_CLI_COMPACT_STREAM_H
#define SINEW_CLI_COMPACT_STREAM_H

#include "link/bytes.h"

#include <sinew/client.h>
#include <sinew/compact.h>

/* All zero is a closed one. */
typedef struct sinew_compact_stream {
    sinew_compact_table *table;
    sinew_compact_encoder *encoder;
    sinew_bytes bytes;

    sinew_compact_decoder *decoder; /* From its first rounding. */
    sinew_bytes bones;
    sinew_output output;
} sinew_compact_stream;

/* Close it even if this fails. */
sinew_status sinew_compact_stream_open(sinew_compact_stream *self, const sinew_rig *rig,
                                       float precision, uint32_t tick_rate, sinew_error *error);
void sinew_compact_stream_close(sinew_compact_stream *self);

/* What these two give is good until the next call. */
sinew_status sinew_compact_stream_pack(sinew_compact_stream *self, const sinew_frame *frame,
                                       bool is_whole, sinew_compact_bytes *packed,
                                       sinew_error *error);

/* Points to the pose as it would come from a server. */
sinew_status sinew_compact_stream_round_off(sinew_compact_stream *self, const sinew_output **pose,
                                            sinew_error *error);

#endif
