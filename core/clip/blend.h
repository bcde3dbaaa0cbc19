/* Clips that play at one phase, bound to a rig. It shares their keys, and holds only what says
 * where each track goes. */
#ifndef SINEW_CORE_CLIP_BLEND_H
#define SINEW_CORE_CLIP_BLEND_H

#include "clip/clip.h"
#include "clip/sampler.h"

typedef struct sinew_bound_clip {
    const sinew_compiled_clip *clip;
    /* Between them they add to every sum: its keyed tracks, and constants for the others. */
    sinew_bound_tracks *sets;
    size_t set_count;
} sinew_bound_clip;

typedef struct sinew_blend {
    const sinew_sampler *sampler;
    sinew_bound_clip *clips;
    size_t clip_count;

    /* A part of a bone that is the same in all the clips at all times is here, and has no sum. */
    sinew_transform *constants;
    size_t bone_count;
    uint32_t *offsets; /* Of each sum, among a pose's floats. Rotations come first. */
    size_t sum_count, rotation_count;

    /* Nor has a rotation that differs between the clips, but that none keys. */
    float *held_rows;
    uint32_t *held_offsets;
    size_t held_count;
} sinew_blend;

typedef struct sinew_blend_def {
    const sinew_rig *rig;
    sinew_bone top; /* Bones that are not at or below it stay at rest. SINEW_NO_BONE: none do. */
    const sinew_compiled_clip *const *clips; /* They must outlive the blend. */
    size_t clip_count;
    sinew_simd simd;
} sinew_blend_def;

/* Refuses a clip that names bones, if the rig has none of them. */
sinew_status sinew_clip_check_rig(const sinew_compiled_clip *clip, const sinew_rig *rig,
                                  sinew_error *error);

/* False if the arena runs out. */
bool sinew_blend_build(sinew_blend *blend, sinew_arena *arena, const sinew_blend_def *def);

/* How many sums to give sinew_blend_sample() to work in. */
static inline size_t sinew_blend_scratch_count(const sinew_blend *blend)
{
    return blend->sum_count + SINEW_MOST_TRACK_LANES;
}

/* Writes every bone, and only finite numbers. The clips' weights add up to 1. */
void sinew_blend_sample(const sinew_blend *blend, const float *weights, double phase,
                        sinew_track_sum *scratch, sinew_transform *pose);

#endif
