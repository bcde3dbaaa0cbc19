/* The primitives of a glTF mesh, as far as they have a surface. */
#ifndef SINEW_ASSETS_GLTF_PRIMITIVE_H
#define SINEW_ASSETS_GLTF_PRIMITIVE_H

#include "formats/gltf_accessor.h"

typedef struct sinew_primitive {
    sinew_floats positions;
    const uint32_t *indices; /* NULL: 0, 1, 2 and so on. */
    int mode;
    size_t triangle_count; /* Never 0. */
    size_t place;          /* Among its mesh's primitives. */
} sinew_primitive;

typedef struct sinew_primitives {
    sinew_primitive *items;
    size_t count;
    uint64_t triangle_count, vertex_count;
} sinew_primitives;

sinew_primitives sinew_gltf_read_primitives(sinew_gltf_store *store, const sinew_field *mesh);

/* The indices of a triangle's vertices. Nothing has checked them. */
void sinew_primitive_triangle(const sinew_primitive *primitive, size_t triangle,
                              uint32_t corners[3]);

#endif
