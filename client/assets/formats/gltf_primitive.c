#include "formats/gltf_primitive.h"

#include "formats/gltf_extension.h"

enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN };

/* Its accessors then have no data, and would read as zeros. */
static void refuse_draco(const sinew_gltf *gltf, const sinew_field *primitive, sinew_field position)
{
    sinew_field draco = sinew_member(primitive, "extensions.KHR_draco_mesh_compression");
    sinew_field list, accessor = sinew_gltf_follow(gltf, position, "accessors", &list);
    if (sinew_given(draco) && !sinew_given(sinew_member(&accessor, "bufferView"))) {
        sinew_field_fail(draco, SINEW_UNSUPPORTED,
                         "Draco is not read; export the file without compression");
    }
}

/* Points and lines have no triangles. */
static sinew_primitive read_primitive(sinew_gltf_store *store, const sinew_field *field)
{
    sinew_primitive primitive = {.place = field->index};
    primitive.mode = (int)sinew_as_integer(sinew_member(field, "mode"), 0, TRIANGLE_FAN, TRIANGLES);
    sinew_field position = sinew_member(field, "attributes.POSITION");
    if (primitive.mode < TRIANGLES || !sinew_given(position)) {
        return primitive;
    }
    sinew_gltf_check_extensions(store->gltf, field);
    refuse_draco(store->gltf, field, position);
    primitive.positions = sinew_gltf_read_accessor(store, position, 3);
    size_t count = primitive.positions.count;
    if (sinew_given(sinew_member(field, "indices"))) {
        primitive.indices = sinew_gltf_read_indices(store, sinew_member(field, "indices"), &count);
    }
    primitive.triangle_count = primitive.mode == TRIANGLES || count < 3 ? count / 3 : count - 2;
    return primitive;
}

sinew_primitives sinew_gltf_read_primitives(sinew_gltf_store *store, const sinew_field *mesh)
{
    sinew_field list = sinew_member(mesh, "primitives");
    sinew_primitives all = {
        sinew_reader_allocate(mesh->reader, sinew_as_count(list), sizeof *all.items)};
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_primitive primitive = read_primitive(store, &item);
        if (primitive.triangle_count > 0) {
            all.items[all.count++] = primitive;
            all.triangle_count += primitive.triangle_count;
            all.vertex_count += primitive.positions.count;
        }
    }
    return all;
}

void sinew_primitive_triangle(const sinew_primitive *primitive, size_t triangle,
                              uint32_t corners[3])
{
    size_t first = primitive->mode == TRIANGLES ? 3 * triangle : triangle;
    for (size_t i = 0; i < 3; i++) {
        size_t at = primitive->mode == TRIANGLE_FAN && i == 0 ? 0 : first + i;
        corners[i] = primitive->indices ? primitive->indices[at] : (uint32_t)at;
    }
}
