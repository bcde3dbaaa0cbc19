/* Compact poses: one character's poses or frames as a few dozen bytes each, over any transport.
 *
 *     sender:      sinew_compact_encoder_push_pose(encoder, pose, &error);
 *                  for each receiver:
 *                      sinew_compact_encoder_write(encoder, its receipt, bytes, ...);
 *     receiver:    if (sinew_compact_decoder_read(decoder, bytes, size, &error) == SINEW_OK)
 *                      sinew_compact_decoder_pose(decoder, bones, &pose);
 *                  send back sinew_compact_decoder_receipt(decoder);
 *
 * No joint comes out further from its place in the world than the precision, a bone at rest comes
 * out exactly at rest, and what comes out depends only on the pose that went in. The bytes and the
 * values are the same on every machine; docs/compact.md specifies them.
 *
 * Only the create calls allocate. One thread at a time may use an encoder or a decoder. */
#ifndef SINEW_COMPACT_H
#define SINEW_COMPACT_H

#include "frame.h"
#include "rig.h"

SINEW_BEGIN_DECLARATIONS

/* ---- What all streams of a rig share ---- */

/* How much of the body each bone moves. Immutable, so threads may share it. */
typedef struct sinew_compact_table sinew_compact_table;

typedef struct sinew_compact_table_def {
    size_t size;
    const sinew_rig *rig;
    const char *simd; /* As for a world. NULL or empty: the best that this machine has. */
    sinew_allocator allocator;
} sinew_compact_table_def;

/* The table keeps the rig alive, and encoders and decoders keep the table alive, so they may be
 * destroyed in any order. Every destroy call here takes NULL. */
SINEW_API sinew_status sinew_compact_table_create(const sinew_compact_table_def *def,
                                                  sinew_compact_table **table, sinew_error *error);
SINEW_API void sinew_compact_table_destroy(sinew_compact_table *table);

/* Names the frames that a receiver has. A decoder makes it, and an encoder takes any value safely:
 * one that is stale or made up costs bytes or a refusal. */
typedef uint32_t sinew_compact_receipt;

enum {
    SINEW_COMPACT_WHOLE = 0,   /* The receiver has nothing, or has skipped a frame. */
    SINEW_COMPACT_IN_STEP = 1, /* It has read every frame from a whole pose to the one before. */
};

enum { SINEW_COMPACT_MAX_HISTORY = 255 };
#define SINEW_COMPACT_MIN_PRECISION 1e-6f
#define SINEW_COMPACT_MAX_PRECISION 1.0f

/* ---- Sending ---- */

typedef struct sinew_compact_encoder sinew_compact_encoder;

typedef struct sinew_compact_encoder_def {
    size_t size;
    const sinew_compact_table *table;
    float precision;    /* Metres in the world. 0: a millimetre. */
    uint32_t tick_rate; /* Gives decoded poses their time. 0: 60. */

    /* The bones to carry, in any order. NULL: all. With a count of 0, only the root. The precision
     * holds for a receiver that has the sender's values for the others. */
    const sinew_bone *bones;
    size_t bone_count;

    /* Earlier frames kept to make deltas from, at about 40 bytes a bone each: 2 to
     * SINEW_COMPACT_MAX_HISTORY. 0: 2, which is all that a reliable transport needs. Over another,
     * cover a round trip and some loss. */
    uint32_t history;

    bool takes_frames; /* Makes room to hold the last input, for push_frame. */
    sinew_allocator allocator;
} sinew_compact_encoder_def;

SINEW_API sinew_status sinew_compact_encoder_create(const sinew_compact_encoder_def *def,
                                                    sinew_compact_encoder **encoder,
                                                    sinew_error *error);
SINEW_API void sinew_compact_encoder_destroy(sinew_compact_encoder *encoder);

/* Quantises a pose as the stream's next frame. It reads only tick, jump_tick, root, bones and
 * bone_count, which must be the rig's. Numbers that a world would refuse are SINEW_INVALID, and
 * change nothing. */
SINEW_API sinew_status sinew_compact_encoder_push_pose(sinew_compact_encoder *encoder,
                                                       const sinew_output *pose,
                                                       sinew_error *error);

/* The same for a frame's tick or time, root and channels, which must be in local space. As in a
 * world, what it leaves out keeps its value from the frames before. Variables and events, and so
 * teleports, are not carried. */
SINEW_API sinew_status sinew_compact_encoder_push_frame(sinew_compact_encoder *encoder,
                                                        const sinew_frame *frame,
                                                        sinew_error *error);

/* Writes the newest frame as a delta from those that the receipt names; or as a whole pose, if the
 * history lacks them. Equal receipts give equal bytes, and all give the receiver the same values.
 *
 * Sets *size to the length. If that is more than capacity it gives SINEW_LIMIT, so a call with a
 * capacity of 0 measures it. Before the first push it gives SINEW_NOT_FOUND. */
SINEW_API sinew_status sinew_compact_encoder_write(const sinew_compact_encoder *encoder,
                                                   sinew_compact_receipt receipt, void *bytes,
                                                   size_t capacity, size_t *size,
                                                   sinew_error *error);

/* The same for a sender that keeps count of what has arrived, and so needs no receipts. The
 * receiver has the frame lead before the newest, and unless gap is 0 the one gap before that. With
 * a lead of 0 or beyond the history it writes a whole pose, which tells nothing of any earlier
 * frame. */
SINEW_API sinew_status sinew_compact_encoder_write_from(const sinew_compact_encoder *encoder,
                                                        uint32_t lead, uint32_t gap, void *bytes,
                                                        size_t capacity, size_t *size,
                                                        sinew_error *error);

/* ---- Receiving ---- */

typedef struct sinew_compact_decoder sinew_compact_decoder;

/* It learns the precision, the tick rate and the bones from each whole pose. */
typedef struct sinew_compact_decoder_def {
    size_t size;
    const sinew_compact_table *table;
    uint32_t history; /* As the encoder's, and best no shorter. */
    sinew_allocator allocator;
} sinew_compact_decoder_def;

SINEW_API sinew_status sinew_compact_decoder_create(const sinew_compact_decoder_def *def,
                                                    sinew_compact_decoder **decoder,
                                                    sinew_error *error);
SINEW_API void sinew_compact_decoder_destroy(sinew_compact_decoder *decoder);

/* Takes in one compact pose. They may come late, twice or not at all. A refusal changes nothing,
 * and any whole pose starts the stream again.
 *
 *     SINEW_INVALID       It is damaged.
 *     SINEW_NOT_FOUND     It is a delta from a frame that this decoder lacks.
 *     SINEW_PROTOCOL      It is of another rig.
 *     SINEW_UNSUPPORTED   It is of a later format. */
SINEW_API sinew_status sinew_compact_decoder_read(sinew_compact_decoder *decoder, const void *bytes,
                                                  size_t size, sinew_error *error);

/* What to tell the encoder. SINEW_COMPACT_WHOLE until a pose has been read. */
SINEW_API sinew_compact_receipt sinew_compact_decoder_receipt(const sinew_compact_decoder *decoder);

/* These two give what was last read, or false if nothing has been. The array has room for every
 * bone of the rig. All numbers are finite, but a world may still find them out of its range. */

/* Sets the pose's tick, time, jump_tick, root, bones and bone_count. It writes only the bones that
 * are carried, so start the array as the rest pose or as your own input. A frame that was sent by
 * time has a tick of 0. */
SINEW_API bool sinew_compact_decoder_pose(const sinew_compact_decoder *decoder,
                                          sinew_transform *bones, sinew_output *pose);

/* Sets the frame's by_tick, tick, time, root_parts, root, space and transforms, which points to
 * values and, until the next read, into the decoder. */
SINEW_API bool sinew_compact_decoder_frame(const sinew_compact_decoder *decoder,
                                           sinew_transform *values, sinew_frame *frame);

/* Writes what was last read as a whole pose, as sinew_compact_encoder_write() would have. Another
 * decoder that reads it can take the stream over from there. */
SINEW_API sinew_status sinew_compact_decoder_write(const sinew_compact_decoder *decoder,
                                                   void *bytes, size_t capacity, size_t *size,
                                                   sinew_error *error);

/* The stream's precision, and the bones that it carries, parents first: 0 and none until a pose has
 * been read. The list is good until the next read. */
SINEW_API float sinew_compact_decoder_precision(const sinew_compact_decoder *decoder);
SINEW_API const sinew_bone *sinew_compact_decoder_bones(const sinew_compact_decoder *decoder,
                                                        size_t *count);

SINEW_END_DECLARATIONS

#endif
