/* The numbers that a glTF file keeps in buffers. A buffer is loaded only when it is needed. */
#ifndef SINEW_ASSETS_GLTF_ACCESSOR_H
#define SINEW_ASSETS_GLTF_ACCESSOR_H

#include "formats/gltf.h"

typedef struct sinew_floats {
    const float *values; /* All finite. NULL on failure. */
    size_t count;        /* Of elements, each of several floats. */
} sinew_floats;

/* What has been loaded so far. Start one with its first three members. */
typedef struct sinew_gltf_store {
    const sinew_gltf *gltf;
    sinew_arena *arena;   /* For the accessors' numbers. */
    const char *contents; /* What those are, for messages. */
    sinew_file_bytes *buffers, *views;
    struct sinew_decoded_accessor *accessors;
    uint64_t buffer_bytes, decoded_bytes;
} sinew_gltf_store;

/* The accessor at an index, whose elements must have width numbers: 1, 3 or 4. */
sinew_floats sinew_gltf_read_accessor(sinew_gltf_store *store, sinew_field index, size_t width);

/* The same for one of indices. NULL on failure. */
const uint32_t *sinew_gltf_read_indices(sinew_gltf_store *store, sinew_field index, size_t *count);

#endif
