/* What a modifier can ask of the level, in skeleton space. */

#include "base/check.h"
#include "character/step_context.h"
#include "level/search.h"
#include "math/placement.h"
#include "modifiers/shared/substep_level.h"

#define MOST_EFFORT 1e6f

static const sinew_tick_context *world_of(const sinew_step *step)
{
    return ((const sinew_step_context *)step)->tick_context;
}

static sinew_level_search begin(const sinew_step *step, uint32_t mask, float effort)
{
    effort = effort > 0 ? sinew_min(effort, MOST_EFFORT) : SINEW_USUAL_EFFORT;
    return sinew_level_search_begin(&world_of(step)->level, (double)step->tick, mask,
                                    (int64_t)(effort * 1000));
}

bool sinew_step_has_level(const sinew_step *step, uint32_t mask)
{
    return begin(step, mask, 0).mask != 0;
}

/* A modifier's numbers are unchecked, and one that is not finite must meet nothing. */
static bool is_sound(sinew_vec3 from, sinew_vec3 to, float radius)
{
    return sinew_vector_fits(from) && sinew_vector_fits(to) && radius >= 0 &&
           radius <= SINEW_MAX_LENGTH;
}

/* A root in doubles, like the level. */
typedef struct skeleton_space {
    sinew_axes axes;
    sinew_point scale, inverse_scale;
    bool is_unscaled;
} skeleton_space;

static inline skeleton_space space_of(const sinew_placement *root)
{
    sinew_point scale = point_of(root->scale);
    return (skeleton_space){axes_from(root->translation, root->rotation),
                            scale,
                            {1 / scale.x, 1 / scale.y, 1 / scale.z},
                            scale.x == 1 && scale.y == 1 && scale.z == 1};
}

static inline sinew_point vector_out(const skeleton_space *space, sinew_vec3 vector)
{
    return axes_vector_out(&space->axes, point_mul(point_of(vector), space->scale));
}

static inline sinew_point point_out(const skeleton_space *space, sinew_vec3 point)
{
    return point_add(space->axes.origin, vector_out(space, point));
}

static inline sinew_vec3 vector_in(const skeleton_space *space, sinew_point vector)
{
    return point_rounded(point_mul(axes_vector_in(&space->axes, vector), space->inverse_scale));
}

static inline sinew_vec3 normal_in(const skeleton_space *space, sinew_point normal)
{
    sinew_point turned = axes_vector_in(&space->axes, normal);
    return point_rounded(space->is_unscaled ? turned
                                            : point_unit(point_mul(turned, space->scale), turned));
}

static inline sinew_surface surface_of(const sinew_step *step, const skeleton_space *space,
                                       const sinew_level_hit *hit, double distance)
{
    const sinew_tick_context *world = world_of(step);
    const sinew_path *path = sinew_level_path(&world->level, hit->piece);
    sinew_surface surface = {
        .point = vector_in(space, point_sub(hit->point, space->axes.origin)),
        .normal = normal_in(space, hit->normal),
        .face_normal = normal_in(space, hit->face_normal),
        .distance = (float)distance,
        .along = (float)hit->along,
    };
    if (path) {
        sinew_point move = sinew_path_velocity(path, (double)step->tick, hit->point);
        surface.velocity = vector_in(space, point_scale(move, world->tick_rate));
    }
    return surface;
}

bool sinew_step_cast_from(const sinew_step *step, const sinew_placement *root,
                          const sinew_cast *cast, sinew_surface *surface, float *used)
{
    sinew_level_search search = begin(step, cast->mask, cast->effort);
    if (!search.mask || !is_sound(cast->from, cast->to, cast->radius)) {
        return false;
    }
    sinew_vec3 span = sinew_vec3_sub(cast->to, cast->from);
    skeleton_space space = space_of(root);
    sinew_point way = vector_out(&space, span);
    sinew_level_ray ray = {point_out(&space, cast->from), point_unit(way, (sinew_point){0, -1, 0}),
                           point_length(way), (double)(cast->radius * sinew_placement_size(root)),
                           cast->ignores_start};
    sinew_level_hit hit;
    int64_t effort = search.effort;
    bool has_hit = sinew_level_cast(&search, &ray, &hit);
    *used += (float)(effort - search.effort) / 1000;
    if (!has_hit) {
        return false;
    }
    double share = hit.distance > 0 ? hit.distance / ray.length : 0;
    *surface = surface_of(step, &space, &hit, share * (double)sinew_vec3_length(span));
    return true;
}

size_t sinew_step_touch_from(const sinew_step *step, const sinew_placement *root,
                             const sinew_probe *probe, sinew_surface surfaces[SINEW_MAX_SURFACES],
                             float *used)
{
    sinew_level_search search = begin(step, probe->mask, probe->effort);
    float reach = probe->radius + probe->margin;
    if (!search.mask || !is_sound(probe->from, probe->to, reach)) {
        return 0;
    }
    double size = (double)sinew_placement_size(root);
    skeleton_space space = space_of(root);
    const sinew_point ends[] = {point_out(&space, probe->from), point_out(&space, probe->to)};
    sinew_level_hit hits[SINEW_MAX_SURFACES];
    int64_t effort = search.effort;
    size_t count = sinew_level_touch(&search, ends, (double)reach * size, hits);
    *used += (float)(effort - search.effort) / 1000;
    for (size_t i = 0; i < count; i++) {
        surfaces[i] =
            surface_of(step, &space, &hits[i], hits[i].distance / size - (double)probe->radius);
    }
    return count;
}

bool sinew_step_cast(const sinew_step *step, const sinew_cast *cast, sinew_surface *surface)
{
    return sinew_step_cast_from(step, &step->root, cast, surface, &(float){0});
}

size_t sinew_step_touch(const sinew_step *step, const sinew_probe *probe,
                        sinew_surface surfaces[SINEW_MAX_SURFACES])
{
    return sinew_step_touch_from(step, &step->root, probe, surfaces, &(float){0});
}

uint32_t sinew_step_level_stamp(const sinew_step *step, sinew_point centre, float radius,
                                uint32_t mask)
{
    sinew_level_search search = begin(step, mask, 0);
    return search.mask ? sinew_level_stamp(&search, centre, (double)radius) : 0;
}
