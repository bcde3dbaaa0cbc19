/* The points of a box and of a triangle that are nearest to a centre, in their piece's space. */
#ifndef SINEW_CORE_LEVEL_SHAPES_H
#define SINEW_CORE_LEVEL_SHAPES_H

#include "level/search.h"

/* The face that a point is farthest above, or least deep below. */
static inline sinew_point box_face(sinew_point above, sinew_point p)
{
    return above.y >= above.x && above.y >= above.z ? (sinew_point){0, p.y < 0 ? -1 : 1, 0}
           : above.x >= above.z                     ? (sinew_point){p.x < 0 ? -1 : 1, 0, 0}
                                                    : (sinew_point){0, 0, p.z < 0 ? -1 : 1};
}

static inline sinew_point box_clamp(sinew_point half, sinew_point p)
{
    return point_min(point_max(p, point_scale(half, -1)), half);
}

static inline sinew_level_hit box_nearest(sinew_point half, sinew_point p)
{
    sinew_point above = point_sub(point_abs(p), half), face = box_face(above, p);
    double height = greater(greater(above.x, above.y), above.z);
    if (height <= 1e-12 || (above.x > 0) + (above.y > 0) + (above.z > 0) == 1) {
        return (sinew_level_hit){0, 0, point_add_scaled(p, face, -height), face, face, height};
    }
    sinew_point point = box_clamp(half, p), away = point_sub(p, point);
    double distance = point_length(away);
    return (sinew_level_hit){0, 0, point, point_scale(away, 1 / distance), face, distance};
}

static inline sinew_point segment_nearest(sinew_point from, sinew_point span, sinew_point p)
{
    double along = point_dot(point_sub(p, from), span), square = point_dot(span, span);
    return point_add_scaled(from, span, along <= 0 ? 0 : along >= square ? 1 : along / square);
}

static inline sinew_point triangle_nearest(const sinew_triangle *t, sinew_point p)
{
    sinew_point normal = sinew_triangle_normal(t), nearest = p;
    double least = HUGE_VAL;
    for (int i = 0; i < 3; i++) {
        sinew_point from = t->corners[i], edge = point_sub(t->corners[(i + 1) % 3], from);
        if (point_dot(point_cross(edge, point_sub(p, from)), normal) <= 0) {
            sinew_point on_edge = segment_nearest(from, edge, p), away = point_sub(p, on_edge);
            if (point_dot(away, away) < least) {
                least = point_dot(away, away);
                nearest = on_edge;
            }
        }
    }
    if (least < HUGE_VAL) {
        return nearest;
    }
    double height = point_dot(point_sub(p, t->corners[0]), normal);
    return point_add_scaled(p, normal, -height / point_dot(normal, normal));
}

/* Of unit length, on the side that a vector points to. */
static inline sinew_point triangle_face(const sinew_triangle *t, sinew_point side)
{
    sinew_point normal = sinew_triangle_normal(t);
    return point_scale(normal, (point_dot(normal, side) < 0 ? -1 : 1) / point_length(normal));
}

/* For a point of a mesh's triangle that is nearest to a centre. */
static inline sinew_level_hit triangle_hit(const sinew_mesh *mesh, uint32_t triangle,
                                           sinew_point point, sinew_point centre)
{
    sinew_triangle t = sinew_mesh_triangle(mesh, triangle);
    sinew_point away = point_sub(centre, point), face = triangle_face(&t, away);
    double distance = point_length(away);
    sinew_point normal = distance > 1e-9 ? point_scale(away, 1 / distance) : face;
    return (sinew_level_hit){0, triangle, point, normal, face, distance};
}

#endif
