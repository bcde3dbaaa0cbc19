/* A checked clip. Immutable and shared. */
#ifndef SINEW_CORE_CLIP_CLIP_H
#define SINEW_CORE_CLIP_CLIP_H

#include <sinew/clip.h>

#include "base/refcounted.h"
#include "clip/format.h"

typedef struct sinew_compiled_clip {
    sinew_refcounted header;
    sinew_clip_def def; /* A copy, into whose data the rest points. */
    double duration, rate;
    size_t key_count;
    const int32_t *key_poses; /* Each key's time, in poses. They rise from 0. */
    const uint8_t *root_keys; /* NULL without root motion. */
    const char **bone_names;
    size_t bone_count;
    sinew_track_set *sets; /* Those that have tracks. */
    size_t set_count;
} sinew_compiled_clip;

/* The name may be NULL. */
sinew_status sinew_clip_compile(const sinew_allocator *allocator, const sinew_clip_def *given,
                                const sinew_compiled_clip **clip, sinew_error *error);

/* A share of the way from a key to the next. */
typedef struct sinew_key_span {
    size_t key;
    float share;
} sinew_key_span;

/* phase is from 0 to 1. */
static inline sinew_key_span sinew_clip_span(const sinew_compiled_clip *clip, double phase)
{
    double end = clip->duration * clip->rate, place = phase * end;
    const int32_t *key = clip->key_poses, pose = (int32_t)place;
    for (size_t left = clip->key_count - 1; left > 1; left -= left / 2) {
        key += key[left / 2] <= pose ? left / 2 : 0;
    }
    size_t index = (size_t)(key - clip->key_poses);
    double length = (index + 2 == clip->key_count ? end : key[1]) - key[0];
    return (sinew_key_span){index, length > 0 ? (float)((place - key[0]) / length) : 1};
}

/* All zero without root motion. */
sinew_root_key sinew_clip_root(const sinew_compiled_clip *clip, double phase);

#endif
