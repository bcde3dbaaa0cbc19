/* IK by the Jacobian transpose: every joint gives way to a pull on the tip. */

#include "modifiers/shared/iterative_ik.h"
#include "modifiers/types.h"

static sinew_quat give_way(sinew_vec3 to_tip, sinew_vec3 to_target, float max_turn)
{
    sinew_vec3 torque = sinew_vec3_cross(to_tip, sinew_vec3_sub(to_target, to_tip));
    sinew_vec3 axis = sinew_vec3_unit(torque);
    float size = sinew_vec3_dot(torque, axis), inertia = sinew_vec3_dot(to_tip, to_tip);
    if (!(size > 0 && inertia > 0)) {
        return sinew_quat_identity();
    }
    /* A far target pulls hard enough to swing the tip past it, and the chain would shiver. */
    float aligned = sinew_atan2(size, sinew_vec3_dot(to_tip, to_target));
    return sinew_quat_about(axis, sinew_min(sinew_min(size / inertia, aligned), max_turn));
}

static void pull(sinew_sketch *sketch)
{
    sinew_sketch_sweep(sketch, 0, give_way);
}

static sinew_status build(sinew_build *build)
{
    return sinew_iterative_build(build, false);
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    sinew_iterative_step(step, pose, pull);
}

const sinew_modifier_type sinew_jacobian_ik_type = {
    SINEW_ITERATIVE_TYPE,
    .name = "jacobian_ik",
    .meaning = "Brings the tip of a chain to a target by turning every joint a little, as if the "
               "tip were pulled. It spreads the bend, and is slow to leave a straight line. Godot: "
               "JacobianIK3D.",
    .example = "{\"root_bone\": \"Tail0\", \"end_bone\": \"Tail4\", \"target\": [0.2, 1.15, -0.3]}",
    .build = build,
    .step = step,
};
