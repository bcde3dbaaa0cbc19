/* Puts a helper bone where its target is, so that what comes later carries it with its parent. */

#include "modifiers/shared/motion.h"
#include "modifiers/types.h"

typedef struct dynamic_settings {
    sinew_bone bone, target;
} dynamic_settings;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, dynamic_settings, bone), .required = true,
     .meaning = "The helper. From here on in the stack, it rides on its own parent."},
    {SINEW_ROW(BONE, dynamic_settings, target), .required = true,
     .meaning = "The bone whose position, rotation and scale it takes, at this place in the stack. "
                "For CAS's preserve_overlay, put this modifier before those that pose the arms."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const dynamic_settings *dynamic = build->settings;
    build->cost = (sinew_build_cost){.tick = 0.1, .climbs = 2, .moves = 1};
    if (sinew_rig_descends(build->rig, dynamic->target, dynamic->bone)) {
        return sinew_fail(build->error, SINEW_INVALID, "target",
                          "must not be \"%s\" or hang below it",
                          sinew_rig_bone_name(build->rig, dynamic->bone));
    }
    return SINEW_OK;
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const dynamic_settings *dynamic = step->settings;
    sinew_place_bone(pose, step->rig, dynamic->bone, *sinew_pose_global(pose, dynamic->target));
}

const sinew_modifier_type sinew_dynamic_bone_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "dynamic_bone",
    .meaning = "Not physics: makes a helper bone follow a target's animation while it hangs from "
               "another parent, such as a left-hand grip under the right hand. CAS: Dynamic Bones.",
    .example = "{\"bone\": \"Prop\", \"target\": \"LeftHand\"}",
    .rows = rows,
    .settings_size = sizeof(dynamic_settings),
    .build = build,
    .step = step,
};
