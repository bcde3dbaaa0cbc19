/* Holds one pose to a profile's bounds: where it is, and how fast it came from the last. */
#ifndef SINEW_SERVER_POSE_BOUNDS_H
#define SINEW_SERVER_POSE_BOUNDS_H

#include "room/room_character.h"

typedef struct sinew_bounded_pose {
    sinew_placement root;
    sinew_transform *locals;
    sinew_affine *skeleton; /* The same bones in skeleton space. */
} sinew_bounded_pose;

/* What a bone hands down to its children. */
typedef struct sinew_bone_allowance {
    float least_scale, most_scale; /* Factors on the rest: at most 1, and at least 1. */
    bool is_rescaled;              /* By this frame, here or above. */
    float offset;                  /* Metres that the trunk's bones have been moved so far. */
    bool is_moved;                 /* Whether this frame moved any of those. */
} sinew_bone_allowance;

/* Each array has an entry for each bone. */
typedef struct sinew_corrector {
    const sinew_bounds_def *bounds;
    const sinew_rig *rig;
    sinew_bone hips, head; /* SINEW_NO_BONE where the rig has none. */
    sinew_vec3 root_scale; /* The authority's. */
    sinew_bounded_pose before, pose;
    sinew_transform *wanted;
    sinew_bone_allowance *allowances;

    sinew_error *correction; /* Gets the first reason. */
    size_t changes;
    bool has_changed_bones;
    unsigned changed_root_parts;
} sinew_corrector;

/* Where to put the reason for one more change, to those parts of the root, or for 0 to bones. */
static inline sinew_error *sinew_corrector_change(sinew_corrector *c, unsigned root_parts)
{
    c->has_changed_bones |= root_parts == 0;
    c->changed_root_parts |= root_parts;
    return c->changes++ == 0 ? c->correction : NULL;
}

/* The root without its place, its heading and the authority's scale. A game that lets roots lie on
 * their side has an up of its own, so there the tilt is left out too. */
sinew_affine sinew_corrector_lean(const sinew_corrector *c, const sinew_placement *root);

/* Holds offsets, scales, tilt, joints and depth, and fills in pose.skeleton. What is as it was
 * before stays so, even if an authority put it out of bounds. */
void sinew_bounds_hold_shape(sinew_corrector *c);

/* Then holds the motion over the seconds that end at time, and charges it to spent. */
void sinew_bounds_hold_speed(sinew_corrector *c, sinew_motion_spent *spent, double time,
                             double seconds);

#endif
