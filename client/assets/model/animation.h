/* Keyed motion, as glTF, BVH and FBX files hold it. */
#ifndef SINEW_ASSETS_ANIMATION_H
#define SINEW_ASSETS_ANIMATION_H

#include "base/reader.h"

typedef enum sinew_interpolation {
    SINEW_INTERPOLATION_LINEAR,
    SINEW_INTERPOLATION_STEP,
    SINEW_INTERPOLATION_CUBIC, /* Each key has three values: tangent in, value, tangent out. */
} sinew_interpolation;

/* One part of one bone over time. */
typedef struct sinew_animation_track {
    sinew_bone bone;
    sinew_part part;
    sinew_interpolation interpolation;
    size_t key_count;    /* At least one. */
    const float *times;  /* Never falling. NULL: a key at each interval from 0. */
    const float *values; /* Four floats for a rotation, else three. In the file's unit. */
} sinew_animation_track;

typedef struct sinew_animation {
    sinew_animation_track *tracks;
    size_t track_count;
    /* In place of tracks, for FBX, whose curves make a pose only together. It sets every bone. */
    void (*evaluate)(void *curves, double time, double unit, sinew_transform *pose);
    void *curves;
    double interval;
    double duration;
    sinew_arena arena; /* Of its own, so that a clip need not keep the rest of its file. */
} sinew_animation;

/* As sinew_reader_allocate(), but from the animation's arena. */
void *sinew_animation_allocate(sinew_reader *reader, sinew_animation *animation, size_t count,
                               size_t size);

/* Sets the animated parts of pose, which has one entry a bone. */
void sinew_animation_sample(const sinew_animation *animation, double time, double unit,
                            sinew_transform *pose);

/* From a file's unit into metres, with one rounding. */
float sinew_length_in_metres(float length, double unit);
sinew_vec3 sinew_vector_in_metres(sinew_vec3 vector, double unit);

#endif
