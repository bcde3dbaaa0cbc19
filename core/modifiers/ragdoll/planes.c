/* Searches the level for the planes that the bodies could meet within a stride.
 *
 * A point may come up to its plane but not pass it, so nothing tunnels at any speed. */

#include "math/placement.h"
#include "modifiers/ragdoll/simulation.h"

typedef struct search {
    ragdoll_simulation *s;
    uint32_t mask;
    float scale; /* Skeleton-space metres in one of the solver's. */
    matrix to_normal;
    uint8_t used[3]; /* Slots of the present body's ends and shaft. */
    int casts;
    uint32_t buried; /* A bit for each body. */
    vector *clear;   /* For each of those, a point on the side that the rest is on. */
} search;

static sinew_vec3 in_skeleton(const ragdoll_simulation *s, vector point)
{
    return sinew_vec4_vector(s->in_skeleton + apply(s->to_skeleton, point));
}

static void add_plane(search *f, int index, float along, vector normal, float gap, vector velocity)
{
    ragdoll_simulation *s = f->s;
    int part = along < 0.05f ? 0 : along > 0.95f ? 1 : 2;
    if (f->used[part] < 3) {
        float height = dot(sinew_ragdoll_point_at(&s->links[index].at, along), normal) - gap;
        s->planes[s->plane_count++] =
            (ragdoll_plane){normal, velocity, height,
                            along,  index,    RAGDOLL_GROUND_SLOT + 3 * part + f->used[part]++};
    }
}

static int end_count(const ragdoll_link *link)
{
    return dot(link->at.span, link->at.span) > 1e-6f ? 2 : 1;
}

static void meet_floor(search *f, int index, float margin)
{
    const ragdoll_link *link = &f->s->links[index];
    for (int end = 0; end < end_count(link); end++) {
        float gap = dot(sinew_ragdoll_point_at(&link->at, (float)end) - f->s->floor, f->s->up) -
                    link->radius;
        if (gap < margin) {
            add_plane(f, index, (float)end, f->s->up, gap, NO_VECTOR);
        }
    }
}

static vector normal_of(const search *f, sinew_vec3 normal)
{
    return unit_or(apply(f->to_normal, sinew_vec4_of(normal)), f->s->up);
}

static bool is_hidden(search *f, vector from, vector to, sinew_surface *met)
{
    f->casts++;
    sinew_cast cast = {in_skeleton(f->s, from), in_skeleton(f->s, to), .mask = f->mask,
                       .effort = RAGDOLL_CAST_EFFORT, .ignores_start = true};
    return sinew_step_cast(f->s->step, &cast, met);
}

/* A body that is beyond a surface, as a foot may begin in a stair, is drawn back to the side that
 * the rest is on. clear is a point on that side. Returns a bit for each end that it hides. */
static unsigned dig_out(search *f, int index, vector clear)
{
    const ragdoll_simulation *s = f->s;
    const ragdoll_link *link = &s->links[index];
    unsigned buried = 0;
    for (int end = 0; end < end_count(link); end++) {
        vector point = sinew_ragdoll_point_at(&link->at, (float)end);
        sinew_surface met;
        if (is_hidden(f, clear, point, &met)) {
            vector normal = normal_of(f, met.face_normal);
            vector beyond =
                point - apply(s->from_skeleton, sinew_vec4_of(met.point) - s->in_skeleton);
            add_plane(f, index, (float)end, normal, dot(beyond, normal) - link->radius,
                      apply(s->from_skeleton, sinew_vec4_of(met.velocity)));
            buried |= 1U << end;
        }
    }
    return buried;
}

/* Of a point in skeleton space, over a face that a body has met; 0 for an edge or a corner. */
static float height_over(vector point, const sinew_surface *met)
{
    vector normal = sinew_vec4_of(met->normal);
    return dot(normal, sinew_vec4_of(met->face_normal)) > 0.999f
               ? dot(point - sinew_vec4_of(met->point), normal)
               : 0;
}

/* Whether its axis is at the surface, or its joint or its far end behind that. */
static bool may_pierce(const sinew_probe *probe, vector joint, const sinew_surface *met)
{
    return met->distance < -0.9f * probe->radius || height_over(joint, met) < 0 ||
           height_over(sinew_vec4_of(probe->to), met) < 0;
}

/* If a wall runs through the first body, the side that it is leaving by is the side for all. */
static unsigned dig_out_first(search *f, const sinew_probe *probe, const sinew_surface *surfaces,
                              size_t count)
{
    const ragdoll_simulation *s = f->s;
    for (const sinew_surface *met = surfaces; met < surfaces + count; met++) {
        if (met->distance < -0.9f * probe->radius) {
            f->clear[0] = apply(s->from_skeleton, sinew_vec4_of(met->point) - s->in_skeleton) +
                          normal_of(f, met->normal) * RAGDOLL_MARGIN;
            f->buried = 1;
            return dig_out(f, 0, f->clear[0]);
        }
    }
    return 0;
}

static unsigned dig_out_limb(search *f, int index, const sinew_probe *probe,
                             const sinew_surface *surfaces, size_t count)
{
    const ragdoll_simulation *s = f->s;
    int parent = s->plan->bodies[index].parent;
    bool is_suspect = f->buried >> parent & 1, may_be_parted = false;
    vector origin = s->links[index].at.origin;
    vector clear = is_suspect ? f->clear[parent] : sinew_ragdoll_centre(&s->links[parent].at);
    for (const sinew_surface *met = surfaces; met < surfaces + count; met++) {
        is_suspect = is_suspect || may_pierce(probe, sinew_vec4_of(in_skeleton(s, origin)), met);
        /* A whole arm can be beyond a thin wall, since a shoulder is off the trunk's axis. */
        may_be_parted =
            may_be_parted || (s->plan->bodies[parent].is_trunk &&
                              height_over(sinew_vec4_of(in_skeleton(s, clear)), met) < 0);
    }
    if (!(is_suspect || may_be_parted) || f->casts + 3 > RAGDOLL_MOST_CASTS) {
        return 0;
    }
    sinew_surface between;
    bool is_parted = is_hidden(f, clear, origin, &between);
    f->clear[index] = is_parted ? clear : origin;
    unsigned ends = is_parted || is_suspect ? dig_out(f, index, f->clear[index]) : 0;
    f->buried |= (uint32_t)(ends != 0) << index;
    return ends;
}

static void meet_level(search *f, int index, float margin)
{
    const ragdoll_simulation *s = f->s;
    const ragdoll_link *link = &s->links[index];
    sinew_probe probe = {in_skeleton(s, link->at.from),
                         in_skeleton(s, sinew_ragdoll_point_at(&link->at, 1)),
                         link->radius * f->scale,
                         margin * f->scale,
                         f->mask,
                         RAGDOLL_PROBE_EFFORT};
    sinew_surface surfaces[SINEW_MAX_SURFACES];
    size_t count = sinew_step_touch(s->step, &probe, surfaces);
    unsigned ends = index == 0 ? dig_out_first(f, &probe, surfaces, count)
                               : dig_out_limb(f, index, &probe, surfaces, count);
    for (const sinew_surface *met = surfaces; met < surfaces + count; met++) {
        /* What a buried part is nearest to would push it the wrong way, unless that faces the rest
         * of the body, as the floor beyond a wall does. */
        if (ends & (met->along == 0   ? 1
                    : met->along == 1 ? 2
                                      : 3) &&
            !(height_over(sinew_vec4_of(in_skeleton(s, f->clear[index])), met) > 0)) {
            continue;
        }
        add_plane(f, index, met->along, normal_of(f, met->normal), met->distance / f->scale,
                  apply(s->from_skeleton, sinew_vec4_of(met->velocity)));
    }
}

void sinew_ragdoll_find_planes(ragdoll_simulation *s, float travel)
{
    /* When one body is stopped, any other may be whipped about as fast as the fastest. */
    float margin = RAGDOLL_MARGIN + 1.25f * travel;
    vector clear[RAGDOLL_MAX_BODIES];
    search f = {s, (uint32_t)s->settings->level_mask,
                s->unit / sinew_placement_size(&s->step->root), transposed(s->to_skeleton),
                .clear = clear};
    s->plane_count = 0;
    for (int i = 0; i < s->plan->count; i++) {
        f.used[0] = f.used[1] = f.used[2] = 0;
        if (s->links[i].planted >= 1) {
            continue;
        }
        if (s->has_level) {
            meet_level(&f, i, margin);
        } else {
            meet_floor(&f, i, margin);
        }
    }
}

sinew_point sinew_ragdoll_find_ground(const ragdoll_simulation *s)
{
    vector from = s->links->at.origin, down = s->up * -sinew_max(dot(from - s->floor, s->up), 0);
    if (s->has_level) {
        sinew_cast cast = {in_skeleton(s, from), in_skeleton(s, from - s->up * RAGDOLL_HEIGHT),
                           .mask = (uint32_t)s->settings->level_mask,
                           .effort = RAGDOLL_CAST_EFFORT};
        sinew_surface met;
        down = sinew_step_cast(s->step, &cast, &met)
                   ? apply(s->from_skeleton, sinew_vec4_of(sinew_vec3_sub(met.point, cast.from)))
                   : NO_VECTOR;
    }
    return sinew_point_add(s->state->position, sinew_vec4_vector(down * s->unit));
}
