/* Rounds a pose to one level's grid, and measures what that does to its joints. */
#ifndef SINEW_CORE_COMPACT_ROUNDING_H
#define SINEW_CORE_COMPACT_ROUNDING_H

#include "compact/stream.h"

/* A checked pose or frame. */
typedef struct sinew_compact_input {
    bool by_tick;
    int64_t tick, jump_tick;
    double time;
    sinew_placement root;
    const sinew_transform *bones; /* All of the rig's. */
} sinew_compact_input;

/* A number as it was given, and as it will be decoded. */
typedef double sinew_pair __attribute__((vector_size(16)));

/* A joint in the world, both ways. */
typedef struct sinew_joint_error {
    sinew_pair axes[3][3];
    double error[3];
} sinew_joint_error;

/* Fills in the root's place and the body at the frame's level. joint_errors is scratch space for
 * one more than the table's depth. Returns the furthest that any joint is from its place in the
 * world: infinite if a number is too large for its word, or for a double. */
typedef double sinew_pose_rounder(const sinew_stream_format *stream,
                                  const sinew_compact_input *input, sinew_joint_error *joint_errors,
                                  sinew_quantised *frame);

sinew_pose_rounder sinew_round_pose_scalar, sinew_round_pose_avx2;

#endif
