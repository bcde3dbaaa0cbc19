/* Samples and blends tracks, one in each lane. Every instruction set gives the same bits. */
#ifndef SINEW_CORE_CLIP_SAMPLER_H
#define SINEW_CORE_CLIP_SAMPLER_H

#include "clip/format.h"
#include "simd/simd.h"

/* The weighted sum of one part of one bone, over the clips that are blended. */
typedef struct sinew_track_sum {
    float components[4];
} sinew_track_sum;

/* Tracks, and the index of the sum that each adds to. That list is padded for the widest lanes. */
typedef struct sinew_bound_tracks {
    sinew_track_set tracks;
    const uint16_t *sums;
} sinew_bound_tracks;

typedef struct sinew_sampler {
    /* Adds each track's value, a share of the way from a key to the next, times weight. A rotation
     * is negated if that brings it nearer its sum. */
    void (*add)(const sinew_bound_tracks *sets, size_t set_count, size_t key, float share,
                float weight, sinew_track_sum *sums);

    /* Normalises sums of rotations, and writes each at its offset among a pose's floats. It reads
     * as many sums as fill its lanes. */
    void (*write_rotations)(const sinew_track_sum *sums, const uint32_t *offsets, size_t count,
                            float *pose);

    /* Both steps at once for rotations that no clip keys, such as those of a hand's grip. Each clip
     * has a row of count floats for each component. */
    void (*write_held_rotations)(const float *rows, const float *weights, size_t clip_count,
                                 const uint32_t *offsets, size_t count, float *pose);
} sinew_sampler;

extern const sinew_sampler SINEW_LANE_NAMES(sinew_sampler);

#endif
