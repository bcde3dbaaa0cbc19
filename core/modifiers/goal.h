/* What the modifiers that reach for a point, or aim at one, have in common. */
#ifndef SINEW_CORE_MODIFIERS_GOAL_H
#define SINEW_CORE_MODIFIERS_GOAL_H

#include <sinew/modifier.h>

#include "algebra.h"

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

/* The length of the line that shows a direction or a limit, in metres. */
#define SINEW_POINTER_LENGTH 0.25f

/* A handle on the goal, which drags the setting at path if there is one, and a line to it. */
static inline void sinew_draw_goal(const sinew_step *step, const char *role, const char *path,
                                   sinew_vec3 from, sinew_vec3 goal)
{
    sinew_step_draw(step, (sinew_shape){SINEW_GIZMO_POINT, role, path, goal, goal});
    sinew_step_draw(step, (sinew_shape){SINEW_GIZMO_LINE, role, NULL, from, goal});
}

#endif
