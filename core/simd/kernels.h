/* The pipeline's work on many bones at once, a bone in each lane. Every instruction set gives the
 * bits of the function in algebra.h, geometry.c or check.h that each comment names. */
#ifndef SINEW_CORE_SIMD_KERNELS_H
#define SINEW_CORE_SIMD_KERNELS_H

#include "simd/simd.h"

/* Rotations that lie a fixed number of bytes apart. */
typedef struct sinew_rotations {
    const void *first;
    size_t stride, count;
} sinew_rotations;

typedef struct sinew_kernels {
    sinew_simd simd;

    /* Whether each is within most either way. A NaN is not. */
    bool (*floats_fit)(const float *floats, size_t count, float most);

    /* Whether sinew_rotation_fits() holds for each. */
    bool (*rotations_fit)(sinew_rotations rotations);

    /* Writes sinew_normalised() of each, in order, to its bone. They must fit. With bones NULL,
     * they are the first ones. */
    void (*take_rotations)(sinew_rotations rotations, const sinew_bone *bones,
                           sinew_transform *locals);

    /* sinew_vec3_lerp() and sinew_quat_nlerp(). A bone that is the same in both keeps its bits. */
    void (*interpolate)(sinew_transform *between, const sinew_transform *a,
                        const sinew_transform *b, size_t count, float share);

    /* Makes each listed bone of b sinew_transform_mix() of a's and its own. None is listed twice.
     */
    void (*mix)(const sinew_transform *a, sinew_transform *b, const sinew_bone *bones, size_t count,
                float share);

    /* Works out the matrix of each bone on a path that leads up, from that of its last. */
    void (*descend)(sinew_affine *globals, const sinew_transform *locals, const sinew_bone *path,
                    size_t count);
} sinew_kernels;

extern const sinew_kernels SINEW_LANE_NAMES(sinew_kernels);

const sinew_kernels *sinew_kernels_for(sinew_simd simd);

#endif
