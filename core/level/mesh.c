#include "level/mesh.h"

#include "base/check.h"
#include "base/hash.h"
#include "math/float_mode.h"
#include "support/sized.h"

sinew_status sinew_mesh_read(sinew_mesh_def *def, const sinew_mesh_def *given, sinew_error *error)
{
    sinew_status status = SINEW_READ_SIZED(def, given, 0, error);
    if (status == SINEW_OK) {
        status = sinew_check_count(def->triangle_count, def->triangles, SINEW_MAX_TRIANGLES,
                                   "triangles", error);
    }
    if (status == SINEW_OK) {
        status = sinew_check_count(def->vertex_count, def->vertices, SINEW_MAX_VERTICES, "vertices",
                                   error);
    }
    if (status == SINEW_OK && def->triangle_count == 0) {
        status = sinew_fail(error, SINEW_INVALID, "triangles", "a mesh needs at least one");
    }
    return status;
}

static sinew_status check_content(const sinew_mesh_def *def, sinew_error *error)
{
    for (size_t i = 0; i < def->vertex_count; i++) {
        if (!sinew_vector_fits(def->vertices[i])) {
            return sinew_fail_within(error, sinew_check_vector(def->vertices[i], NULL, error),
                                     "vertices.%zu", i);
        }
    }
    for (size_t i = 0; i < 3 * def->triangle_count; i++) {
        if (def->triangles[i] >= def->vertex_count) {
            sinew_fail(error, SINEW_INVALID, NULL, "names vertex %lu, but there are only %zu",
                       (unsigned long)def->triangles[i], def->vertex_count);
            return sinew_fail_within(error, SINEW_INVALID, "triangles.%zu", i / 3);
        }
    }
    return SINEW_OK;
}

/* Three hashes side by side, since each step of one waits for the last. */
static void hash_triples(uint64_t *hash, const void *triples, size_t count)
{
    uint64_t parts[3] = {SINEW_HASH_START, SINEW_HASH_START, SINEW_HASH_START};
    for (size_t i = 0; i < count; i++) {
        uint32_t words[3];
        memcpy(words, (const char *)triples + i * sizeof words, sizeof words);
        for (size_t k = 0; k < 3; k++) {
            sinew_hash_integer(&parts[k], words[k]);
        }
    }
    sinew_hash_integer(hash, count);
    for (size_t k = 0; k < 3; k++) {
        sinew_hash_integer(hash, parts[k]);
    }
}

static size_t list_triangles(const sinew_mesh *mesh, sinew_bounds *items)
{
    size_t count = 0;
    for (uint32_t i = 0; i < mesh->def.triangle_count; i++) {
        sinew_triangle triangle = sinew_mesh_triangle(mesh, i);
        sinew_point normal = sinew_triangle_normal(&triangle);
        items[count] = sinew_mesh_triangle_bounds(mesh, i);
        items[count].low[3] = (float)i;
        count += point_dot(normal, normal) > 1e-100;
    }
    return count;
}

/* Its arrays are not in its arena, whose chunks would be up to twice their size. */
static void release(void *object)
{
    sinew_mesh *mesh = object;
    const sinew_allocator *allocator = &mesh->header.arena.allocator;
    const sinew_mesh_def *def = &mesh->def;
    sinew_release(allocator, (void *)def->vertices, def->vertex_count + 1, sizeof *def->vertices);
    sinew_release(allocator, (void *)def->triangles, 3 * def->triangle_count, sizeof(uint32_t));
    sinew_release(allocator, mesh->tree.order, def->triangle_count, sizeof(uint32_t));
    sinew_release(allocator, mesh->tree.nodes, mesh->tree.node_capacity, sizeof(sinew_tree_node));
}

static void *copy_of(const sinew_allocator *allocator, const void *items, size_t count,
                     size_t spare, size_t size)
{
    void *copy = sinew_allocate(allocator, count + spare, size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static bool build_tree(sinew_mesh *mesh, const sinew_allocator *allocator)
{
    size_t count = mesh->def.triangle_count;
    sinew_tree tree = {.order = sinew_allocate(allocator, count, sizeof *tree.order)};
    sinew_bounds *items = sinew_allocate(allocator, count, sizeof *items);
    bool built = tree.order && items &&
                 sinew_reserve(allocator, &tree.nodes, &tree.node_capacity, count / 7 + 1,
                               sizeof *tree.nodes) &&
                 sinew_tree_build(&tree, allocator, items, list_triangles(mesh, items));
    sinew_release(allocator, items, count, sizeof *items);
    mesh->tree = tree;
    mesh->tree.node_capacity = tree.node_count;
    mesh->tree.nodes =
        built ? copy_of(allocator, tree.nodes, tree.node_count, 0, sizeof *tree.nodes) : NULL;
    sinew_release(allocator, tree.nodes, tree.node_capacity, sizeof *tree.nodes);
    return mesh->tree.nodes != NULL;
}

static bool fill(sinew_mesh *mesh, const sinew_mesh_def *def, const sinew_allocator *allocator)
{
    mesh->header.release = release;
    mesh->def = *def;
    mesh->def.vertices =
        copy_of(allocator, def->vertices, def->vertex_count, 1, sizeof(sinew_vec3));
    mesh->def.triangles =
        copy_of(allocator, def->triangles, 3 * def->triangle_count, 0, sizeof(uint32_t));
    sinew_float_mode host_mode = sinew_float_mode_enter();
    bool built = mesh->def.vertices && mesh->def.triangles && build_tree(mesh, allocator);
    sinew_float_mode_leave(host_mode);
    return built;
}

sinew_status sinew_mesh_create(const sinew_mesh_def *given, const sinew_allocator *allocator,
                               const sinew_mesh **created, sinew_error *error)
{
    *created = NULL;
    sinew_mesh_def def;
    sinew_status status = allocator ? sinew_check_allocator(*allocator, error) : SINEW_OK;
    if (status == SINEW_OK) {
        status = sinew_mesh_read(&def, given, error);
    }
    if (status == SINEW_OK) {
        status = check_content(&def, error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    sinew_mesh *mesh = sinew_refcounted_create(allocator, sizeof *mesh, "");
    if (!mesh || !fill(mesh, &def, allocator)) {
        sinew_drop(mesh);
        return sinew_out_of_memory(error);
    }
    mesh->header.hash = SINEW_HASH_START;
    hash_triples(&mesh->header.hash, def.vertices, def.vertex_count);
    hash_triples(&mesh->header.hash, def.triangles, def.triangle_count);
    *created = mesh;
    return SINEW_OK;
}

const sinew_mesh *sinew_mesh_retain(const sinew_mesh *mesh)
{
    return sinew_retain(mesh);
}

void sinew_mesh_release(const sinew_mesh *mesh)
{
    sinew_drop(mesh);
}

const sinew_mesh_def *sinew_mesh_content(const sinew_mesh *mesh)
{
    return &mesh->def;
}

uint64_t sinew_mesh_hash(const sinew_mesh *mesh)
{
    return mesh->header.hash;
}

size_t sinew_mesh_bytes(const sinew_mesh *mesh)
{
    return mesh->header.arena.taken + mesh->def.vertex_count * sizeof(sinew_vec3) +
           mesh->def.triangle_count * 4 * sizeof(uint32_t) +
           mesh->tree.node_count * sizeof(sinew_tree_node);
}
