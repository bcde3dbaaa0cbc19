#include "character_file/level_json.h"

#include "base/base64.h"
#include "base/json_build.h"
#include "character_file/known_keys.h"

/* A vertex and a triangle are each three words. In base64 they are little-endian, as we are. */
enum { TRIPLE_BYTES = 12 };

static const void *decode_triples(sinew_field field, size_t *count)
{
    const char *given = sinew_as_view(field);
    size_t length = json_string_length(field.json);
    /* Not a copy as text, which need not be aligned. */
    char *text = sinew_reader_check_allocation(
        field.reader, sinew_arena_copy(field.reader->arena, given, length + 1, 1));
    sinew_file_bytes bytes = text ? sinew_base64_decode(field, text) : (sinew_file_bytes){0};
    if (bytes.size % TRIPLE_BYTES != 0) {
        sinew_field_fail(field, SINEW_INVALID, "holds %zu bytes, which is no multiple of %d",
                         bytes.size, TRIPLE_BYTES);
    }
    *count = bytes.size / TRIPLE_BYTES;
    return bytes.data;
}

static const sinew_vec3 *as_vertices(sinew_field list, size_t *count)
{
    if (json_is_string(list.json)) {
        return decode_triples(list, count);
    }
    *count = sinew_as_count(list);
    sinew_vec3 *vertices = sinew_reader_allocate(list.reader, *count, sizeof *vertices);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        vertices[item.index] = sinew_as_vector(item, (sinew_vec3){0});
    }
    return vertices;
}

static const uint32_t *as_triangles(sinew_field list, size_t *count)
{
    if (json_is_string(list.json)) {
        return decode_triples(list, count);
    }
    *count = sinew_as_count(list);
    uint32_t *indices = sinew_reader_allocate(list.reader, *count, TRIPLE_BYTES);
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        if (sinew_as_count(item) != 3) {
            sinew_field_fail(item, SINEW_INVALID, "must hold 3 indices, not %zu",
                             json_array_size(item.json));
        }
        for (size_t i = 0; i < 3; i++) {
            indices[3 * item.index + i] =
                (uint32_t)sinew_as_integer(sinew_item(&item, i), 0, UINT32_MAX, 0);
        }
    }
    return indices;
}

static const sinew_mesh_def *as_mesh(sinew_field object)
{
    sinew_check_object_keys(object, "mesh");
    sinew_mesh_def *mesh = sinew_reader_allocate(object.reader, 1, sizeof *mesh);
    if (mesh) {
        mesh->size = sizeof *mesh;
        mesh->vertices = as_vertices(sinew_required(&object, "vertices"), &mesh->vertex_count);
        mesh->triangles = as_triangles(sinew_required(&object, "triangles"), &mesh->triangle_count);
    }
    return mesh;
}

sinew_piece_def sinew_as_piece(sinew_field item)
{
    sinew_check_object_keys(item, "piece");
    sinew_piece_def piece = {sizeof piece, sinew_as_text(sinew_required(&item, "name"))};
    piece.translation = sinew_as_point(sinew_member(&item, "translation"));
    piece.rotation = sinew_as_rotation(sinew_member(&item, "rotation"));
    piece.layers = (uint32_t)sinew_as_integer(sinew_member(&item, "layers"), 1, UINT32_MAX, 1);

    sinew_field box = sinew_member(&item, "box"), mesh = sinew_member(&item, "mesh");
    bool has_file = sinew_as_view(sinew_member(&item, "file"));
    if (sinew_given(box) + sinew_given(mesh) + has_file != 1) {
        sinew_field_fail(item, SINEW_INVALID, "needs one of \"box\", \"mesh\" and \"file\"");
    }
    for (const sinew_row *row = sinew_piece_file_rows; !has_file && row->name; row++) {
        if (sinew_given(sinew_member(&item, row->name))) {
            sinew_field_fail(sinew_member(&item, row->name), SINEW_INVALID, "needs a \"file\"");
        }
    }
    if (sinew_given(box)) {
        sinew_check_row_keys(box, sinew_box_rows);
        piece.box = sinew_as_vector(sinew_required(&box, "size"), piece.box);
    }
    piece.mesh = sinew_given(mesh) ? as_mesh(mesh) : NULL;
    return piece;
}

static void put_triples(sinew_reader *reader, json_t *mesh, const char *key, const void *triples,
                        size_t count)
{
    const char *text = sinew_base64_encode(reader, triples, count * TRIPLE_BYTES);
    if (text) {
        sinew_put_text(reader, mesh, key, text);
    }
}

void sinew_write_out_mesh(sinew_reader *reader, json_t *piece, const sinew_mesh_def *mesh)
{
    json_t *written = sinew_put(reader, piece, "mesh", json_object());
    put_triples(reader, written, "vertices", mesh->vertices, mesh->vertex_count);
    put_triples(reader, written, "triangles", mesh->triangles, mesh->triangle_count);
    for (const sinew_row *row = sinew_piece_file_rows; sinew_reader_ok(reader) && row->name;
         row++) {
        json_object_del(piece, row->name);
    }
}
