#include "rig/frame_check.h"

#include "base/check.h"
#include "rig/channel.h"
#include "rig/rig.h"

#define MIN_ROOT_SCALE 1e-6f

static sinew_status check_root(const sinew_frame *frame, sinew_error *error)
{
    const sinew_placement *root = &frame->root;
    sinew_status status = sinew_check_range(frame->root_parts, 0, SINEW_PART_ALL, "parts", error);
    if (status == SINEW_OK && frame->root_parts & SINEW_PART_TRANSLATION) {
        status = sinew_check_point(root->translation, "translation", error);
    }
    if (status == SINEW_OK && frame->root_parts & SINEW_PART_ROTATION) {
        status = sinew_check_rotation(root->rotation, "rotation", error);
    }
    if (status == SINEW_OK && frame->root_parts & SINEW_PART_SCALE) {
        status = sinew_check_vector(root->scale, "scale", error);
        float least =
            sinew_min(sinew_min(fabsf(root->scale.x), fabsf(root->scale.y)), fabsf(root->scale.z));
        if (status == SINEW_OK && least < MIN_ROOT_SCALE) {
            status = sinew_fail(error, SINEW_INVALID, "scale",
                                "a root's scale must not be zero, or within a millionth of it");
        }
    }
    return status == SINEW_OK ? status : sinew_fail_within(error, status, "root");
}

/* The first of a channel's bones that the rig lacks, or NULL. */
static const sinew_bone *first_unknown_bone(const sinew_rig *rig, const sinew_channel *channel)
{
    /* Without an early exit, the compiler can take several at once. */
    uint32_t count = (uint32_t)rig->count, unknowns = 0;
    for (size_t i = 0; i < channel->count; i++) {
        unknowns += (uint32_t)channel->bones[i] >= count;
    }
    const sinew_bone *bone = unknowns > 0 ? channel->bones : NULL;
    while (bone && (uint32_t)*bone < count) {
        bone++;
    }
    return bone;
}

/* Also false for transforms whose rotations are huge, though those fit. */
static bool surely_fits(const sinew_kernels *kernels, const sinew_channel *channel,
                        sinew_part parts)
{
    size_t floats = parts == SINEW_PART_ALL ? sizeof(sinew_transform) / sizeof(float) : 3;
    return (parts == SINEW_PART_ROTATION ||
            kernels->floats_fit(channel->values, channel->count * floats, SINEW_MAX_LENGTH)) &&
           (!(parts & SINEW_PART_ROTATION) ||
            kernels->rotations_fit(sinew_channel_rotations(channel, parts)));
}

/* The index of the first value that does not fit, or the count. */
static size_t first_invalid(const sinew_channel *channel, sinew_part parts)
{
    size_t i = 0;
    if (parts == SINEW_PART_ALL) {
        const sinew_transform *values = channel->values;
        while (i < channel->count && sinew_vector_fits(values[i].translation) &&
               sinew_rotation_fits(values[i].rotation) && sinew_vector_fits(values[i].scale)) {
            i++;
        }
    } else if (parts == SINEW_PART_ROTATION) {
        const sinew_quat *values = channel->values;
        while (i < channel->count && sinew_rotation_fits(values[i])) {
            i++;
        }
    } else {
        const sinew_vec3 *values = channel->values;
        while (i < channel->count && sinew_vector_fits(values[i])) {
            i++;
        }
    }
    return i;
}

static sinew_status explain_invalid(const sinew_channel *channel, sinew_part parts, size_t index,
                                    sinew_error *error)
{
    if (parts == SINEW_PART_ALL) {
        return sinew_check_transform((const sinew_transform *)channel->values + index, error);
    }
    if (parts == SINEW_PART_ROTATION) {
        return sinew_check_rotation(((const sinew_quat *)channel->values)[index], "rotation",
                                    error);
    }
    return sinew_check_vector(((const sinew_vec3 *)channel->values)[index],
                              parts == SINEW_PART_SCALE ? "scale" : "translation", error);
}

static sinew_status check_channel(const sinew_kernels *kernels, const sinew_rig *rig,
                                  const sinew_channel *channel, sinew_part parts, const char *field,
                                  sinew_error *error)
{
    if (channel->count == 0) {
        return SINEW_OK;
    }
    if (channel->count > rig->count || !channel->values) {
        return channel->values
                   ? sinew_fail(error, SINEW_INVALID, field, "holds %zu, but the rig has %zu bones",
                                channel->count, rig->count)
                   : sinew_check_count(channel->count, NULL, SIZE_MAX, field, error);
    }
    const sinew_bone *unknown = channel->bones ? first_unknown_bone(rig, channel) : NULL;
    if (unknown) {
        return sinew_fail(error, SINEW_NOT_FOUND, field, "no bone %ld: the rig has %zu",
                          (long)*unknown, rig->count);
    }
    size_t invalid =
        surely_fits(kernels, channel, parts) ? channel->count : first_invalid(channel, parts);
    if (invalid == channel->count) {
        return SINEW_OK;
    }
    return sinew_fail_within(error, explain_invalid(channel, parts, invalid, error), "bones.%s",
                             sinew_rig_bone_name(rig, sinew_channel_bone(channel, invalid)));
}

sinew_status sinew_frame_check(const sinew_kernels *kernels, const sinew_rig *rig,
                               const sinew_frame *frame, sinew_error *error)
{
    sinew_status status = check_root(frame, error);
    if (status == SINEW_OK) {
        status = sinew_check_range(frame->space, 0, SINEW_SPACE_SKELETON, "space", error);
    }
    if (status == SINEW_OK) {
        status =
            check_channel(kernels, rig, &frame->transforms, SINEW_PART_ALL, "transforms", error);
    }
    if (status == SINEW_OK) {
        status = check_channel(kernels, rig, &frame->translations, SINEW_PART_TRANSLATION,
                               "translations", error);
    }
    if (status == SINEW_OK) {
        status =
            check_channel(kernels, rig, &frame->rotations, SINEW_PART_ROTATION, "rotations", error);
    }
    if (status == SINEW_OK) {
        status = check_channel(kernels, rig, &frame->scales, SINEW_PART_SCALE, "scales", error);
    }
    return status;
}
