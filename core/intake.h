/* A frame's root and bones: checking them, and laying them over the input that is held. */
#ifndef SINEW_CORE_INTAKE_H
#define SINEW_CORE_INTAKE_H

#include <sinew/frame.h>

#include "workspace.h"

sinew_status sinew_intake_check(const sinew_rig *rig, const sinew_frame *frame, sinew_error *error);

sinew_placement sinew_intake_root(const sinew_placement *held, const sinew_frame *frame);
void sinew_intake_bones(sinew_workspace *workspace, const sinew_rig *rig, const sinew_frame *frame,
                        sinew_transform *locals);

#endif
