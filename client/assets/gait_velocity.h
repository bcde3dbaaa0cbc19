/* Where a gait belongs in a blend. */
#ifndef SINEW_ASSETS_GAIT_VELOCITY_H
#define SINEW_ASSETS_GAIT_VELOCITY_H

#include <sinew/clip.h>

/* For a humanoid with two feet. locals and skeleton have room for each bone. */
sinew_vec3 sinew_velocity_from_feet(const sinew_rig *rig, sinew_clip_reader *clip,
                                    sinew_transform *locals, sinew_affine *skeleton);

/* Rounds a measured velocity for a character file. */
sinew_vec3 sinew_tidy_velocity(sinew_vec3 velocity);

#endif
