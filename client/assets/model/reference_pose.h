/* What a humanoid clip's motion says about its skeleton: how it stands, and where its floor is. */
#ifndef SINEW_ASSETS_REFERENCE_POSE_H
#define SINEW_ASSETS_REFERENCE_POSE_H

#include "model/model.h"

/* Makes the model's rig fit to be retargeted onto another, and warns of all but slight changes:
 *
 * - If the motion is not Y-up or misses the floor, a last bone above the others moves it.
 * - If the rest does not stand, a standing pose replaces it.
 *
 * pose holds the file's rest, with room for one more bone. Sampled into, it poses the new rig. */
void sinew_find_reference_pose(sinew_reader *reader, sinew_model *model, const sinew_rig *onto,
                               sinew_transform *pose);

#endif
