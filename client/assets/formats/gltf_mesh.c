#include "formats/gltf_mesh.h"

#include "formats/gltf_extension.h"
#include "formats/gltf_primitive.h"
#include "support/text.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* ---- Transforms, in doubles and with any shear ---- */

typedef struct matrix {
    double columns[4][3];
} matrix;

static matrix matrix_from(const double translation[3], const double q[4], const double scale[3])
{
    double x = q[0], y = q[1], z = q[2], w = q[3], norm = x * x + y * y + z * z + w * w;
    double s = norm > 0 ? 2 / norm : 0;
    matrix m = {{{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                 {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                 {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)},
                 {translation[0], translation[1], translation[2]}}};
    for (size_t i = 0; i < 9; i++) {
        m.columns[i / 3][i % 3] *= scale[i / 3];
    }
    return m;
}

/* weight is 1 for a point, and 0 for a vector. */
static void transform(const matrix *m, const double in[3], double weight, double out[3])
{
    for (size_t i = 0; i < 3; i++) {
        out[i] = m->columns[0][i] * in[0] + m->columns[1][i] * in[1] + m->columns[2][i] * in[2] +
                 m->columns[3][i] * weight;
    }
}

static matrix multiply(const matrix *outer, matrix inner)
{
    matrix product;
    for (size_t i = 0; i < 4; i++) {
        transform(outer, inner.columns[i], i == 3, product.columns[i]);
    }
    return product;
}

static matrix local_matrix(const sinew_field *node)
{
    double numbers[16] = {0};
    if (sinew_gltf_read_matrix(node, numbers)) {
        matrix m;
        for (size_t i = 0; i < 4; i++) {
            memcpy(m.columns[i], numbers + 4 * i, sizeof m.columns[i]);
        }
        return m;
    }
    double translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1};
    sinew_as_numbers(sinew_member(node, "translation"), translation, 3);
    sinew_as_numbers(sinew_member(node, "rotation"), rotation, 4);
    sinew_as_numbers(sinew_member(node, "scale"), scale, 3);
    return matrix_from(translation, rotation, scale);
}

/* ---- EXT_mesh_gpu_instancing ---- */

typedef struct instances {
    sinew_floats parts[3]; /* Translations, rotations and scales. */
    size_t count;
} instances;

static instances read_instances(sinew_gltf_store *store, const sinew_field *node)
{
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    sinew_field attributes = sinew_member(node, "extensions.EXT_mesh_gpu_instancing.attributes");
    instances all = {0};
    for (size_t i = 0; i < SINEW_COUNT(names); i++) {
        sinew_field index = sinew_member(&attributes, names[i]);
        if (sinew_given(index)) {
            all.parts[i] = sinew_gltf_read_accessor(store, index, i == 1 ? 4 : 3);
            if (all.count > 0 && all.parts[i].count != all.count) {
                sinew_field_fail(index, SINEW_INVALID, "has %zu instances, and not %zu",
                                 all.parts[i].count, all.count);
            }
            all.count = all.parts[i].count;
        }
    }
    all.count += all.count == 0;
    return all;
}

static matrix instance_matrix(const instances *all, size_t index)
{
    double parts[3][4] = {{0}, {0, 0, 0, 1}, {1, 1, 1}};
    for (size_t i = 0; i < 3; i++) {
        size_t width = i == 1 ? 4 : 3;
        for (size_t k = 0; all->parts[i].values && k < width; k++) {
            parts[i][k] = (double)all->parts[i].values[index * width + k];
        }
    }
    return matrix_from(parts[0], parts[1], parts[2]);
}

/* ---- Finding the nodes that show a mesh ---- */

typedef struct scene_node {
    matrix world;
    bool is_chosen;
    const sinew_primitives *mesh; /* NULL if it adds no triangle. */
    instances instances;
} scene_node;

typedef struct scene {
    sinew_gltf gltf;
    sinew_gltf_store store;
    sinew_field node_list;
    scene_node *nodes;
    sinew_primitives *meshes; /* Each is read when a node first shows it. */
    double triangle_count, vertex_count;
    size_t skinned_count;
} scene;

/* A file without a scene is taken whole. */
static void choose_scene(scene *s)
{
    sinew_field scenes = sinew_member(&s->gltf.top, "scenes");
    sinew_field index = sinew_member(&s->gltf.top, "scene");
    sinew_field shown = sinew_given(index) ? sinew_gltf_follow(&s->gltf, index, "scenes", &scenes)
                                           : sinew_first_item(&scenes);
    sinew_field roots = sinew_member(&shown, "nodes");
    for (sinew_field root = sinew_first_item(&roots); root.json; root = sinew_next(root)) {
        int32_t node = sinew_gltf_node_at(&s->gltf, root);
        if (node != SINEW_NO_NODE) {
            s->nodes[node].is_chosen = true;
        }
    }
    for (size_t i = 0; !shown.json && i < s->gltf.node_count; i++) {
        s->nodes[i].is_chosen = true;
    }
}

static void choose_by_name(scene *s, const char *wanted)
{
    sinew_guess guess = {.wanted = wanted};
    bool is_found = false;
    for (sinew_field node = sinew_first_item(&s->node_list); node.json; node = sinew_next(node)) {
        const char *name = sinew_as_view(sinew_member(&node, "name"));
        if (name) {
            is_found |= s->nodes[node.index].is_chosen = strcmp(name, wanted) == 0;
            sinew_guess_offer(&guess, name);
        }
    }
    if (!is_found) {
        sinew_error error;
        sinew_fail_unknown(&error, SINEW_NOT_FOUND, NULL, "node", &guess);
        sinew_reader_adopt(s->gltf.reader, &error);
    }
}

static bool is_morphed(const sinew_field *node, const sinew_field *mesh)
{
    sinew_field weights = sinew_member(node, "weights");
    weights = sinew_given(weights) ? weights : sinew_member(mesh, "weights");
    sinew_field weight = sinew_first_item(&weights);
    while (weight.json && sinew_as_number(weight, 0) == 0) {
        weight = sinew_next(weight);
    }
    return weight.json != NULL;
}

static void take_mesh(scene *s, const sinew_field *field, scene_node *node)
{
    sinew_field list;
    sinew_field mesh = sinew_gltf_follow(&s->gltf, sinew_member(field, "mesh"), "meshes", &list);
    if (!mesh.json) {
        return;
    }
    sinew_gltf_check_extensions(&s->gltf, field);
    sinew_primitives *primitives = &s->meshes[mesh.index];
    if (!primitives->items) {
        *primitives = sinew_gltf_read_primitives(&s->store, &mesh);
        if (is_morphed(field, &mesh)) {
            sinew_field_warn(mesh, "its morph targets are not applied");
        }
    }
    node->mesh = primitives->count > 0 ? primitives : NULL;
    node->instances = read_instances(&s->store, field);
    s->triangle_count += (double)primitives->triangle_count * (double)node->instances.count;
    s->vertex_count += (double)primitives->vertex_count * (double)node->instances.count;
}

static void place_nodes(scene *s, double unit)
{
    const matrix top = {{{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}}};
    for (size_t rank = 0; rank < s->gltf.node_count && sinew_reader_ok(s->gltf.reader); rank++) {
        int32_t index = s->gltf.order[rank], parent = s->gltf.nodes[index].parent;
        sinew_field field = sinew_item(&s->node_list, (size_t)index);
        scene_node *node = &s->nodes[index];
        node->world = multiply(parent == SINEW_NO_NODE ? &top : &s->nodes[parent].world,
                               local_matrix(&field));
        node->is_chosen |= parent != SINEW_NO_NODE && s->nodes[parent].is_chosen;
        if (!node->is_chosen || !sinew_given(sinew_member(&field, "mesh"))) {
            continue;
        }
        if (sinew_given(sinew_member(&field, "skin"))) {
            s->skinned_count++;
        } else {
            take_mesh(s, &field, node);
        }
    }
}

/* ---- Joining them ---- */

/* Exporters repeat a vertex for each normal and texture that meet at it. */
typedef struct welder {
    sinew_vec3 *vertices;
    uint32_t *indices;
    size_t vertex_count, index_count;
    uint32_t *slots; /* A hash table of indices, each plus one. */
    unsigned slot_bits;
} welder;

static welder welder_for(sinew_reader *reader, size_t triangle_count, size_t most_vertices)
{
    welder w = {.slot_bits = 1};
    while ((size_t)1 << w.slot_bits < most_vertices + most_vertices / 2) {
        w.slot_bits++;
    }
    w.vertices = sinew_reader_allocate(reader, most_vertices, sizeof *w.vertices);
    w.indices = sinew_reader_allocate(reader, 3 * triangle_count, sizeof *w.indices);
    w.slots = sinew_reader_allocate(reader, (size_t)1 << w.slot_bits, sizeof *w.slots);
    return w;
}

static void add_corner(welder *w, sinew_vec3 vertex)
{
    uint32_t words[3];
    memcpy(words, &vertex, sizeof words);
    uint64_t hash = 0;
    for (size_t i = 0; i < 3; i++) {
        hash = (hash ^ hash >> 32 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    }
    size_t slot = (size_t)(hash >> (64 - w->slot_bits)), last = ((size_t)1 << w->slot_bits) - 1;
    for (; w->slots[slot]; slot = (slot + 1) & last) {
        const sinew_vec3 *other = &w->vertices[w->slots[slot] - 1];
        if (other->x == vertex.x && other->y == vertex.y && other->z == vertex.z) {
            break;
        }
    }
    if (!w->slots[slot]) {
        w->vertices[w->vertex_count++] = vertex;
        w->slots[slot] = (uint32_t)w->vertex_count;
    }
    w->indices[w->index_count++] = w->slots[slot] - 1;
}

static void add_primitive(welder *w, const sinew_primitive *primitive, const matrix *world,
                          sinew_field node)
{
    for (size_t i = 0; i < primitive->triangle_count; i++) {
        uint32_t corners[3];
        sinew_primitive_triangle(primitive, i, corners);
        for (size_t k = 0; k < 3; k++) {
            if (corners[k] >= primitive->positions.count) {
                sinew_field_fail(node, SINEW_INVALID,
                                 "primitive %zu of its mesh has the index %" PRIu32
                                 ", but only %zu vertices",
                                 primitive->place, corners[k], primitive->positions.count);
                return;
            }
            const float *given = primitive->positions.values + 3 * (size_t)corners[k];
            double at[3];
            transform(world, (double[]){(double)given[0], (double)given[1], (double)given[2]}, 1,
                      at);
            if (!(fabs(at[0]) + fabs(at[1]) + fabs(at[2]) <= (double)FLT_MAX)) {
                sinew_field_fail(node, SINEW_INVALID, "puts a vertex too far for a 32-bit float");
                return;
            }
            /* Adding zero takes the sign from a zero, so that equal vertices have equal hashes. */
            add_corner(w,
                       (sinew_vec3){(float)at[0] + 0.0F, (float)at[1] + 0.0F, (float)at[2] + 0.0F});
        }
    }
}

static sinew_mesh_def join(const scene *s)
{
    sinew_reader *reader = s->gltf.reader;
    welder w = welder_for(reader, (size_t)s->triangle_count,
                          (size_t)fmin(s->vertex_count, 3 * s->triangle_count));
    for (size_t i = 0; i < s->gltf.node_count; i++) {
        const scene_node *node = &s->nodes[i];
        for (size_t k = 0; node->mesh && k < node->instances.count; k++) {
            matrix world = multiply(&node->world, instance_matrix(&node->instances, k));
            for (size_t p = 0; p < node->mesh->count && sinew_reader_ok(reader); p++) {
                add_primitive(&w, &node->mesh->items[p], &world, sinew_item(&s->node_list, i));
            }
        }
    }
    return (sinew_mesh_def){sizeof(sinew_mesh_def), w.vertices, w.vertex_count, w.indices,
                            w.index_count / 3};
}

static void check_counts(const scene *s)
{
    sinew_reader *reader = s->gltf.reader;
    if (s->triangle_count == 0) {
        sinew_reader_fail(reader, SINEW_INVALID, NULL, "it shows no triangles%s",
                          s->skinned_count > 0 ? " but skinned ones, which are no part of a level"
                                               : "");
    } else if (s->triangle_count > SINEW_MAX_TRIANGLES) {
        sinew_reader_fail(reader, SINEW_LIMIT, NULL,
                          "its nodes and instances show %.0f triangles, over the limit of %d in "
                          "one piece",
                          s->triangle_count, SINEW_MAX_TRIANGLES);
    } else if (s->skinned_count > 0) {
        sinew_reader_warn(reader, "its skinned meshes (%zu) are left out of the level",
                          s->skinned_count);
    }
}

sinew_mesh_def sinew_gltf_read_mesh(sinew_reader *reader, json_t *json, sinew_file_bytes binary,
                                    sinew_mesh_choice choice)
{
    scene s = {{reader, {reader, json}, binary}, {&s.gltf, reader->arena, "meshes"}};
    sinew_check_unit(reader, choice.unit);
    sinew_gltf_open(&s.gltf);
    s.node_list = sinew_member(&s.gltf.top, "nodes");
    s.nodes = sinew_reader_allocate(reader, s.gltf.node_count, sizeof *s.nodes);
    s.meshes = sinew_reader_allocate(reader, sinew_as_count(sinew_member(&s.gltf.top, "meshes")),
                                     sizeof *s.meshes);
    if (s.nodes && s.meshes) {
        if (choice.node) {
            choose_by_name(&s, choice.node);
        } else {
            choose_scene(&s);
        }
        place_nodes(&s, choice.unit > 0 ? choice.unit : 1);
    }
    json_decref(s.gltf.unknown_extensions);
    if (sinew_reader_ok(reader)) {
        check_counts(&s);
    }
    return sinew_reader_ok(reader) ? join(&s) : (sinew_mesh_def){0};
}
