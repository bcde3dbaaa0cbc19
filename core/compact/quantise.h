/* From a pose to a frame of whole numbers that is within the stream's precision. */
#ifndef SINEW_CORE_COMPACT_QUANTISE_H
#define SINEW_CORE_COMPACT_QUANTISE_H

#include "compact/rounding.h"

/* joint_errors is scratch space for one more than the table's depth. Leaves the frame finished. */
void sinew_quantise(const sinew_stream_format *stream, const sinew_compact_input *input,
                    sinew_joint_error *joint_errors, sinew_quantised *frame);

#endif
