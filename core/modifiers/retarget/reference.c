#include "modifiers/retarget/reference.h"

#include "modifiers/retarget/plan.h"

#include <sinew/stance.h>

#include <string.h>

retarget_reference sinew_retarget_rest(const sinew_rig *rig)
{
    return (retarget_reference){
        {rig, sinew_rig_rest_in_skeleton(rig)}, sinew_rig_rest(rig), sinew_rig_facing(rig)};
}

/* An upright figure goes on facing along the axis that it is nearest to. Any other faces +Z. */
static sinew_quat facing_once_standing(const retarget_reference *rest)
{
    if (sinew_vec3_unit(sinew_body_span(rest->body, ROLE_HIPS, ROLE_HEAD)).y < 0.7f) {
        return sinew_quat_identity();
    }
    sinew_vec3 ahead = sinew_quat_rotate(rest->facing, sinew_axis(2));
    if (fabsf(ahead.x) > fabsf(ahead.z)) {
        return sinew_quat_unit((sinew_quat){0, ahead.x > 0 ? 1.0f : -1.0f, 0, 1});
    }
    return ahead.z > 0 ? sinew_quat_identity() : (sinew_quat){0, 1, 0, 0};
}

/* model is a standing pose of the other rig, or NULL. */
static sinew_status stand_up(sinew_build *build, retarget_reference *rest, unsigned faults,
                             const retarget_reference *model)
{
    if (!faults) {
        return SINEW_OK;
    }
    size_t count = sinew_rig_bone_count(rest->body.rig);
    sinew_stance stance = {rest->body.rig,
                           sinew_build_allocate(build, count, sizeof *stance.locals),
                           sinew_build_allocate(build, count, sizeof *stance.skeleton)};
    if (!stance.locals || !stance.skeleton) {
        return SINEW_NO_MEMORY;
    }
    memcpy(stance.locals, rest->locals, count * sizeof *stance.locals);
    memcpy(stance.skeleton, rest->body.skeleton, count * sizeof *stance.skeleton);
    build->cost.planning += 1.5 * (double)count;

    sinew_quat facing = faults == SINEW_REST_SHRUGS ? rest->facing : facing_once_standing(rest);
    if (model && sinew_stance_borrow(&stance, model->body.rig)) {
        facing = model->facing;
    } else if (!sinew_stance_stand_up(&stance, faults, facing)) {
        return SINEW_OK;
    }
    *rest = (retarget_reference){{stance.rig, stance.skeleton}, stance.locals, facing};
    return SINEW_OK;
}

sinew_status sinew_retarget_stand_up(sinew_build *build, retarget_reference *ours,
                                     retarget_reference *theirs)
{
    /* Nothing here tells a stoop from a creature's way of standing, so that is left. */
    const retarget_settings *retarget = build->settings;
    const unsigned harmless = SINEW_REST_STOOPS | SINEW_REST_ASKEW;
    unsigned trusted = harmless | (retarget->source_is_t_pose ? SINEW_REST_SHRUGS : 0U);
    unsigned our_faults = sinew_rest_faults(build->rig) & ~harmless;
    unsigned their_faults = sinew_rest_faults(build->source_rig) & ~trusted;
    sinew_status status = stand_up(build, ours, our_faults, their_faults ? NULL : theirs);
    return status == SINEW_OK ? stand_up(build, theirs, their_faults, our_faults ? NULL : ours)
                              : status;
}
