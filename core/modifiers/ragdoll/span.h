/* The bones between two bodies, taken as one rigid transform and one scale. */
#ifndef SINEW_CORE_MODIFIERS_RAGDOLL_SPAN_H
#define SINEW_CORE_MODIFIERS_RAGDOLL_SPAN_H

#include "modifiers/ragdoll/vectors.h"
#include "rig/rig.h"

/* A mirror is a half turn at a negative scale, so every rotation here is a proper one. An uneven
 * scale counts as its mean, but for the offset. */
typedef struct ragdoll_span {
    rotor rotation;
    vector offset;
    float scale;
    bool is_uneven;
} ragdoll_span;

#define RAGDOLL_NO_SPAN ((ragdoll_span){NO_TURN, NO_VECTOR, 1})

VECTOR_INLINE ragdoll_span sinew_ragdoll_scaled(ragdoll_span span, sinew_vec3 scale)
{
    span.offset *= sinew_vec4_of(scale);
    if (scale.y == scale.x && scale.z == scale.x) {
        span.scale *= scale.x;
        return span;
    }
    span.is_uneven = true;
    sinew_vec3 s = sinew_vec3_signs(scale);
    float sign = s.x * s.y * s.z;
    if (s.x != s.y || s.y != s.z) {
        span.rotation = compose((rotor){s.x == sign, s.y == sign, s.z == sign}, span.rotation);
    }
    span.scale *= sign * (fabsf(scale.x) + fabsf(scale.y) + fabsf(scale.z)) / 3;
    return span;
}

VECTOR_INLINE float sinew_ragdoll_mean_scale(sinew_vec3 scale)
{
    return sinew_ragdoll_scaled(RAGDOLL_NO_SPAN, scale).scale;
}

/* A bone's origin and its parent's axes, in the space of top, which may be SINEW_NO_BONE. */
VECTOR_INLINE ragdoll_span sinew_ragdoll_span(const sinew_rig *rig, const sinew_transform *locals,
                                              sinew_bone top, sinew_bone bone)
{
    ragdoll_span span = {NO_TURN, sinew_vec4_of(locals[bone].translation), 1};
    while ((bone = rig->links[bone].parent) != top) {
        rotor rotation = rotor_of(locals[bone].rotation);
        span = sinew_ragdoll_scaled(span, locals[bone].scale);
        span.rotation = compose(rotation, span.rotation);
        span.offset = sinew_vec4_of(locals[bone].translation) + rotate(rotation, span.offset);
    }
    return span;
}

#endif
