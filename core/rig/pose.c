#include "rig/pose.h"

#include "math/algebra.h"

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
    *pose = (sinew_pose){.globals = block, .capacity = bones, .kernels = pose->kernels};
    pose->before = (sinew_transform *)(pose->globals + bones);
    pose->ancestors = (sinew_bone *)(pose->before + bones);
    pose->log = pose->ancestors + bones;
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
    sinew_pose_forget_all(pose);
}

const sinew_transform *sinew_pose_locals(const sinew_pose *pose)
{
    return pose->locals;
}

/* Works out a stale bone's transform, and those of its stale ancestors. Not inlined, so that asking
 * for a known one saves no registers. */
static __attribute__((noinline)) const sinew_affine *ancestors(sinew_pose *pose, sinew_bone bone)
{
    const sinew_bone_link *links = pose->rig->links;
    const sinew_transform *locals = pose->locals;
    sinew_affine *globals = pose->globals;
    bool *known = pose->known;
    sinew_bone *path = pose->ancestors, *end = path, above = bone;
    do {
        known[links[above].rank] = true;
        *end++ = above;
        above = links[above].parent;
    } while (above != SINEW_NO_BONE && !known[links[above].rank]);

    if (above == SINEW_NO_BONE) {
        globals[end[-1]] = sinew_affine_from(&locals[end[-1]]);
    } else {
        *end++ = above;
    }
    pose->kernels->descend(globals, locals, path, (size_t)(end - path));
    return &globals[bone];
}

static inline const sinew_affine *global_of(sinew_pose *pose, sinew_bone bone)
{
    return pose->known[pose->rig->links[bone].rank] ? &pose->globals[bone] : ancestors(pose, bone);
}

const sinew_affine *sinew_pose_global(sinew_pose *pose, sinew_bone bone)
{
    static const sinew_affine identity = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
    return bone == SINEW_NO_BONE ? &identity : global_of(pose, bone);
}

sinew_quat sinew_pose_global_rotation(sinew_pose *pose, sinew_bone bone)
{
    return sinew_affine_rotation(sinew_pose_global(pose, bone));
}

static inline void log_bone(sinew_pose *pose, sinew_bone bone)
{
    if (!pose->logged[bone]) {
        pose->logged[bone] = true;
        pose->before[bone] = pose->locals[bone];
        pose->log[pose->log_count++] = bone;
    }
}

/* sum adds up the numbers to be written: it is finite only if they all are. */
static inline bool begin_write(sinew_pose *pose, sinew_bone bone, float sum)
{
    if (!isfinite(sum)) {
        pose->faulted = true;
        return false;
    }
    if (pose->logging) {
        log_bone(pose, bone);
    }
    if (pose->written) {
        pose->written[bone] = true;
    }
    sinew_pose_forget_below(pose, bone);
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

void sinew_pose_set_rotation(sinew_pose *pose, sinew_bone bone, sinew_quat local)
{
    if (begin_write(pose, bone, (local.x + local.y) + (local.z + local.w))) {
        pose->locals[bone].rotation = local;
    }
}

void sinew_pose_set_rotations(sinew_pose *pose, const sinew_bone *bones, const sinew_quat *locals,
                              size_t count)
{
    if (!pose->kernels->floats_fit((const float *)locals, 4 * count, 2)) {
        for (size_t i = 0; i < count; i++) {
            sinew_pose_set_rotation(pose, bones[i], locals[i]);
        }
        return;
    }
    for (size_t i = 0; pose->logging && i < count; i++) {
        log_bone(pose, bones[i]);
    }
    const sinew_bone_link *links = pose->rig->links;
    sinew_transform *transforms = pose->locals;
    const bool *known = pose->known;
    bool *written = pose->written;
    for (size_t i = 0; i < count; i++) {
        sinew_bone bone = bones[i];
        transforms[bone].rotation = locals[i];
        if (written) {
            written[bone] = true;
        }
        if (known[links[bone].rank]) {
            sinew_pose_forget_below(pose, bone);
        }
    }
}

sinew_transform *sinew_pose_rewrite(sinew_pose *pose, const sinew_bone *subtree, size_t count)
{
    for (size_t i = 0; pose->logging && i < count; i++) {
        log_bone(pose, subtree[i]);
    }
    if (pose->written && count == pose->rig->count) {
        memset(pose->written, true, count);
    } else if (pose->written) {
        for (size_t i = 0; i < count; i++) {
            pose->written[subtree[i]] = true;
        }
    }
    memset(&pose->known[pose->rig->links[subtree[0]].rank], 0, count);
    pose->is_in_scratch = false;
    return pose->locals;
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
    if (weight > 0) {
        pose->kernels->mix(pose->before, pose->locals, pose->log, pose->log_count, weight);
    }
    for (size_t i = 0; i < pose->log_count; i++) {
        sinew_bone bone = pose->log[i];
        if (!(weight > 0)) {
            pose->locals[bone] = pose->before[bone];
        }
        pose->logged[bone] = false;
        sinew_pose_forget_below(pose, bone);
    }
    pose->log_count = 0;
    pose->logging = false;
}

void sinew_pose_fade(sinew_pose *pose, const sinew_transform *from, float share)
{
    size_t count = 0;
    for (size_t i = 0; i < pose->rig->count; i++) {
        pose->log[count] = (sinew_bone)i;
        count += memcmp(&from[i], &pose->locals[i], sizeof *from) != 0;
    }
    pose->kernels->mix(from, pose->locals, pose->log, count, share);
    sinew_pose_open(pose, pose->rig, pose->locals);
}
