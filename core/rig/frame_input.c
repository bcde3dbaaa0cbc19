#include "rig/frame_input.h"

#include "base/check.h"
#include "rig/channel.h"

#include <string.h>

sinew_placement sinew_frame_input_root(const sinew_placement *held, const sinew_frame *frame)
{
    unsigned parts = frame->root_parts;
    return (sinew_placement){
        parts & SINEW_PART_TRANSLATION ? frame->root.translation : held->translation,
        parts & SINEW_PART_ROTATION ? sinew_normalised(frame->root.rotation) : held->rotation,
        parts & SINEW_PART_SCALE ? frame->root.scale : held->scale,
    };
}

static void take_rotations(const sinew_kernels *kernels, const sinew_channel *channel,
                           sinew_part parts, sinew_transform *bones)
{
    if (channel->count > 0) {
        kernels->take_rotations(sinew_channel_rotations(channel, parts), channel->bones, bones);
    }
}

/* Inlined, so that it knows the part's place and size. */
static inline void write_part(sinew_channel channel, size_t offset, size_t size,
                              sinew_transform *bones)
{
    for (size_t i = 0; i < channel.count; i++) {
        memcpy((char *)&bones[sinew_channel_bone(&channel, i)] + offset,
               (const char *)channel.values + i * size, size);
    }
}

static void write_channels(const sinew_kernels *kernels, const sinew_frame *frame,
                           sinew_transform *bones)
{
    write_part(frame->transforms, 0, sizeof *bones, bones);
    take_rotations(kernels, &frame->transforms, SINEW_PART_ALL, bones);
    write_part(frame->translations, offsetof(sinew_transform, translation), sizeof(sinew_vec3),
               bones);
    take_rotations(kernels, &frame->rotations, SINEW_PART_ROTATION, bones);
    write_part(frame->scales, offsetof(sinew_transform, scale), sizeof(sinew_vec3), bones);
}

static void mark(uint8_t *given, const sinew_channel *channel, sinew_part parts)
{
    for (size_t i = 0; i < channel->count; i++) {
        given[sinew_channel_bone(channel, i)] |= (uint8_t)parts;
    }
}

/* Under a parent that is scaled to nothing, a bone stays as it was. */
static void set_global_parts(sinew_pose *pose, sinew_bone bone, sinew_transform wanted,
                             unsigned parts)
{
    sinew_affine to_parent;
    if (!sinew_affine_invert(sinew_pose_global(pose, sinew_rig_parent(pose->rig, bone)),
                             &to_parent)) {
        return;
    }
    if (parts & SINEW_PART_TRANSLATION) {
        sinew_pose_set_global_origin(pose, bone, wanted.translation);
    }
    if (parts & SINEW_PART_SCALE) {
        sinew_quat rotation =
            parts & SINEW_PART_ROTATION ? wanted.rotation : sinew_pose_global_rotation(pose, bone);
        sinew_affine global =
            sinew_affine_from(&(sinew_transform){.rotation = rotation, .scale = wanted.scale});
        sinew_affine local = sinew_affine_mul(&to_parent, &global);
        sinew_transform split = sinew_affine_split(&local);
        sinew_pose_set_scale(pose, bone, split.scale);
        sinew_pose_set_rotation(pose, bone, split.rotation);
    } else if (parts & SINEW_PART_ROTATION) {
        sinew_pose_set_global_rotation(pose, bone, wanted.rotation);
    }
}

void sinew_frame_input_bones(const sinew_kernels *kernels, const sinew_frame_scratch *scratch,
                             const sinew_rig *rig, const sinew_frame *frame,
                             sinew_transform *locals)
{
    if (frame->space == SINEW_SPACE_LOCAL) {
        write_channels(kernels, frame, locals);
        return;
    }
    write_channels(kernels, frame, scratch->globals);
    memset(scratch->parts, 0, rig->count);
    mark(scratch->parts, &frame->transforms, SINEW_PART_ALL);
    mark(scratch->parts, &frame->translations, SINEW_PART_TRANSLATION);
    mark(scratch->parts, &frame->rotations, SINEW_PART_ROTATION);
    mark(scratch->parts, &frame->scales, SINEW_PART_SCALE);
    sinew_pose_open(scratch->pose, rig, locals);
    for (size_t rank = 0; rank < rig->count; rank++) {
        sinew_bone bone = rig->order[rank];
        if (scratch->parts[bone]) {
            set_global_parts(scratch->pose, bone, scratch->globals[bone], scratch->parts[bone]);
        }
    }
}
