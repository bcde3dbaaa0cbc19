/* Whole messages as bytes: a heading, one or two frames, and the checksum. */
#ifndef SINEW_CORE_COMPACT_MESSAGE_H
#define SINEW_CORE_COMPACT_MESSAGE_H

#include "compact/stream.h"

typedef struct sinew_compact_message {
    const sinew_stream_format *stream;
    const sinew_quantised *frame;
    sinew_bases bases;             /* Without a base it is a whole pose. */
    const sinew_quantised *before; /* For that, the frame before; or NULL. */
} sinew_compact_message;

/* As sinew_compact_encoder_write(). */
sinew_status sinew_compact_message_write(const sinew_compact_message *message, void *bytes,
                                         size_t capacity, size_t *size, sinew_error *error);

#endif
