/* Turns the bones of a frame in skeleton space into local transforms. */
#ifndef SINEW_CORE_RIG_SKELETON_INPUT_H
#define SINEW_CORE_RIG_SKELETON_INPUT_H

#include "rig/frame_input.h"

/* Each holds a frame's bones, which parts of them it gives, and the open pose that they go into. */
typedef void sinew_skeleton_input_function(const sinew_frame_scratch *frames, size_t count);

sinew_skeleton_input_function SINEW_LANE_NAMES(sinew_skeleton_input);

#endif
