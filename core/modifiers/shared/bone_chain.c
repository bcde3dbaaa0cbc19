#include "modifiers/shared/bone_chain.h"

#include "math/algebra.h"

enum { FROM_PARENT };

sinew_status sinew_chain_check(const sinew_build *build, sinew_bone ancestor, sinew_bone bone,
                               const char *field)
{
    if (sinew_rig_descends(build->rig, bone, ancestor)) {
        return SINEW_OK;
    }
    return sinew_fail(build->error, SINEW_INVALID, field, "\"%s\" does not hang below \"%s\"",
                      sinew_rig_bone_name(build->rig, bone),
                      sinew_rig_bone_name(build->rig, ancestor));
}

sinew_status sinew_chain_build(sinew_build *build, const sinew_chain_settings *settings,
                               size_t least, size_t most, sinew_chain *chain)
{
    sinew_status status =
        sinew_chain_check(build, settings->root_bone, settings->end_bone, "end_bone");
    if (status != SINEW_OK) {
        return status;
    }
    size_t count = settings->extend_end_bone;
    for (sinew_bone bone = settings->end_bone; bone != settings->root_bone; count++) {
        bone = sinew_rig_parent(build->rig, bone);
    }
    if (count < least) {
        return sinew_fail(build->error, SINEW_INVALID, "end_bone",
                          "makes too short a chain: at least %zu must turn, and the end bone "
                          "counts only with extend_end_bone",
                          least);
    }
    if (count > most) {
        return sinew_fail(build->error, SINEW_LIMIT, "end_bone",
                          "makes a chain of %zu bones, over the limit of %zu", count, most);
    }
    sinew_bone *bones = sinew_build_allocate(build, count, sizeof *bones);
    if (!bones) {
        return SINEW_NO_MEMORY;
    }
    sinew_bone bone = settings->extend_end_bone ? settings->end_bone
                                                : sinew_rig_parent(build->rig, settings->end_bone);
    for (size_t i = count; i-- > 0; bone = sinew_rig_parent(build->rig, bone)) {
        bones[i] = bone;
    }
    *chain = (sinew_chain){bones, count};
    return SINEW_OK;
}

sinew_vec3 sinew_chain_extension(const sinew_step *step, sinew_pose *pose,
                                 const sinew_chain_settings *chain, sinew_bone bone)
{
    sinew_vec3 direction =
        chain->end_bone_direction == FROM_PARENT
            ? sinew_vec3_unit(sinew_quat_unrotate(sinew_rig_rest(step->rig)[bone].rotation,
                                                  sinew_chain_translation(step, pose, chain, bone)))
            : sinew_direction(chain->end_bone_direction - 1);
    float metres = sinew_vec3_length(sinew_affine_vector(sinew_pose_global(pose, bone), direction));
    return sinew_vec3_scale(direction, metres > 1e-12f ? chain->end_bone_length / metres : 0);
}

void sinew_chain_read(const sinew_step *step, sinew_pose *pose,
                      const sinew_chain_settings *settings, const sinew_chain *chain,
                      sinew_joint *joints)
{
    sinew_vec3 tail = settings->extend_end_bone
                          ? sinew_chain_extension(step, pose, settings, settings->end_bone)
                          : sinew_chain_translation(step, pose, settings, settings->end_bone);
    for (size_t i = chain->count; i-- > 0;) {
        joints[i].local = sinew_pose_locals(pose)[chain->bones[i]];
        joints[i].tail = sinew_vec3_mul(tail, joints[i].local.scale);
        if (i > 0) {
            tail = sinew_chain_translation(step, pose, settings, chain->bones[i]);
            joints[i].local.translation = tail;
        }
    }
}

void sinew_chain_write(sinew_pose *pose, const sinew_chain *chain, const sinew_joint *joints)
{
    for (size_t i = 0; i < chain->count; i++) {
        sinew_pose_set_rotation(pose, chain->bones[i], sinew_quat_unit(joints[i].local.rotation));
    }
}

sinew_vec3 sinew_joint_axis(const sinew_joint *joints, size_t index)
{
    sinew_vec3 axis = sinew_vec3_unit(joints[index].tail);
    while (sinew_vec3_is_zero(axis) && index > 0) {
        axis = sinew_vec3_unit(joints[--index].tail);
    }
    return axis;
}

static float handedness(sinew_vec3 scale)
{
    sinew_vec3 signs = sinew_vec3_signs(scale);
    return signs.x * signs.y * signs.z;
}

void sinew_joints_roll(sinew_joint *joints, const float *angles, size_t count)
{
    float hand = 1;
    for (size_t i = 0; i + 1 < count; i++) {
        hand *= handedness(joints[i].local.scale);
    }
    sinew_quat undo = sinew_quat_identity();
    for (size_t i = 0; i < count; i++) {
        sinew_transform *local = &joints[i].local;
        sinew_vec3 axis = sinew_joint_axis(joints, i);
        sinew_quat roll = sinew_quat_about(axis, sinew_vec3_is_zero(axis) ? 0 : hand * angles[i]);
        local->rotation = sinew_quat_mul(sinew_quat_mul(undo, local->rotation), roll);

        /* The next joint sees this roll through this joint's mirror, if it has one. */
        sinew_vec3 flip =
            sinew_vec3_scale(sinew_vec3_signs(local->scale), -handedness(local->scale));
        undo = (sinew_quat){roll.x * flip.x, roll.y * flip.y, roll.z * flip.z, roll.w};
        hand *= handedness(local->scale);
    }
}

sinew_vec3 sinew_chain_draw(const sinew_step *step, sinew_pose *pose,
                            const sinew_chain_settings *settings, const sinew_chain *chain)
{
    sinew_vec3 tip = {0, 0, 0};
    if (settings->extend_end_bone) {
        tip = sinew_chain_extension(step, pose, settings, settings->end_bone);
    }
    tip = sinew_affine_point(sinew_pose_global(pose, settings->end_bone), tip);
    for (size_t i = 0; i < chain->count; i++) {
        sinew_vec3 head = sinew_pose_global(pose, chain->bones[i])->origin;
        sinew_vec3 tail =
            i + 1 < chain->count ? sinew_pose_global(pose, chain->bones[i + 1])->origin : tip;
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL, head, tail});
    }
    return tip;
}
