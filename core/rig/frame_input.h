/* Lays a checked frame over a character's last input. What the frame leaves out is kept. */
#ifndef SINEW_CORE_RIG_FRAME_INPUT_H
#define SINEW_CORE_RIG_FRAME_INPUT_H

#include <sinew/frame.h>

#include "rig/pose.h"

/* Working memory for a frame in skeleton space. Each member has room for the rig's bones. */
typedef struct sinew_frame_scratch {
    sinew_pose *pose;
    sinew_transform *globals;
    uint8_t *parts; /* The sinew_part bits that the frame gives. */
} sinew_frame_scratch;

sinew_placement sinew_frame_input_root(const sinew_placement *held, const sinew_frame *frame);

/* scratch may be NULL for a frame in local space. One in skeleton space gets only as far as the
 * scratch, so that several can share the lanes of sinew_frame_input_finish(). */
void sinew_frame_input_bones(const sinew_kernels *kernels, const sinew_frame_scratch *scratch,
                             const sinew_rig *rig, const sinew_frame *frame,
                             sinew_transform *locals);

enum { SINEW_MAX_SKELETON_FRAMES = 32 };

/* Their rigs may differ. */
void sinew_frame_input_finish(const sinew_kernels *kernels, const sinew_frame_scratch *frames,
                              size_t count);

#endif
