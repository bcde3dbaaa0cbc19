#include "pose.h"

#include "algebra.h"

#include <string.h>

/* All the arrays share one block, the most aligned first. */
enum {
    BYTES_PER_BONE =
        sizeof(sinew_affine) + sizeof(sinew_transform) + 2 * sizeof(sinew_bone) + 2 * sizeof(bool)
};

bool sinew_pose_reserve(sinew_pose *pose, const sinew_allocator *allocator, size_t bones)
{
    if (bones <= pose->capacity) {
        return true;
    }
    sinew_affine *block = sinew_allocate(allocator, bones, BYTES_PER_BONE);
    if (!block) {
        return false;
    }
    sinew_pose_release(pose, allocator);
    *pose = (sinew_pose){.globals = block, .capacity = bones};
    pose->before = (sinew_transform *)(pose->globals + bones);
    pose->climb = (sinew_bone *)(pose->before + bones);
    pose->log = pose->climb + bones;
    pose->known = (bool *)(pose->log + bones);
    pose->logged = pose->known + bones;
    return true;
}

void sinew_pose_release(sinew_pose *pose, const sinew_allocator *allocator)
{
    sinew_release(allocator, pose->globals, pose->capacity, BYTES_PER_BONE);
}

void sinew_pose_open(sinew_pose *pose, const sinew_rig *rig, sinew_transform *locals)
{
    pose->rig = rig;
    pose->locals = locals;
    pose->written = NULL;
    pose->faulted = false;
    memset(pose->known, 0, rig->count);
}

const sinew_transform *sinew_pose_locals(const sinew_pose *pose)
{
    return pose->locals;
}

const sinew_affine *sinew_pose_global(sinew_pose *pose, sinew_bone bone)
{
    static const sinew_affine identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
    if (bone == SINEW_NO_BONE) {
        return &identity;
    }
    const sinew_link *links = pose->rig->links;
    size_t depth = 0;
    sinew_bone above = bone;
    for (; above != SINEW_NO_BONE && !pose->known[links[above].rank]; above = links[above].parent) {
        pose->climb[depth++] = above;
    }
    while (depth > 0) {
        sinew_bone below = pose->climb[--depth];
        sinew_affine local = sinew_affine_from(&pose->locals[below]);
        pose->globals[below] =
            above == SINEW_NO_BONE ? local : sinew_affine_mul(&pose->globals[above], &local);
        pose->known[links[below].rank] = true;
        above = below;
    }
    return &pose->globals[bone];
}

sinew_quat sinew_pose_global_rotation(sinew_pose *pose, sinew_bone bone)
{
    return sinew_affine_rotation(sinew_pose_global(pose, bone));
}

static inline void forget_below(sinew_pose *pose, sinew_bone bone)
{
    sinew_link link = pose->rig->links[bone];
    if (pose->known[link.rank]) {
        memset(&pose->known[link.rank], 0, link.subtree);
    }
}

/* sum adds up the numbers to be written: it is finite only if they all are. */
static inline bool begin_write(sinew_pose *pose, sinew_bone bone, float sum)
{
    if (!isfinite(sum)) {
        pose->faulted = true;
        return false;
    }
    if (pose->logging && !pose->logged[bone]) {
        pose->logged[bone] = true;
        pose->before[bone] = pose->locals[bone];
        pose->log[pose->log_count++] = bone;
    }
    if (pose->written) {
        pose->written[bone] = true;
    }
    forget_below(pose, bone);
    return true;
}

/* Tripled, so that the difference of two values that pass is finite too. */
static inline float size_of(sinew_vec3 v)
{
    return 3 * (fabsf(v.x) + fabsf(v.y) + fabsf(v.z));
}

void sinew_pose_set_translation(sinew_pose *pose, sinew_bone bone, sinew_vec3 local)
{
    if (begin_write(pose, bone, size_of(local))) {
        pose->locals[bone].translation = local;
    }
}

void sinew_pose_set_scale(sinew_pose *pose, sinew_bone bone, sinew_vec3 local)
{
    if (begin_write(pose, bone, size_of(local))) {
        pose->locals[bone].scale = local;
    }
}

void sinew_pose_set_rotations(sinew_pose *pose, const sinew_bone *bones, const sinew_quat *locals,
                              size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (begin_write(pose, bones[i],
                        (locals[i].x + locals[i].y) + (locals[i].z + locals[i].w))) {
            pose->locals[bones[i]].rotation = locals[i];
        }
    }
}

void sinew_pose_set_rotation(sinew_pose *pose, sinew_bone bone, sinew_quat local)
{
    sinew_pose_set_rotations(pose, &bone, &local, 1);
}

void sinew_pose_set(sinew_pose *pose, sinew_bone bone, sinew_transform local)
{
    sinew_pose_set_translation(pose, bone, local.translation);
    sinew_pose_set_rotation(pose, bone, local.rotation);
    sinew_pose_set_scale(pose, bone, local.scale);
}

static const sinew_affine *parent_global(sinew_pose *pose, sinew_bone bone)
{
    return sinew_pose_global(pose, pose->rig->links[bone].parent);
}

static void turn_in_parent(sinew_pose *pose, sinew_bone bone, sinew_quat turn)
{
    sinew_quat turned = sinew_quat_mul(turn, pose->locals[bone].rotation);
    sinew_pose_set_rotation(pose, bone, isfinite(turned.w) ? sinew_quat_unit(turned) : turned);
}

void sinew_pose_set_global_origin(sinew_pose *pose, sinew_bone bone, sinew_vec3 origin)
{
    const sinew_affine *parent = parent_global(pose, bone);
    sinew_affine inverse;
    if (sinew_affine_invert(parent, &inverse)) {
        sinew_vec3 offset = sinew_vec3_sub(origin, parent->origin);
        sinew_pose_set_translation(pose, bone, sinew_affine_vector(&inverse, offset));
    }
}

void sinew_pose_turn(sinew_pose *pose, sinew_bone bone, sinew_quat turn)
{
    /* Seen in a mirror, a turn goes the other way round its axis. */
    sinew_affine axes = sinew_affine_rigid(parent_global(pose, bone));
    sinew_vec3 axis = sinew_affine_unrotate(&axes, (sinew_vec3){turn.x, turn.y, turn.z});
    axis = sinew_vec3_scale(axis, sinew_affine_determinant(&axes) < 0 ? -1 : 1);
    turn_in_parent(pose, bone, (sinew_quat){axis.x, axis.y, axis.z, turn.w});
}

/* A matrix's rotation keeps its x axis, and the plane of its x and y. Both survive the way into the
 * parent's space and back, whatever the shear. */
void sinew_pose_set_global_rotation(sinew_pose *pose, sinew_bone bone, sinew_quat rotation)
{
    const sinew_affine *parent = parent_global(pose, bone);
    sinew_affine inverse;
    if (!sinew_affine_invert(parent, &inverse)) {
        return;
    }
    /* Undoes the bone's own flips, and puts a mirror along x as sinew_affine_rotation() expects. */
    sinew_vec3 signs = sinew_vec3_signs(pose->locals[bone].scale);
    signs.x = sinew_affine_determinant(parent) < 0 ? -signs.y * signs.z : signs.y * signs.z;
    sinew_affine wanted =
        sinew_affine_from(&(sinew_transform){.rotation = rotation, .scale = signs});
    sinew_affine local = sinew_affine_mul(&inverse, &wanted);
    sinew_pose_set_rotation(pose, bone,
                            isfinite(rotation.w) ? sinew_affine_rotation(&local) : rotation);
}

void sinew_pose_swing(sinew_pose *pose, sinew_bone bone, sinew_vec3 from, sinew_vec3 to)
{
    sinew_affine inverse;
    if (sinew_affine_invert(parent_global(pose, bone), &inverse)) {
        turn_in_parent(
            pose, bone,
            sinew_quat_arc(sinew_affine_vector(&inverse, from), sinew_affine_vector(&inverse, to)));
    }
}

void sinew_pose_blend(sinew_pose *pose, float weight)
{
    for (size_t i = 0; i < pose->log_count; i++) {
        sinew_bone bone = pose->log[i];
        pose->locals[bone] =
            weight > 0 ? sinew_transform_mix(&pose->before[bone], &pose->locals[bone], weight)
                       : pose->before[bone];
        pose->logged[bone] = false;
        forget_below(pose, bone);
    }
    pose->log_count = 0;
    pose->logging = false;
}
