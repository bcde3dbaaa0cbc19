/* retarget's settings, and the bones that they match. */
#ifndef SINEW_CORE_MODIFIERS_RETARGET_PLAN_H
#define SINEW_CORE_MODIFIERS_RETARGET_PLAN_H

#include "math/algebra.h"

#include <sinew/modifier.h>

enum { RETARGET_ALL, RETARGET_HUMANOID, RETARGET_CUSTOM };

typedef struct retarget_pair {
    const char *source;
    sinew_bone bone;
} retarget_pair;

typedef struct retarget_settings {
    int32_t profile;
    SINEW_LIST_OF(retarget_pair) bones;
    bool use_global_pose;
    bool position, rotation, scale;
    float motion_scale;
    bool has_motion_scale;
    bool align_rests;
} retarget_settings;

typedef struct retarget_match {
    sinew_bone source, bone;
    sinew_affine before, after; /* A and B. */
    sinew_quat offset;          /* With aligned rests: B's counterpart. */

    /* If A and B only turn and scale evenly, as they nearly always do, these stand in for them. */
    bool is_plain;
    sinew_quat turn_before, turn_after;
    float growth;
} retarget_match;

typedef struct retarget_plan {
    retarget_match *matches; /* The target's parents first. */
    size_t count;
    bool aligned;
    bool mirrored;     /* Some rest has a negative scale, so rotations alone do not compose. */
    sinew_quat facing; /* Takes the source's forward to the target's. */
    sinew_bone hips;
    float motion_scale;
} retarget_plan;

static inline bool retarget_is_even(sinew_vec3 scale)
{
    return scale.x > 0 && fabsf(scale.y - scale.x) + fabsf(scale.z - scale.x) <= 1e-5f * scale.x;
}

sinew_status sinew_retarget_build(sinew_build *build);

#endif
