/* Reads one of a frame's channels: its transforms, translations, rotations or scales. */
#ifndef SINEW_CORE_RIG_CHANNEL_H
#define SINEW_CORE_RIG_CHANNEL_H

#include <sinew/frame.h>

#include "simd/kernels.h"

static inline sinew_bone sinew_channel_bone(const sinew_channel *channel, size_t index)
{
    return channel->bones ? channel->bones[index] : (sinew_bone)index;
}

/* For a channel of transforms or rotations that is not empty. */
static inline sinew_rotations sinew_channel_rotations(const sinew_channel *channel,
                                                      sinew_part parts)
{
    const sinew_transform *transforms = channel->values;
    return parts == SINEW_PART_ALL
               ? (sinew_rotations){&transforms->rotation, sizeof *transforms, channel->count}
               : (sinew_rotations){channel->values, sizeof(sinew_quat), channel->count};
}

#endif
