/* From a pose to a frame of whole numbers that is within the stream's precision. */
#ifndef SINEW_CORE_COMPACT_QUANTISE_H
#define SINEW_CORE_COMPACT_QUANTISE_H

#include "compact/rounding.h"

/* probes is scratch space for one more than the table's depth. Leaves the frame settled. */
void sinew_quantise(const sinew_stream *stream, const sinew_moment *moment, sinew_probe *probes,
                    sinew_quantised *frame);

#endif
