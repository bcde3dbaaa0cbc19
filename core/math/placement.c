#include "math/placement.h"

#include <sinew/rig.h>

#include <string.h>

sinew_affine sinew_placement_carry(const sinew_placement *from, const sinew_placement *to)
{
    sinew_affine now = sinew_placement_axes(to);
    sinew_affine carry = sinew_affine_identity();
    /* Exactly the identity while the root does not turn, so that rounding stirs nothing. */
    if (memcmp(&from->rotation, &to->rotation, sizeof to->rotation) != 0) {
        sinew_placement unflipped = {.rotation = from->rotation, .scale = to->scale};
        sinew_affine then = sinew_placement_axes(&unflipped);
        carry.x = sinew_affine_unrotate(&now, then.x);
        carry.y = sinew_affine_unrotate(&now, then.y);
        carry.z = sinew_affine_unrotate(&now, then.z);
    }
    sinew_vec3 behind = sinew_point_sub(from->translation, to->translation);
    carry.origin =
        sinew_vec3_scale(sinew_affine_unrotate(&now, behind), 1 / sinew_placement_size(to));
    return carry;
}

/* A scale that flips would pass through zero, so it flips at the end instead. */
static float scale_between(float a, float b, float t)
{
    float size = sinew_lerp(fabsf(a), fabsf(b), t);
    return a < 0 ? -size : size;
}

sinew_placement sinew_placement_between(const sinew_placement *a, const sinew_placement *b,
                                        double t)
{
    bool turns = memcmp(&a->rotation, &b->rotation, sizeof a->rotation) != 0;
    float share = sinew_min((float)t, 0.999999f);
    return (sinew_placement){
        sinew_point_lerp(a->translation, b->translation, t),
        turns ? sinew_quat_nlerp(a->rotation, b->rotation, share) : a->rotation,
        {scale_between(a->scale.x, b->scale.x, share), scale_between(a->scale.y, b->scale.y, share),
         scale_between(a->scale.z, b->scale.z, share)},
    };
}

sinew_placement sinew_place(const sinew_placement *root, const sinew_affine *skeleton)
{
    sinew_affine linear = sinew_placement_linear(root);
    sinew_affine turned = sinew_affine_mul(&linear, skeleton);
    sinew_transform parts = sinew_affine_split(&turned);
    return (sinew_placement){sinew_point_add(root->translation, parts.translation), parts.rotation,
                             parts.scale};
}
