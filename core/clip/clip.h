/* A checked clip. Immutable and shared. */
#ifndef SINEW_CORE_CLIP_CLIP_H
#define SINEW_CORE_CLIP_CLIP_H

#include <sinew/clip.h>

#include "base/refcounted.h"
#include "clip/format.h"

typedef struct sinew_compiled_clip {
    sinew_refcounted header;
    sinew_clip_def def; /* A copy, into whose data the rest points. */
    double duration, key_rate;
    size_t key_count;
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
    double end = clip->duration * clip->key_rate, place = phase * end;
    double last = (double)(int32_t)(clip->key_count - 2);
    if (place < last) {
        int32_t key = (int32_t)place;
        return (sinew_key_span){(size_t)key, (float)(place - key)};
    }
    return (sinew_key_span){clip->key_count - 2,
                            end > last ? (float)((place - last) / (end - last)) : 1};
}

/* All zero without root motion. */
sinew_root_key sinew_clip_root(const sinew_compiled_clip *clip, double phase);

#endif
