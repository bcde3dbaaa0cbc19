/* Splits poses into a root that travels and turns on the ground, and what is left above it. */
#ifndef SINEW_CORE_CLIP_ROOT_MOTION_H
#define SINEW_CORE_CLIP_ROOT_MOTION_H

#include <sinew/clip.h>

#include "clip/format.h"
#include "support/memory.h"

/* Changes poses, which are a copy of the source's, and fills a key for each. False if the arena has
 * no memory to work in. */
bool sinew_root_motion_extract(const sinew_clip_source *source, sinew_arena *arena,
                               sinew_transform *poses, sinew_root_key *keys);

#endif
