#include "modifiers/shared/constraint.h"

#include "modifiers/shared/goal.h"

#include <stdio.h>

#define MOST 1e6f /* Of a part of a translation or a scale, as for a frame's. */

static const sinew_transform identity = SINEW_IDENTITY;

/* A point in a bone's space; false if that is flat. */
static bool localise(const sinew_affine *space, sinew_vec3 point, sinew_vec3 *local)
{
    sinew_affine inverse;
    if (!sinew_affine_invert(space, &inverse)) {
        return false;
    }
    *local = sinew_affine_vector(&inverse, sinew_vec3_sub(point, space->origin));
    return true;
}

static sinew_reading read_node(const sinew_step *step, sinew_pose *pose,
                               const sinew_constraint *constraint)
{
    const sinew_anchor *node = &constraint->reference_node;
    sinew_reading reading = {identity,
                             .parent = sinew_rig_parent(step->rig, constraint->apply_bone)};
    const sinew_affine *parent = sinew_pose_global(pose, reading.parent);
    sinew_affine frame = sinew_anchor_frame(step, node), axes = sinew_affine_rigid(parent);
    reading.has[SINEW_CHANNEL_POSITION] =
        node->has_translation && localise(parent, frame.origin, &reading.value.translation);
    reading.has[SINEW_CHANNEL_ROTATION] = node->has_rotation;
    sinew_affine local = {sinew_affine_unrotate(&axes, frame.x),
                          sinew_affine_unrotate(&axes, frame.y),
                          sinew_affine_unrotate(&axes, frame.z)};
    reading.value.rotation = sinew_affine_rotation(&local);
    return reading;
}

static float ratio(float scale, float rest)
{
    return rest == 0 ? 1 : sinew_clamp(scale / rest, -MOST, MOST);
}

sinew_reading sinew_constraint_read(const sinew_step *step, sinew_pose *pose,
                                    const sinew_constraint *constraint)
{
    sinew_bone bone = constraint->reference_bone;
    if (sinew_anchor_is_given(&constraint->reference_node)) {
        return read_node(step, pose, constraint);
    }
    if (bone == SINEW_NO_BONE) {
        return (sinew_reading){identity, .parent = SINEW_NO_BONE};
    }
    sinew_transform value = sinew_pose_locals(pose)[bone];
    if (constraint->relative) {
        const sinew_transform *rest = &sinew_rig_rest(step->rig)[bone];
        value = (sinew_transform){
            sinew_vec3_sub(value.translation, rest->translation),
            sinew_quat_mul(sinew_quat_inverse(rest->rotation), value.rotation),
            {ratio(value.scale.x, rest->scale.x), ratio(value.scale.y, rest->scale.y),
             ratio(value.scale.z, rest->scale.z)},
        };
    }
    return (sinew_reading){value, {true, true, true}, sinew_rig_parent(step->rig, bone)};
}

sinew_transform sinew_constraint_compose(const sinew_step *step, const sinew_pose *pose,
                                         const sinew_constraint *constraint,
                                         const sinew_transform *change)
{
    const sinew_transform *base = &identity;
    if (constraint->additive) {
        base = &sinew_pose_locals(pose)[constraint->apply_bone];
    } else if (constraint->relative && !sinew_anchor_is_given(&constraint->reference_node)) {
        base = &sinew_rig_rest(step->rig)[constraint->apply_bone];
    }
    return (sinew_transform){
        sinew_bounded(sinew_vec3_add(base->translation, change->translation), MOST),
        sinew_quat_unit(sinew_quat_mul(base->rotation, change->rotation)),
        sinew_bounded(sinew_vec3_mul(base->scale, change->scale), MOST),
    };
}

static sinew_vec3 toward(sinew_vec3 from, sinew_vec3 to, float amount)
{
    return amount < 1 ? sinew_vec3_lerp(from, to, amount) : to;
}

void sinew_constraint_apply(sinew_pose *pose, const sinew_constraint *constraint, int channel,
                            const sinew_transform *goal)
{
    sinew_bone bone = constraint->apply_bone;
    const sinew_transform *now = &sinew_pose_locals(pose)[bone];
    float amount = constraint->amount;
    if (channel == SINEW_CHANNEL_POSITION) {
        sinew_pose_set_translation(pose, bone, toward(now->translation, goal->translation, amount));
    } else if (channel == SINEW_CHANNEL_ROTATION) {
        sinew_pose_set_rotation(pose, bone,
                                sinew_quat_slerp(now->rotation, goal->rotation, amount));
    } else {
        sinew_pose_set_scale(pose, bone, toward(now->scale, goal->scale, amount));
    }
}

bool sinew_constraint_origin(const sinew_step *step, sinew_pose *pose,
                             const sinew_constraint *constraint, sinew_vec3 *origin)
{
    const sinew_anchor *node = &constraint->reference_node;
    *origin = node->has_translation ? sinew_step_point(step, node->translation)
                                    : sinew_pose_global(pose, constraint->reference_bone)->origin;
    return node->has_translation || constraint->reference_bone != SINEW_NO_BONE;
}

void sinew_constraint_draw(const sinew_step *step, sinew_pose *pose,
                           const sinew_constraint *constraint, size_t index)
{
    sinew_vec3 origin;
    if (sinew_constraint_origin(step, pose, constraint, &origin)) {
        char path[SINEW_MAX_PATH + 1];
        snprintf(path, sizeof path, "constraints.%zu.reference_node.translation", index);
        sinew_draw_goal(step, "target", constraint->reference_node.has_translation ? path : NULL,
                        sinew_pose_global(pose, constraint->apply_bone)->origin, origin);
    }
}

sinew_vec3 sinew_sight_in_parent(const sinew_step *step, sinew_pose *pose, sinew_bone bone,
                                 sinew_vec3 point)
{
    sinew_affine seat = *sinew_pose_global(pose, sinew_rig_parent(step->rig, bone));
    seat.origin = sinew_affine_point(&seat, sinew_pose_locals(pose)[bone].translation);
    /* Within a micron, the direction would be made of rounding. */
    bool is_apart = sinew_vec3_length(sinew_vec3_sub(point, seat.origin)) > 1e-6f;
    sinew_vec3 sight;
    return is_apart && localise(&seat, point, &sight) ? sinew_vec3_unit(sight)
                                                      : (sinew_vec3){0, 0, 0};
}

sinew_vec3 sinew_mirrored_direction(const sinew_pose *pose, sinew_bone bone, int32_t choice)
{
    float scale = sinew_vec3_dot(sinew_pose_locals(pose)[bone].scale, sinew_axis(choice / 2));
    return sinew_vec3_scale(sinew_direction(choice), scale < 0 ? -1 : 1);
}
