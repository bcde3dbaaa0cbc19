/* Buffer views that EXT_meshopt_compression or KHR_meshopt_compression has compressed. */
#ifndef SINEW_ASSETS_GLTF_MESHOPT_H
#define SINEW_ASSETS_GLTF_MESHOPT_H

#include "base/field.h"
#include "base/file.h"

/* The view's object of either extension, if it has one. */
sinew_field sinew_meshopt_of(const sinew_field *view);

/* Whether this build knows the version of the format that the data starts with. */
bool sinew_meshopt_can_decode(sinew_file_bytes packed);

/* The bytes that it decodes to. */
uint64_t sinew_meshopt_size(const sinew_field *extension);

/* Into the reader's arena. Empty on failure. */
sinew_file_bytes sinew_meshopt_decode(const sinew_field *extension, sinew_file_bytes packed);

#endif
