/* One character's stream of compact poses or frames. */
#ifndef SINEW_CLI_PACKER_H
#define SINEW_CLI_PACKER_H

#include "link/bytes.h"

#include <sinew/client.h>
#include <sinew/compact.h>

/* All zero is a closed one. */
typedef struct sinew_packer {
    sinew_compact_table *table;
    sinew_compact_encoder *encoder;
    sinew_bytes bytes;

    sinew_compact_decoder *decoder; /* From its first rounding. */
    sinew_bytes bones;
    sinew_output output;
} sinew_packer;

/* Close it even if this fails. */
sinew_status sinew_packer_open(sinew_packer *self, const sinew_rig *rig, float precision,
                               uint32_t tick_rate, sinew_error *error);
void sinew_packer_close(sinew_packer *self);

/* What these two give is good until the next call. */
sinew_status sinew_packer_pack(sinew_packer *self, const sinew_frame *frame, bool is_whole,
                               sinew_compact_bytes *packed, sinew_error *error);

/* Points to the pose as it would come from a server. */
sinew_status sinew_packer_round_off(sinew_packer *self, const sinew_output **pose,
                                    sinew_error *error);

#endif
