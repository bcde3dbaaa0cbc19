/* Splits poses into a root that travels and turns on the ground, and what is left above it. */
#ifndef SINEW_CORE_CLIP_ROOT_MOTION_H
#define SINEW_CORE_CLIP_ROOT_MOTION_H

#include <sinew/rig.h>

#include "clip/format.h"

/* Changes the poses, and fills a key for each. skeleton has room for a matrix for each bone. */
void sinew_root_motion_extract(const sinew_rig *rig, sinew_transform *poses, size_t pose_count,
                               sinew_affine *skeleton, sinew_root_key *keys);

#endif
