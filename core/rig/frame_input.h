/* A frame's root and bones: checking them, and laying them over the input that is held. */
#ifndef SINEW_CORE_RIG_FRAME_INPUT_H
#define SINEW_CORE_RIG_FRAME_INPUT_H

#include <sinew/frame.h>

#include "character/workspace.h"

/* The first is for callers without a world, and uses the kernels that every machine has. */
sinew_status sinew_intake_check(const sinew_rig *rig, const sinew_frame *frame, sinew_error *error);
sinew_status sinew_intake_check_with(const sinew_kernels *kernels, const sinew_rig *rig,
                                     const sinew_frame *frame, sinew_error *error);

sinew_placement sinew_intake_root(const sinew_placement *held, const sinew_frame *frame);

/* workspace may be NULL for a frame in local space. */
void sinew_intake_bones(sinew_workspace *workspace, const sinew_rig *rig, const sinew_frame *frame,
                        sinew_transform *locals);

#endif
