/* What the modifiers that reach for a point, or aim at one, have in common. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_GOAL_H
#define SINEW_CORE_MODIFIERS_SHARED_GOAL_H

#include <sinew/modifier.h>

#include "math/algebra.h"

/* Each part held within most either way; one that is not a number too. */
static inline sinew_vec3 sinew_bounded(sinew_vec3 v, float most)
{
    return (sinew_vec3){sinew_clamp(v.x, -most, most), sinew_clamp(v.y, -most, most),
                        sinew_clamp(v.z, -most, most)};
}

/* Keeps a point or an offset near enough that its square is finite, so that it is fit for state. */
static inline sinew_vec3 sinew_within_range(sinew_vec3 v)
{
    return sinew_bounded(v, 1e15f);
}

/* sinew_quat_arc() for inner loops. Short of a wide turn, neither vector needs to be made unit. */
static inline sinew_quat sinew_quick_arc(sinew_vec3 from, sinew_vec3 to)
{
    float lengths = sinew_sqrt(sinew_vec3_dot(from, from) * sinew_vec3_dot(to, to));
    float w = lengths + sinew_vec3_dot(from, to);
    if (!(w > 0.1f * lengths && lengths > 1e-12f && lengths < 1e12f)) {
        return sinew_quat_arc(from, to);
    }
    sinew_vec3 axis = sinew_vec3_cross(from, to);
    return sinew_quat_unit((sinew_quat){axis.x, axis.y, axis.z, w});
}

/* The direction of v within a space, at some length: the inverse, without its division. Zero if
 * the space is flat. */
static inline sinew_vec3 sinew_direction_within(const sinew_affine *space, sinew_vec3 v)
{
    sinew_affine cofactors = {sinew_vec3_cross(space->y, space->z),
                              sinew_vec3_cross(space->z, space->x),
                              sinew_vec3_cross(space->x, space->y)};
    float determinant = sinew_vec3_dot(space->x, cofactors.x);
    return sinew_vec3_scale(sinew_affine_unrotate(&cofactors, v),
                            (float)((determinant > 0) - (determinant < 0)));
}

/* The length of the line that shows a direction or a limit, in metres. */
#define SINEW_POINTER_LENGTH 0.25f

/* A handle on the goal, which drags the setting at path if there is one, and a line to it. */
static inline void sinew_draw_goal(const sinew_step *step, const char *role, const char *path,
                                   sinew_vec3 from, sinew_vec3 goal)
{
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_POINT, role, path, goal, goal});
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, role, NULL, from, goal});
}

#endif
