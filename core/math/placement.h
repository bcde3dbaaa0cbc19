/* Between the world, in doubles, and a character's skeleton space, in floats. Differences are
 * taken before rounding, so the distance from the origin costs no precision. */
#ifndef SINEW_CORE_MATH_PLACEMENT_H
#define SINEW_CORE_MATH_PLACEMENT_H

#include "math/algebra.h"
#include "math/elementary.h"

static inline sinew_vec3 sinew_point_sub(sinew_point a, sinew_point b)
{
    return (sinew_vec3){(float)(a.x - b.x), (float)(a.y - b.y), (float)(a.z - b.z)};
}

static inline sinew_point sinew_point_add(sinew_point p, sinew_vec3 v)
{
    return (sinew_point){p.x + (double)v.x, p.y + (double)v.y, p.z + (double)v.z};
}

static inline sinew_point sinew_point_lerp(sinew_point a, sinew_point b, double t)
{
    return (sinew_point){a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t, a.z + (b.z - a.z) * t};
}

/* World metres in one of the character's: the cube root of the root's volume. */
static inline float sinew_placement_size(const sinew_placement *root)
{
    float x = fabsf(root->scale.x), y = fabsf(root->scale.y), z = fabsf(root->scale.z);
    return x == y && y == z ? x : (float)sinew_cube_root((double)x * (double)y * (double)z);
}

/* The root's axes in the world, of unit length but mirrored as it is. */
static inline sinew_affine sinew_placement_axes(const sinew_placement *root)
{
    sinew_vec3 signs = sinew_vec3_signs(root->scale);
    return sinew_affine_from(&(sinew_transform){.rotation = root->rotation, .scale = signs});
}

/* The root without its translation. */
static inline sinew_affine sinew_placement_linear(const sinew_placement *root)
{
    return sinew_affine_from(&(sinew_transform){.rotation = root->rotation, .scale = root->scale});
}

static inline sinew_point sinew_to_world(const sinew_placement *root, sinew_vec3 point)
{
    sinew_vec3 offset = sinew_quat_rotate(root->rotation, sinew_vec3_mul(point, root->scale));
    return sinew_point_add(root->translation, offset);
}

static inline sinew_vec3 sinew_to_skeleton(const sinew_placement *root, sinew_point point)
{
    sinew_vec3 v = sinew_quat_unrotate(root->rotation, sinew_point_sub(point, root->translation));
    return (sinew_vec3){v.x / root->scale.x, v.y / root->scale.y, v.z / root->scale.z};
}

/* See sinew_step.carry. It is rigid, so that a change of scale does not count as motion. */
sinew_affine sinew_placement_carry(const sinew_placement *from, const sinew_placement *to);

#endif
