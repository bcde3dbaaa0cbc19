/* From a frame of whole numbers back to a pose. */
#ifndef SINEW_CORE_COMPACT_EXPAND_H
#define SINEW_CORE_COMPACT_EXPAND_H

#include "compact/stream.h"

/* Refuses words that no encoder writes, and that would expand to no pose. */
sinew_status sinew_expand_check(const sinew_stream_format *stream, const sinew_quantised *frame,
                                sinew_error *error);

/* Sets the pose's tick, time, jump_tick and root. Returns whether it was sent by tick. */
bool sinew_expand_head(const sinew_stream_format *stream, const sinew_quantised *frame,
                       sinew_output *pose);

/* Writes each carried bone at its index in the rig; or, if packed, one after another. */
void sinew_expand_bones(const sinew_stream_format *stream, const sinew_quantised *frame,
                        bool packed, sinew_transform *bones);

#endif
