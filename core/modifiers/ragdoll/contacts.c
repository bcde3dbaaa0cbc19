/* Finds what the bodies could meet within a step: the level, and each other.
 *
 * A contact is a plane that a point may come up to but not pass, so nothing tunnels at any speed.
 * As far as a body follows its input, the plane gives way to that, and so never holds it back. */

#include "math/placement.h"
#include "modifiers/ragdoll/segments.h"
#include "modifiers/ragdoll/simulation.h"

/* Metres, beyond what the bodies' speeds call for. */
#define MARGIN 0.03f

typedef struct search {
    ragdoll_simulation *s;
    uint32_t mask;
    float scale; /* Skeleton-space metres in one of the solver's. */
    matrix to_normal;
    uint8_t used[3]; /* Slots of the present body's ends and shaft. */
    uint32_t buried; /* A bit for each body. */
    vector *clear;   /* For each of those, a point on the side that the rest is on. */
} search;

static vector point_at(const ragdoll_place *place, float along)
{
    return place->from + place->span * along;
}

/* How far the input has that point of a body from where it is. */
static vector to_input(const ragdoll_link *link, float along)
{
    return point_at(&link->wanted, along) - point_at(&link->at, along);
}

/* ---- The level ---- */

static sinew_vec3 in_skeleton(const ragdoll_simulation *s, vector point)
{
    return sinew_vec4_vector(s->in_skeleton + apply(s->to_skeleton, point));
}

static void add_ground(search *f, int index, float along, vector normal, float gap, vector velocity)
{
    const ragdoll_link *link = &f->s->links[index];
    int part = along < 0.05f ? 0 : along > 0.95f ? 1 : 2;
    ragdoll_stop *stop =
        f->used[part] == 3
            ? NULL
            : sinew_ragdoll_add_stop(f->s, RAGDOLL_GROUND, index,
                                     RAGDOLL_GROUND_SLOT + 3 * part + f->used[part]++);
    if (!stop) {
        return;
    }
    if (link->follow > 0) {
        gap -= link->follow * sinew_min(gap + dot(normal, to_input(link, along)), 0);
    }
    stop->other = -1;
    stop->normal = normal;
    stop->point = point_at(&link->at, along) - normal * link->radius;
    stop->surface = velocity * (1 - link->follow);
    stop->gap = gap;
    stop->friction = gap < -link->radius ? 0 : f->s->settings->friction * (1 - link->tone);
}

static int end_count(const ragdoll_link *link)
{
    return dot(link->at.span, link->at.span) > 1e-6f ? 2 : 1;
}

static void meet_floor(search *f, int index, float margin)
{
    const ragdoll_link *link = &f->s->links[index];
    for (int end = 0; end < end_count(link); end++) {
        float gap = dot(point_at(&link->at, (float)end) - f->s->floor, f->s->up) - link->radius;
        if (gap < margin) {
            add_ground(f, index, (float)end, f->s->up, gap, NO_VECTOR);
        }
    }
}

static vector normal_of(const search *f, sinew_vec3 normal)
{
    return unit_or(apply(f->to_normal, sinew_vec4_of(normal)), f->s->up);
}

static bool is_hidden(const search *f, vector from, vector to, sinew_surface *met)
{
    sinew_cast cast = {in_skeleton(f->s, from), in_skeleton(f->s, to), .mask = f->mask,
                       .effort = RAGDOLL_CAST_EFFORT, .ignores_start = true};
    return sinew_step_cast(f->s->step, &cast, met);
}

/* A body that is beyond a surface, as a foot may begin in a stair, is drawn back to the side that
 * the rest is on. clear is a point on that side. Returns whether it hides either end from that. */
static bool dig_out(search *f, int index, vector clear)
{
    const ragdoll_simulation *s = f->s;
    const ragdoll_link *link = &s->links[index];
    bool is_buried = false;
    for (int end = 0; end < end_count(link); end++) {
        vector point = point_at(&link->at, (float)end);
        sinew_surface met;
        if (is_hidden(f, clear, point, &met)) {
            vector normal = normal_of(f, met.face_normal);
            vector beyond =
                point - apply(s->from_skeleton, sinew_vec4_of(met.point) - s->in_skeleton);
            add_ground(f, index, (float)end, normal, dot(beyond, normal) - link->radius,
                       apply(s->from_skeleton, sinew_vec4_of(met.velocity)));
            is_buried = true;
        }
    }
    return is_buried;
}

/* Whether its axis is at the surface, or its joint or its far end behind that. */
static bool may_pierce(const sinew_probe *probe, vector joint, const sinew_surface *met)
{
    vector point = sinew_vec4_of(met->point), normal = sinew_vec4_of(met->normal);
    return met->distance < -0.9f * probe->radius ||
           (dot(normal, sinew_vec4_of(met->face_normal)) > 0.999f &&
            (dot(joint - point, normal) < 0 || dot(sinew_vec4_of(probe->to) - point, normal) < 0));
}

static void meet_level(search *f, int index, float margin)
{
    const ragdoll_simulation *s = f->s;
    const ragdoll_link *link = &s->links[index];
    sinew_probe probe = {in_skeleton(s, link->at.from),
                         in_skeleton(s, point_at(&link->at, 1)),
                         link->radius * f->scale,
                         margin * f->scale,
                         f->mask,
                         RAGDOLL_PROBE_EFFORT};
    sinew_surface surfaces[SINEW_MAX_SURFACES], between;
    size_t count = sinew_step_touch(s->step, &probe, surfaces);
    vector joint = sinew_vec4_of(in_skeleton(s, link->at.origin));
    bool is_suspect = false;
    for (size_t i = 0; i < count; i++) {
        is_suspect = is_suspect || may_pierce(&probe, joint, &surfaces[i]);
    }
    int parent = s->plan->bodies[index].parent;
    if (parent >= 0 && (is_suspect || f->buried >> parent & 1)) {
        vector clear =
            f->buried >> parent & 1 ? f->clear[parent] : sinew_ragdoll_centre(&s->links[parent].at);
        f->clear[index] = is_hidden(f, clear, link->at.origin, &between) ? clear : link->at.origin;
        if (dig_out(f, index, f->clear[index])) {
            f->buried |= 1U << index;
            return;
        }
    }
    for (const sinew_surface *met = surfaces; met < surfaces + count; met++) {
        add_ground(f, index, met->along, normal_of(f, met->normal), met->distance / f->scale,
                   apply(s->from_skeleton, sinew_vec4_of(met->velocity)));
    }
}

sinew_point sinew_ragdoll_find_ground(const ragdoll_simulation *s)
{
    vector from = s->links->at.origin, down = s->up * -sinew_max(dot(from - s->floor, s->up), 0);
    if (s->has_level) {
        sinew_cast cast = {in_skeleton(s, from), in_skeleton(s, from - s->up * RAGDOLL_HEIGHT),
                           .mask = (uint32_t)s->settings->level_mask,
                           .effort = RAGDOLL_PROBE_EFFORT};
        sinew_surface met;
        down = sinew_step_cast(s->step, &cast, &met)
                   ? apply(s->from_skeleton, sinew_vec4_of(sinew_vec3_sub(met.point, cast.from)))
                   : NO_VECTOR;
    }
    return sinew_point_add(s->state->position, sinew_vec4_vector(down * s->unit));
}

/* ---- Each other ---- */

static void meet_body(ragdoll_simulation *s, const ragdoll_pair *pair, float margin)
{
    const ragdoll_link *a = &s->links[pair->second], *b = &s->links[pair->first];
    ragdoll_nearest nearest = sinew_ragdoll_nearest(a->at.from, a->at.span, b->at.from, b->at.span);
    float apart = length_of(nearest.between), gap = apart - a->radius - b->radius + pair->overlap;
    ragdoll_stop *stop = gap < margin && apart > 1e-4f
                             ? sinew_ragdoll_add_stop(s, RAGDOLL_TOUCH, pair->second,
                                                      RAGDOLL_TOUCH_SLOT + pair->first)
                             : NULL;
    if (!stop) {
        return;
    }
    stop->other = pair->first;
    stop->normal = nearest.between / apart;
    stop->point = point_at(&a->at, nearest.first) - stop->normal * a->radius;
    float follow = sinew_min(a->follow, b->follow);
    if (follow > 0) {
        vector parting = to_input(a, nearest.first) - to_input(b, nearest.second);
        gap -= follow * sinew_min(gap + dot(stop->normal, parting), 0);
    }
    stop->gap = gap;
}

/* ---- Both ---- */

void sinew_ragdoll_add_contacts(ragdoll_simulation *s, float seconds)
{
    const ragdoll_plan *plan = s->plan;
    vector centres[RAGDOLL_MAX_BODIES], travels[RAGDOLL_MAX_BODIES];
    float reaches[RAGDOLL_MAX_BODIES], swings[RAGDOLL_MAX_BODIES], farthest = 0;
    for (int i = 0; i < plan->count; i++) {
        const ragdoll_link *link = &s->links[i];
        float half = length_of(link->at.span) / 2;
        centres[i] = sinew_ragdoll_centre(&link->at);
        travels[i] = sinew_ragdoll_velocity_at(link, &link->free, centres[i]) * seconds;
        swings[i] = sinew_min(length_of(link->free.spin) * seconds, 1) * half;
        reaches[i] = half + link->radius;
        farthest = sinew_max(farthest, length_of(travels[i]) + swings[i]);
    }
    /* When one body is stopped, any other may be whipped about as fast as the fastest. */
    farthest = sinew_min(farthest, RAGDOLL_MAX_SPEED * seconds);

    vector clear[RAGDOLL_MAX_BODIES];
    search f = {s, (uint32_t)s->settings->level_mask,
                s->unit / sinew_placement_size(&s->step->root), transposed(s->to_skeleton),
                .clear = clear};
    for (int i = 0; i < plan->count; i++) {
        f.used[0] = f.used[1] = f.used[2] = 0;
        if (s->links[i].planted >= 1) {
            continue;
        }
        if (s->has_level) {
            meet_level(&f, i, MARGIN + 1.25f * farthest);
        } else {
            meet_floor(&f, i, MARGIN + 1.25f * farthest);
        }
    }
    for (const ragdoll_pair *pair = plan->pairs; pair < plan->pairs + plan->pair_count; pair++) {
        int a = pair->first, b = pair->second;
        vector apart = centres[a] - centres[b];
        float margin = MARGIN + sinew_min(farthest, 0.1f);
        float near = reaches[a] + reaches[b] + margin;
        if (dot(apart, apart) < near * near) {
            meet_body(s, pair, margin);
        }
    }
}
