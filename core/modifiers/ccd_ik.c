/* IK by cyclic coordinate descent. */

#include "modifiers/shared/iterative_ik.h"
#include "modifiers/types.h"

static void descend(sinew_sketch *sketch)
{
    for (size_t first = sketch->count; first-- > 0;) {
        sinew_sketch_sweep(sketch, first, sinew_point_at_target);
    }
}

static sinew_status build(sinew_build *build)
{
    return sinew_iterative_build(build, true);
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    sinew_iterative_step(step, pose, descend);
}

const sinew_modifier_type sinew_ccd_ik_type = {
    SINEW_ITERATIVE_TYPE,
    .name = "ccd_ik",
    .meaning = "Brings the tip of a chain to a target by turning one joint at a time, from the "
               "tip. It curls the end most, and suits hinges and cones. Its cost grows with the "
               "square of the chain's length. Godot: CCDIK3D.",
    .example = "{\"root_bone\": \"Tail0\", \"end_bone\": \"Tail4\", \"target\": [0.2, 1.15, -0.3]}",
    .build = build,
    .step = step,
};
