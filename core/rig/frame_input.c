#include "rig/frame_input.h"

#include "base/check.h"
#include "rig/channel.h"
#include "rig/skeleton_input.h"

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

static void mark(uint8_t *given, sinew_channel channel, sinew_part parts)
{
    for (size_t i = 0; i < channel.count; i++) {
        given[sinew_channel_bone(&channel, i)] |= (uint8_t)parts;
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
    mark(scratch->parts, frame->transforms, SINEW_PART_ALL);
    mark(scratch->parts, frame->translations, SINEW_PART_TRANSLATION);
    mark(scratch->parts, frame->rotations, SINEW_PART_ROTATION);
    mark(scratch->parts, frame->scales, SINEW_PART_SCALE);
    sinew_pose_open(scratch->pose, rig, locals);
}

void sinew_frame_input_finish(const sinew_kernels *kernels, const sinew_frame_scratch *frames,
                              size_t count)
{
    if (count > 0) {
        SINEW_CROWD_CHOICE(sinew_skeleton_input, kernels->simd)(frames, count);
    }
}
