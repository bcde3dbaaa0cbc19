/* A mesh's private state. */
#ifndef SINEW_CORE_LEVEL_MESH_H
#define SINEW_CORE_LEVEL_MESH_H

#include <sinew/level.h>

#include "base/refcounted.h"
#include "level/space.h"
#include "level/tree.h"

struct sinew_mesh {
    sinew_refcounted header;
    sinew_mesh_def def; /* There is a spare vertex after the last, so each loads as four floats. */
    sinew_tree tree;    /* Over the triangles that have an area. */
};

typedef struct sinew_triangle {
    sinew_point corners[3];
} sinew_triangle;

static inline sinew_triangle sinew_mesh_triangle(const sinew_mesh *mesh, uint32_t triangle)
{
    const uint32_t *corners = &mesh->def.triangles[(size_t)3 * triangle];
    const sinew_vec3 *vertices = mesh->def.vertices;
    return (sinew_triangle){{point_of(vertices[corners[0]]), point_of(vertices[corners[1]]),
                             point_of(vertices[corners[2]])}};
}

/* As long as twice its area. */
static inline sinew_point sinew_triangle_normal(const sinew_triangle *t)
{
    return point_cross(point_sub(t->corners[1], t->corners[0]),
                       point_sub(t->corners[2], t->corners[0]));
}

static inline sinew_bounds sinew_mesh_triangle_bounds(const sinew_mesh *mesh, uint32_t triangle)
{
    const uint32_t *corners = &mesh->def.triangles[(size_t)3 * triangle];
    sinew_vec4 a = sinew_vec4_load(&mesh->def.vertices[corners[0]], 0);
    sinew_vec4 b = sinew_vec4_load(&mesh->def.vertices[corners[1]], 0);
    sinew_vec4 c = sinew_vec4_load(&mesh->def.vertices[corners[2]], 0);
    return (sinew_bounds){sinew_vec4_min(sinew_vec4_min(a, b), c),
                          sinew_vec4_max(sinew_vec4_max(a, b), c)};
}

/* Reads a caller's def, and checks its counts alone. */
sinew_status sinew_mesh_read(sinew_mesh_def *def, const sinew_mesh_def *given, sinew_error *error);

#endif
