/* Makes one step's stops of the level's planes, and of the bodies that are near each other.
 *
 * As far as a body follows its input, a contact gives way to that, and so never holds it back. */

#include "modifiers/ragdoll/segments.h"
#include "modifiers/ragdoll/simulation.h"

/* How far the input has that point of a body from where it is. */
static vector to_input(const ragdoll_link *link, float along)
{
    return sinew_ragdoll_point_at(&link->wanted, along) - sinew_ragdoll_point_at(&link->at, along);
}

/* The plane is where the tick leaves it, which is so many seconds from now. */
static void meet_plane(ragdoll_simulation *s, const ragdoll_plane *plane, float seconds_left)
{
    const ragdoll_link *link = &s->links[plane->body];
    ragdoll_stop *stop = sinew_ragdoll_add_stop(s, RAGDOLL_GROUND, plane->body, plane->slot);
    vector point = sinew_ragdoll_point_at(&link->at, plane->along);
    stop->surface = plane->velocity * (1 - link->follow);
    float gap = dot(point + stop->surface * seconds_left, plane->normal) - plane->height;
    if (link->follow > 0) {
        gap -= link->follow * sinew_min(gap + dot(plane->normal, to_input(link, plane->along)), 0);
    }
    stop->other = -1;
    stop->normal = plane->normal;
    stop->point = point - plane->normal * link->radius;
    stop->gap = gap;
    float grip = gap < -link->radius ? 0 : s->plan->bodies[plane->body].is_slippery ? 0.3f : 1;
    stop->friction = s->settings->friction * grip * (1 - link->tone);
}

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
    stop->point = sinew_ragdoll_point_at(&a->at, nearest.first) - stop->normal * a->radius;
    float follow = sinew_min(a->follow, b->follow);
    if (follow > 0) {
        vector parting = to_input(a, nearest.first) - to_input(b, nearest.second);
        gap -= follow * sinew_min(gap + dot(stop->normal, parting), 0);
    }
    stop->gap = gap;
}

void sinew_ragdoll_add_contacts(ragdoll_simulation *s, float travel, float seconds_left)
{
    const ragdoll_plan *plan = s->plan;
    for (const ragdoll_plane *plane = s->planes; plane < s->planes + s->plane_count; plane++) {
        meet_plane(s, plane, seconds_left);
    }
    vector centres[RAGDOLL_MAX_BODIES];
    float reaches[RAGDOLL_MAX_BODIES], margin = RAGDOLL_MARGIN + sinew_min(travel, 0.1f);
    for (int i = 0; i < plan->count; i++) {
        const ragdoll_link *link = &s->links[i];
        centres[i] = sinew_ragdoll_centre(&link->at);
        reaches[i] = (length_of(link->at.span) + margin) / 2 + link->radius;
    }
    for (const ragdoll_pair *pair = plan->pairs; pair < plan->pairs + plan->pair_count; pair++) {
        vector apart = centres[pair->first] - centres[pair->second];
        float near = reaches[pair->first] + reaches[pair->second];
        if (dot(apart, apart) < near * near) {
            meet_body(s, pair, margin);
        }
    }
}
