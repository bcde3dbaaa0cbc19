#include "modifiers/shared/rows.h"

#include "math/algebra.h"
#include "settings/retired.h"

/* clang-format off */
#define TRANSLATION_ROW                                                                            \
    {SINEW_ROW(POINT, sinew_anchor, translation), SINEW_PRESENCE(sinew_anchor, has_translation),   \
     .unit = "m", .live = true, .meaning = "Its place in the world."}
/* clang-format on */

const sinew_row sinew_point_anchor_rows[] = {TRANSLATION_ROW, {0}};
_Static_assert(offsetof(sinew_anchor, rotation) == SINEW_RETIRED_ROTATION,
               "a point's retired rotation goes here");

const sinew_row sinew_anchor_rows[] = {
    TRANSLATION_ROW,
    {SINEW_ROW(ROTATION, sinew_anchor, rotation), SINEW_PRESENCE(sinew_anchor, has_rotation),
     .live = true, .meaning = "Its rotation in the world."},
    {0},
};

sinew_affine sinew_anchor_frame(const sinew_step *step, const sinew_anchor *anchor)
{
    return (sinew_affine){
        sinew_step_vector(step, sinew_quat_rotate(anchor->rotation, sinew_axis(0))),
        sinew_step_vector(step, sinew_quat_rotate(anchor->rotation, sinew_axis(1))),
        sinew_step_vector(step, sinew_quat_rotate(anchor->rotation, sinew_axis(2))),
        sinew_step_point(step, anchor->translation),
    };
}

sinew_status sinew_plan_bone(sinew_build *build, sinew_bone given, const char *field,
                             const char *role)
{
    sinew_bone *bone = sinew_build_allocate(build, 1, sizeof *bone);
    if (!bone) {
        return SINEW_NO_MEMORY;
    }
    build->plan = bone;
    *bone = given != SINEW_NO_BONE ? given : sinew_rig_find(build->rig, role);
    if (*bone == SINEW_NO_BONE) {
        return sinew_fail(build->error, SINEW_INVALID, field, "is required, as the rig has no %s",
                          role);
    }
    return SINEW_OK;
}
