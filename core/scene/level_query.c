#include "scene/level_query.h"

/* Metres. A blast at the point where a shot met the level must not be hidden by rounding. */
#define SKIN 0.002

enum { SHIFT_COST = 5 };

/* Member by member: a copy of a struct that has just been written stalls. */
static void fill(sinew_contact *contact, const sinew_level *level, const sinew_level_hit *hit)
{
    contact->character = 0;
    contact->hitbox_index = hit->triangle;
    contact->tag = 0;
    contact->hitbox = sinew_level_piece(level, hit->piece)->header.name;
    contact->bone = "";
    contact->point = hit->point;
    contact->normal = point_rounded(hit->normal);
    contact->distance = greater(hit->distance, 0);
}

bool sinew_level_query_stop(sinew_level_search *search, const sinew_query *query, sinew_point way,
                            sinew_contact *contact)
{
    /* It reaches what a further ray from its end would start on, so no bullet slips between two. */
    sinew_level_ray ray = {query->origin, way, query->range + 2 * SINEW_ON_SURFACE,
                           (double)query->radius};
    sinew_level_hit hit;
    if (!sinew_level_cast(search, &ray, &hit)) {
        return false;
    }
    hit.distance = lesser(hit.distance, query->range);
    fill(contact, search->level, &hit);
    return true;
}

bool sinew_level_query_hides(sinew_level_search *search, const sinew_query *query,
                             sinew_vec3 offset, float short_by)
{
    double distance = point_length(point_of(offset)), length = distance - (double)short_by - SKIN;
    if (length <= 0) {
        return false;
    }
    sinew_point way = point_scale(point_of(offset), 1 / distance);
    sinew_level_ray ray = {point_add_scaled(query->origin, way, SKIN), way, length};
    sinew_level_hit hit;
    return sinew_level_cast(search, &ray, &hit);
}

typedef struct nearest_pieces {
    sinew_level_search *search;
    sinew_contact *contacts;
    size_t count, most;
} nearest_pieces;

static bool comes_before(const sinew_contact *a, const sinew_contact *b)
{
    return a->distance != b->distance ? a->distance < b->distance
                                      : strcmp(a->hitbox, b->hitbox) < 0;
}

static double keep(void *context, const sinew_level_hit *hit)
{
    nearest_pieces *n = context;
    sinew_contact contact;
    fill(&contact, n->search->level, hit);
    size_t place = n->count;
    for (; place > 0 && comes_before(&contact, &n->contacts[place - 1]); place--) {
        n->search->effort -= SHIFT_COST;
        if (place < n->most) {
            n->contacts[place] = n->contacts[place - 1];
        }
    }
    if (place < n->most) {
        n->contacts[place] = contact;
        n->count += n->count < n->most;
    }
    return n->count == n->most ? n->contacts[n->most - 1].distance : HUGE_VAL;
}

size_t sinew_level_query_overlap(sinew_level_search *search, const sinew_query *query,
                                 sinew_contact *contacts, size_t most)
{
    nearest_pieces n = {search, contacts, 0, most};
    if (most > 0) {
        sinew_level_overlap(search, query->origin, (double)query->radius, keep, &n);
    }
    return n.count;
}
