/* Checks a frame's root and bones against a rig. character/timeline.h checks its time. */
#ifndef SINEW_CORE_RIG_FRAME_CHECK_H
#define SINEW_CORE_RIG_FRAME_CHECK_H

#include <sinew/frame.h>
#include <sinew/rig.h>

#include "simd/kernels.h"

sinew_status sinew_frame_check(const sinew_kernels *kernels, const sinew_rig *rig,
                               const sinew_frame *frame, sinew_error *error);

#endif
