/* Where two capsules' axes are nearest. */
#ifndef SINEW_CORE_MODIFIERS_RAGDOLL_SEGMENTS_H
#define SINEW_CORE_MODIFIERS_RAGDOLL_SEGMENTS_H

#include "modifiers/ragdoll/vectors.h"

typedef struct ragdoll_nearest {
    float first, second; /* From 0 to 1 along each. */
    vector between;      /* From the second's point to the first's. */
} ragdoll_nearest;

/* Each is a start and a span, which may be zero. */
static inline ragdoll_nearest sinew_ragdoll_nearest(vector a, vector u, vector b, vector v)
{
    const float tiny = 1e-9f;
    vector apart = a - b;
    float uu = dot(u, u) + tiny, vv = dot(v, v) + tiny, uv = dot(u, v);
    float ua = dot(u, apart), va = dot(v, apart);
    float s = sinew_clamp((uv * va - vv * ua) / sinew_max(uu * vv - uv * uv, tiny * tiny), 0, 1);
    float t = sinew_clamp((uv * s + va) / vv, 0, 1);
    s = sinew_clamp((uv * t - ua) / uu, 0, 1);
    return (ragdoll_nearest){s, t, apart + u * s - v * t};
}

#endif
