/* Vectors, rotations and matrices with one in each lane. */
#ifndef SINEW_CORE_SIMD_LANE_ALGEBRA_H
#define SINEW_CORE_SIMD_LANE_ALGEBRA_H

#include <sinew/base.h>

#include "simd/lanes.h"

typedef struct lane3 {
    lane x, y, z;
} lane3;

/* By columns. */
typedef struct lane3x3 {
    lane3 x, y, z;
} lane3x3;

LANE_INLINE lane lane_clamp01(lane x)
{
    return lane_min(lane_max(x, lane_all(0)), lane_all(1));
}

/* Whether a squared length can be rooted and divided by. A NaN cannot. */
LANE_INLINE lane_mask lane_is_usable(lane square)
{
    return lane_less(lane_all(1e-30f), square) & lane_less(square, lane_all(1e37f));
}

LANE_INLINE lane3 lane3_all(sinew_vec3 v)
{
    return (lane3){lane_all(v.x), lane_all(v.y), lane_all(v.z)};
}

LANE_INLINE lane3 lane3_load(const float *rows, int row)
{
    return (lane3){lane_load(rows, row), lane_load(rows, row + 1), lane_load(rows, row + 2)};
}

LANE_INLINE void lane3_store(float *rows, int row, lane3 v)
{
    lane_store(rows, row, v.x);
    lane_store(rows, row + 1, v.y);
    lane_store(rows, row + 2, v.z);
}

LANE_INLINE lane3 lane3_select(lane_mask mask, lane3 a, lane3 b)
{
    return (lane3){lane_select(mask, a.x, b.x), lane_select(mask, a.y, b.y),
                   lane_select(mask, a.z, b.z)};
}

LANE_INLINE lane3 lane3_add(lane3 a, lane3 b)
{
    return (lane3){a.x + b.x, a.y + b.y, a.z + b.z};
}

LANE_INLINE lane3 lane3_sub(lane3 a, lane3 b)
{
    return (lane3){a.x - b.x, a.y - b.y, a.z - b.z};
}

LANE_INLINE lane3 lane3_mul(lane3 a, lane3 b)
{
    return (lane3){a.x * b.x, a.y * b.y, a.z * b.z};
}

LANE_INLINE lane3 lane3_scale(lane3 v, lane s)
{
    return (lane3){v.x * s, v.y * s, v.z * s};
}

LANE_INLINE lane3 lane3_add_scaled(lane3 a, lane3 b, lane s)
{
    return lane3_add(a, lane3_scale(b, s));
}

LANE_INLINE lane lane3_dot(lane3 a, lane3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

LANE_INLINE lane3 lane3_cross(lane3 a, lane3 b)
{
    return (lane3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

LANE_INLINE lane3 lane3_flatten(lane3 v, lane3 axis)
{
    return lane3_sub(v, lane3_scale(axis, lane3_dot(v, axis)));
}

/* v at that length, or fallback where v has no direction. */
LANE_INLINE lane3 lane3_resize(lane3 v, lane length, lane3 fallback)
{
    lane square = lane3_dot(v, v);
    return lane3_select(lane_is_usable(square), lane3_scale(v, length / lane_sqrt(square)),
                        fallback);
}

LANE_INLINE lane3 lane3_unit(lane3 v)
{
    return lane3_resize(v, lane_all(1), lane3_all((sinew_vec3){0, 0, 0}));
}

LANE_INLINE lane3 lane4_vector(lane4 q)
{
    return (lane3){q.x, q.y, q.z};
}

LANE_INLINE lane4 lane4_load(const float *rows, int row)
{
    lane3 v = lane3_load(rows, row);
    return (lane4){v.x, v.y, v.z, lane_load(rows, row + 3)};
}

LANE_INLINE void lane4_store(float *rows, int row, lane4 q)
{
    lane3_store(rows, row, lane4_vector(q));
    lane_store(rows, row + 3, q.w);
}

LANE_INLINE lane4 lane4_select(lane_mask mask, lane4 a, lane4 b)
{
    lane3 v = lane3_select(mask, lane4_vector(a), lane4_vector(b));
    return (lane4){v.x, v.y, v.z, lane_select(mask, a.w, b.w)};
}

LANE_INLINE lane4 lane4_mul(lane4 a, lane4 b)
{
    lane3 u = lane4_vector(a), v = lane4_vector(b);
    lane3 part = lane3_add(lane3_add_scaled(lane3_scale(v, a.w), u, b.w), lane3_cross(u, v));
    return (lane4){part.x, part.y, part.z, a.w * b.w - lane3_dot(u, v)};
}

LANE_INLINE lane3 lane4_rotate(lane4 q, lane3 v)
{
    lane3 once = lane3_cross(lane4_vector(q), v), twice = lane3_add(once, once);
    return lane3_add(lane3_add_scaled(v, twice, q.w), lane3_cross(lane4_vector(q), twice));
}

LANE_INLINE lane3x3 lane3x3_from(lane4 q)
{
    lane x2 = q.x + q.x, y2 = q.y + q.y, z2 = q.z + q.z;
    lane xx = q.x * x2, yy = q.y * y2, zz = q.z * z2;
    lane xy = q.x * y2, yz = q.y * z2, zx = q.z * x2;
    lane wx = q.w * x2, wy = q.w * y2, wz = q.w * z2;
    return (lane3x3){{1 - (yy + zz), xy + wz, zx - wy},
                     {xy - wz, 1 - (zz + xx), yz + wx},
                     {zx + wy, yz - wx, 1 - (xx + yy)}};
}

LANE_INLINE lane3 lane3x3_apply(const lane3x3 *m, lane3 v)
{
    return lane3_add_scaled(lane3_add_scaled(lane3_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

LANE_INLINE lane3 lane3x3_apply_transposed(const lane3x3 *m, lane3 v)
{
    return (lane3){lane3_dot(m->x, v), lane3_dot(m->y, v), lane3_dot(m->z, v)};
}

/* The direction of m^-1 v, at some positive multiple of its length. */
LANE_INLINE lane3 lane3x3_undo(const lane3x3 *m, lane3 v)
{
    lane3x3 adjugate = {lane3_cross(m->y, m->z), lane3_cross(m->z, m->x), lane3_cross(m->x, m->y)};
    lane_mask mirrored = lane_less(lane3_dot(m->x, adjugate.x), lane_all(0));
    return lane3_scale(lane3x3_apply_transposed(&adjugate, v),
                       lane_select(mirrored, lane_all(-1), lane_all(1)));
}

/* Each lane's sinew_affine. */
LANE_INLINE void lane_gather_affine(const void *const *records, lane3x3 *linear, lane3 *origin)
{
    lane4 a = lane_gather(records, 0), b = lane_gather(records, 4), c = lane_gather(records, 8);
    *linear = (lane3x3){{a.x, a.y, a.z}, {a.w, b.x, b.y}, {b.z, b.w, c.x}};
    *origin = (lane3){c.y, c.z, c.w};
}

LANE_INLINE void lane_scatter_affine(void *const *records, const lane3x3 *m, lane3 origin)
{
    lane_scatter_to(records, 0, (lane4){m->x.x, m->x.y, m->x.z, m->y.x});
    lane_scatter_to(records, 4, (lane4){m->y.y, m->y.z, m->z.x, m->z.y});
    lane_scatter_to(records, 8, (lane4){m->z.z, origin.x, origin.y, origin.z});
}

#endif
