/* Searches of a level at one time. Points and vectors are the world's. */
#ifndef SINEW_CORE_LEVEL_SEARCH_H
#define SINEW_CORE_LEVEL_SEARCH_H

#include "level/level.h"

typedef struct sinew_level_search {
    const sinew_level *level;
    double position; /* The time in ticks. */
    uint32_t mask;
    /* The estimated nanoseconds that it may still take. Once that is below zero, searches stop
     * short, and may miss what is there. */
    int64_t effort;
} sinew_level_search;

/* A world's reads are const, and building its tree changes nothing that they can tell. */
static inline sinew_level_search sinew_level_search_begin(const sinew_level *level, double position,
                                                          uint32_t mask, int64_t effort)
{
    if (level->is_stale) {
        sinew_level_refresh((sinew_level *)level);
    }
    return (sinew_level_search){level, position, mask & level->layers, effort};
}

typedef struct sinew_level_hit {
    uint32_t piece, triangle;
    sinew_point point, normal, face_normal;
    double distance; /* Along a cast; else from a centre or an axis, and below zero in a box. */
    double along;    /* See sinew_surface. */
} sinew_level_hit;

/* Metres. A ray that starts this near a triangle starts on it, as a ricochet does, and leaves it.
 */
#define SINEW_ON_SURFACE 1e-7

typedef struct sinew_level_ray {
    sinew_point origin, way; /* way is of unit length. */
    double length, radius;
    bool ignores_start; /* See sinew_cast. */
} sinew_level_ray;

bool sinew_level_cast(sinew_level_search *search, const sinew_level_ray *ray, sinew_level_hit *hit);

/* Returns how far to look from then on. */
typedef double sinew_level_visitor(void *context, const sinew_level_hit *hit);

/* Visits the nearest point of each piece within reach of a centre. */
void sinew_level_overlap(sinew_level_search *search, sinew_point centre, double reach,
                         sinew_level_visitor *visit, void *context);

/* As sinew_step_touch(), for what is within reach of the line from one end to the other. */
size_t sinew_level_touch(sinew_level_search *search, const sinew_point ends[2], double reach,
                         sinew_level_hit hits[SINEW_MAX_SURFACES]);

/* As sinew_step_level_stamp(). */
uint32_t sinew_level_stamp(sinew_level_search *search, sinew_point centre, double reach);

/* ---- Among the searches ---- */

/* Where a piece is. spare may be used for that. */
static inline const sinew_axes *sinew_level_axes(const sinew_level_search *search, uint32_t piece,
                                                 sinew_axes *spare)
{
    const sinew_path *path = sinew_level_path(search->level, piece);
    if (!path) {
        return &sinew_level_piece(search->level, piece)->axes;
    }
    sinew_waypoint at = sinew_path_at(path, search->position);
    *spare = axes_from(at.translation, at.rotation);
    return spare;
}

/* Takes a hit from its piece's space to the world. */
static inline void sinew_level_hit_out(sinew_level_hit *to, const sinew_level_hit *hit,
                                       uint32_t piece, const sinew_axes *axes)
{
    to->piece = piece;
    to->triangle = hit->triangle;
    to->point = axes_point_out(axes, hit->point);
    to->normal = axes_vector_out(axes, hit->normal);
    to->face_normal = axes_vector_out(axes, hit->face_normal);
    to->distance = hit->distance;
    to->along = hit->along;
}

#endif
