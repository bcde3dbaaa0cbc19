/* Forward and backward reaching IK (Aristidou and Lasenby, 2011). */

#include "modifiers/shared/iterative_ik.h"
#include "modifiers/types.h"

static bool has_several_hinges(const sinew_sketch *sketch)
{
    size_t hinges = 0;
    for (size_t i = 1; i < sketch->count; i++) {
        hinges += !sinew_vec3_is_zero(sketch->limits[i].hinge);
    }
    return hinges > 1;
}

/* Puts the tip on the target and restores the lengths toward the root. The other half of the
 * method, from the root outward, is the way that every iteration ends. */
static void reach_backward(sinew_sketch *sketch)
{
    /* A run of hinges hands all of a sideways gap to the bone above it, which would overshoot. */
    if (has_several_hinges(sketch)) {
        sinew_sketch_sweep(sketch, 0, sinew_point_at_target);
    }
    sketch->points[sketch->count] = sketch->target;
    for (size_t i = sketch->count - 1; i > 0; i--) {
        sinew_vec3 way = sinew_vec3_sub(sketch->points[i + 1], sketch->points[i]);
        sinew_quat turn = sinew_limit_turn(&sketch->limits[i], sketch->segments[i], way);
        sketch->points[i] =
            sinew_vec3_sub(sketch->points[i + 1], sinew_quat_rotate(turn, sketch->segments[i]));
    }
}

static sinew_status build(sinew_build *build)
{
    return sinew_iterative_build(build, false);
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    sinew_iterative_step(step, pose, reach_backward);
}

const sinew_modifier_type sinew_fabrik_ik_type = {
    SINEW_ITERATIVE_TYPE,
    .name = "fabrik_ik",
    .meaning = "Brings the tip of a chain of any length to a target by dragging its joints after "
               "it. The first choice for a chain without limits. Godot: FABRIK3D.",
    .example = "{\"root_bone\": \"Tail0\", \"end_bone\": \"Tail4\", \"target\": [0.2, 1.15, -0.3]}",
    .build = build,
    .step = step,
};
