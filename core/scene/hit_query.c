/* A query goes through three sieves: each history's bound, its bound at that sample, and then its
 * capsules. The last works in floats, from the point of the ray that is nearest the character. */

#include "scene/hit_query.h"

#include "base/check.h"
#include "base/ticks.h"
#include "math/elementary.h"
#include "math/placement.h"
#include "scene/level_query.h"
#include "support/sized.h"

#include <stdio.h>

enum { MAX_IGNORED = 1024, MAX_TIMED = 1024 };
enum { BOUND_COST = 4, MOMENT_COST = 100, CAPSULE_COST = 40, CONTACT_COST = 100, SHIFT_COST = 5 };
#define ENDLESS 1e30

/* Keeps the first fault. A call for each number would be a tenth of a short ray's time. */
static inline void check_range(sinew_status *status, double number, double min, double max,
                               const char *field, sinew_error *error)
{
    if (!(number >= min && number <= max) && *status == SINEW_OK) {
        *status = sinew_check_range(number, min, max, field, error);
    }
}

static sinew_status check_times(const sinew_query *query, sinew_error *error)
{
    sinew_status status =
        sinew_check_count(query->timed_count, query->timed, MAX_TIMED, "timed", error);
    if (status == SINEW_OK) {
        status = sinew_check_count(query->timed_count, query->times, MAX_TIMED, "times", error);
    }
    for (size_t i = 0; status == SINEW_OK && i < query->timed_count; i++) {
        status =
            sinew_check_range(query->times[i], -SINEW_MAX_TIME, SINEW_MAX_TIME, "times", error);
    }
    return status;
}

sinew_status sinew_query_read(sinew_query *query, const sinew_query *queries, size_t index,
                              sinew_error *error)
{
    sinew_status status = SINEW_READ_SIZED(query, queries, index, error);
    double widest = query->kind == SINEW_QUERY_RAY ? 0 : (double)SINEW_MAX_LENGTH;
    double time = query->has_time ? query->time : 0;
    check_range(&status, query->kind, 0, SINEW_QUERY_OVERLAP, "kind", error);
    check_range(&status, (double)query->radius, 0, widest, "radius", error);
    check_range(&status, query->max_distance, 0, ENDLESS, "max_distance", error);
    check_range(&status, query->range, 0, HUGE_VAL, "range", error);
    check_range(&status, time, -SINEW_MAX_TIME, SINEW_MAX_TIME, "time", error);
    check_range(&status, query->max_contacts, 0, SINEW_MAX_CONTACTS, "max_contacts", error);
    check_range(&status, (double)query->strength, 0, SINEW_MAX_STRENGTH, "strength", error);
    if (status == SINEW_OK) {
        status = sinew_check_point(query->origin, "origin", error);
    }
    if (status == SINEW_OK && query->kind != SINEW_QUERY_OVERLAP) {
        status = sinew_check_direction(query->direction, "direction", error);
    }
    if (status == SINEW_OK && query->ignore_count > 0) {
        status =
            sinew_check_count(query->ignore_count, query->ignore, MAX_IGNORED, "ignore", error);
    }
    status = status == SINEW_OK && query->timed_count > 0 ? check_times(query, error) : status;
    if (status == SINEW_OK && !query->has_range && query->range != 0) {
        status = sinew_fail(error, SINEW_INVALID, "range", "needs has_range");
    }
    if (status == SINEW_OK && query->every_hitbox && query->max_contacts == 0) {
        status = sinew_fail(error, SINEW_INVALID, "every_hitbox", "needs max_contacts");
    }
    double end = query->max_distance > 0 ? query->max_distance : ENDLESS;
    query->range = query->has_range && query->range < end ? query->range : end;
    query->max_contacts += query->max_contacts == 0;
    return status;
}

bool sinew_query_has_expired(const sinew_histories *histories, const sinew_query *query,
                             char *message, size_t size)
{
    if (!query->has_time || !(histories->started || query->meets_untrusted)) {
        return false;
    }
    /* Among untrusted characters alone, the slowest sets the time, so that none can hurry it. */
    int64_t newest =
        histories->started ? histories->newest : sinew_histories_live_ticks(histories).least;
    double oldest = (double)(newest - histories->ticks);
    if (newest == INT64_MAX || sinew_tick_position(query->time, histories->tick_rate) >= oldest) {
        return false;
    }
    snprintf(message, size, "the time is older than the history, which goes back to %.15g",
             oldest / histories->tick_rate);
    return true;
}

/* An overlap is a sweep of no length. */
typedef struct cast {
    const sinew_query *query;
    sinew_point way; /* Of unit length. */
    double length;
    double horizon;  /* The length, until there are enough contacts; then the farthest of them. */
    double position; /* The time in ticks. */
    double wall;     /* The distance of the piece that stops it. */
    sinew_level_search level;
    sinew_contact *contacts;
    sinew_hit_target *targets;
    size_t count;
    sinew_cost cost; /* Of the second and third sieves. */
} cast;

/* Whether the first length metres come within radius of centre, and where they come nearest. */
static inline bool passes_near(const cast *c, double length, sinew_point centre, double radius,
                               double *along)
{
    const sinew_point *origin = &c->query->origin;
    double x = centre.x - origin->x, y = centre.y - origin->y, z = centre.z - origin->z;
    double t = x * c->way.x + y * c->way.y + z * c->way.z;
    t = t > 0 ? t : 0;
    t = t < length ? t : length;
    x -= t * c->way.x;
    y -= t * c->way.y;
    z -= t * c->way.z;
    *along = t;
    return x * x + y * y + z * z <= radius * radius;
}

/* ---- One capsule ---- */

static sinew_vec3 nearest_on(sinew_capsule capsule, sinew_vec3 point)
{
    sinew_vec3 axis = sinew_vec3_sub(capsule.to, capsule.from);
    float square = sinew_vec3_dot(axis, axis);
    float along = sinew_vec3_dot(sinew_vec3_sub(point, capsule.from), axis);
    return sinew_vec3_add_scaled(
        capsule.from, axis, square > SINEW_TINY_SQUARE ? sinew_clamp(along / square, 0, 1) : 0);
}

/* Where offset + t way first comes within radius of zero; INFINITY if never. */
static float enter_ball(sinew_vec3 offset, sinew_vec3 way, float radius)
{
    float square = sinew_vec3_dot(way, way);
    if (square < 1e-12f) {
        return INFINITY;
    }
    float nearest = -sinew_vec3_dot(offset, way) / square;
    sinew_vec3 miss = sinew_vec3_add_scaled(offset, way, nearest);
    float room = radius * radius - sinew_vec3_dot(miss, miss);
    return room >= 0 ? nearest - sinew_sqrt(room / square) : INFINITY;
}

/* The same for a capsule: its two balls, and its side, which is a ball with the axis left out. */
static float enter_capsule(sinew_vec3 start, sinew_vec3 way, sinew_capsule capsule, float radius)
{
    sinew_vec3 offset = sinew_vec3_sub(start, capsule.from);
    sinew_vec3 span = sinew_vec3_sub(capsule.to, capsule.from), axis = sinew_vec3_unit(span);
    sinew_vec3 across = sinew_vec3_flatten(way, axis);
    float side = enter_ball(sinew_vec3_flatten(offset, axis), across, radius);
    if (side < INFINITY) {
        float along = sinew_vec3_dot(sinew_vec3_add_scaled(offset, way, side), axis);
        if (along >= 0 && along <= sinew_vec3_dot(span, axis)) {
            return side;
        }
    } else if (sinew_vec3_dot(across, across) >= 1e-12f) {
        return INFINITY;
    }
    return sinew_min(enter_ball(offset, way, radius),
                     enter_ball(sinew_vec3_sub(start, capsule.to), way, radius));
}

/* ---- One character ---- */

/* A history at the query's time: between two samples, or at the first alone. */
typedef struct instant {
    const sinew_history_sample *sample;
    const sinew_capsule *before, *after;
    float share, size, reach;
    sinew_point origin;
} instant;

static bool rewind_to(const sinew_history *history, double position, instant *at)
{
    if (history->count == 0 || position < (double)(history->newest - history->count + 1) ||
        (history->despawned && position >= (double)(history->newest + 1))) {
        return false;
    }
    position = position < (double)history->newest ? position : (double)history->newest;
    int64_t tick = (int64_t)sinew_floor(position);
    uint32_t first = sinew_history_slot(history, tick);
    uint32_t second = position > (double)tick ? sinew_history_slot(history, tick + 1) : first;
    const sinew_history_sample *a = &history->samples[first], *b = &history->samples[second];
    if (b->jumped ||
        (a->profile != b->profile && a->profile->hitbox_hash != b->profile->hitbox_hash)) {
        second = first;
        b = a;
    }
    double share = position - (double)tick;
    *at = (instant){
        .sample = a,
        .before = &history->capsules[first * history->stride],
        .after = &history->capsules[second * history->stride],
        .share = (float)share,
        .size = sinew_lerp(a->size, b->size, (float)share),
        .reach = sinew_max(a->reach, b->reach),
        .origin = sinew_point_lerp(a->origin, b->origin, share),
    };
    return true;
}

static sinew_capsule capsule_at(const instant *at, size_t index)
{
    return (sinew_capsule){
        sinew_vec3_lerp(at->before[index].from, at->after[index].from, at->share),
        sinew_vec3_lerp(at->before[index].to, at->after[index].to, at->share)};
}

static double position_of(const sinew_histories *histories, const sinew_query *query)
{
    return query->has_time ? sinew_tick_position(query->time, histories->tick_rate) : ENDLESS;
}

void sinew_query_draw(const sinew_histories *histories, const sinew_history *history,
                      const sinew_query *query, sinew_gizmo_visitor *visit, void *context)
{
    instant at;
    if (!rewind_to(history, position_of(histories, query), &at)) {
        return;
    }
    const sinew_profile *profile = at.sample->profile;
    for (size_t i = 0; i < profile->hitbox_count; i++) {
        sinew_capsule capsule = capsule_at(&at, i);
        visit(context, &(sinew_gizmo){SINEW_GIZMO_CAPSULE, "hitbox", "",
                                      sinew_point_add(at.origin, capsule.from),
                                      sinew_point_add(at.origin, capsule.to),
                                      profile->hitboxes[i].radius * at.size});
    }
}

typedef struct touch {
    size_t hitbox;
    double distance;   /* Below zero inside a hitbox, so that the deepest wins. */
    sinew_vec3 centre; /* The swept sphere's, from the instant's origin. */
} touch;

/* An overlap reaches a hitbox if it has a clear line to its nearest point, or to an end that is
 * within its radius. origin is the query's, from the instant's. */
static bool is_hidden(cast *c, sinew_vec3 origin, sinew_capsule capsule, float radius)
{
    const sinew_vec3 points[] = {nearest_on(capsule, origin), capsule.from, capsule.to};
    bool hidden = c->level.mask != 0;
    for (size_t i = 0; hidden && i < SINEW_COUNT(points); i++) {
        sinew_vec3 offset = sinew_vec3_sub(points[i], origin);
        hidden = sinew_vec3_length(offset) - radius > c->query->radius ||
                 sinew_level_query_hides(&c->level, c->query, offset, radius);
    }
    return hidden;
}

/* Returns their number. touches has room for one for each hitbox. */
static size_t find_touches(cast *c, const instant *at, double along, touch *touches)
{
    const sinew_query *query = c->query;
    const sinew_profile *profile = at->sample->profile;
    sinew_vec3 way = {(float)c->way.x, (float)c->way.y, (float)c->way.z};
    sinew_vec3 origin = sinew_point_sub(query->origin, at->origin);
    sinew_vec3 start = sinew_point_sub((sinew_point){query->origin.x + along * c->way.x,
                                                     query->origin.y + along * c->way.y,
                                                     query->origin.z + along * c->way.z},
                                       at->origin);
    bool overlaps = query->kind == SINEW_QUERY_OVERLAP;
    bool may_start_inside = sinew_vec3_length(origin) <= at->reach + query->radius;
    c->cost += profile->hitbox_count * CAPSULE_COST;
    size_t count = 0;
    for (size_t i = 0; i < profile->hitbox_count; i++) {
        sinew_capsule capsule = capsule_at(at, i);
        float radius = profile->hitboxes[i].radius * at->size;
        touch t = {i, HUGE_VAL, origin};
        float gap =
            may_start_inside
                ? sinew_vec3_length(sinew_vec3_sub(origin, nearest_on(capsule, origin))) - radius
                : INFINITY;
        if (gap <= query->radius) {
            t.distance = (double)(overlaps ? gap : gap - query->radius);
        } else if (!overlaps) {
            float entry = enter_capsule(start, way, capsule, radius + query->radius);
            double distance = along + (double)entry;
            if (distance >= 0 && distance <= c->length) {
                t = (touch){i, distance, sinew_vec3_add_scaled(start, way, entry)};
            }
        }
        bool is_another = count == 0 || query->every_hitbox;
        if (greater(t.distance, 0) < c->wall && (is_another || t.distance < touches[0].distance) &&
            !(overlaps && is_hidden(c, origin, capsule, radius))) {
            touches[is_another ? count++ : 0] = t;
        }
    }
    return count;
}

/* The same place on the hitbox at the history's newest tick, ignoring any roll about its axis. */
static sinew_hit_target follow_to_newest(const sinew_history *history, const instant *at,
                                         const touch *t, sinew_vec3 point)
{
    const sinew_history_sample *newest = &history->samples[history->head];
    sinew_quat turn = sinew_quat_identity();
    if (newest->profile->hitbox_hash == at->sample->profile->hitbox_hash) {
        sinew_capsule then = capsule_at(at, t->hitbox),
                      now = history->capsules[history->head * history->stride + t->hitbox];
        turn = sinew_quat_arc(sinew_vec3_sub(then.to, then.from), sinew_vec3_sub(now.to, now.from));
        point = sinew_vec3_add(now.from, sinew_quat_rotate(turn, sinew_vec3_sub(point, then.from)));
    }
    return (sinew_hit_target){history, sinew_point_add(newest->origin, point), turn, -t->distance};
}

static bool comes_before(const cast *c, const sinew_contact *a, double depth, size_t place)
{
    const sinew_contact *b = &c->contacts[place];
    return a->distance != b->distance     ? a->distance < b->distance
           : a->character != b->character ? a->character < b->character
           : a->tag != b->tag             ? a->tag < b->tag
                                          : depth > c->targets[place].depth;
}

static void keep(cast *c, const sinew_contact *contact, sinew_hit_target targets)
{
    size_t most = c->query->max_contacts, place = c->count;
    for (; place > 0 && comes_before(c, contact, targets.depth, place - 1); place--) {
        c->cost += SHIFT_COST;
        if (place < most) {
            c->contacts[place] = c->contacts[place - 1];
            c->targets[place] = c->targets[place - 1];
        }
    }
    if (place < most) {
        c->contacts[place] = *contact;
        c->targets[place] = targets;
        c->count += c->count < most;
    }
    if (c->count == most && c->query->kind != SINEW_QUERY_OVERLAP) {
        c->horizon = c->contacts[most - 1].distance;
    }
}

static bool is_ignored(const sinew_query *query, sinew_character_id character)
{
    for (size_t i = 0; i < query->ignore_count; i++) {
        if (query->ignore[i] == character) {
            return true;
        }
    }
    return false;
}

static void add_contact(cast *c, const sinew_history *history, const instant *at, uint64_t tag,
                        const touch *t)
{
    const sinew_hitbox *hitbox = &at->sample->profile->hitboxes[t->hitbox];
    sinew_capsule capsule = capsule_at(at, t->hitbox);
    sinew_vec3 axis = nearest_on(capsule, t->centre);
    sinew_vec3 normal = sinew_vec3_unit(sinew_vec3_sub(t->centre, axis));
    if (sinew_vec3_is_zero(normal)) {
        normal = sinew_vec3_perpendicular(sinew_vec3_sub(capsule.to, capsule.from));
    }
    sinew_vec3 point = sinew_vec3_add_scaled(axis, normal, hitbox->radius * at->size);
    sinew_contact contact = {
        .character = history->character,
        .hitbox_index = (uint32_t)t->hitbox,
        .tag = tag,
        .hitbox = hitbox->name,
        .bone = sinew_rig_bone_name(at->sample->profile->target.rig, hitbox->bone),
        .point = sinew_point_add(at->origin, point),
        .normal = normal,
        .distance = t->distance > 0 ? t->distance : 0,
    };
    c->cost += CONTACT_COST;
    keep(c, &contact, follow_to_newest(history, at, t, point));
}

static double position_for(const cast *c, const sinew_histories *histories, sinew_character_id id)
{
    for (size_t i = 0; i < c->query->timed_count; i++) {
        if (c->query->timed[i] == id) {
            double own = sinew_tick_position(c->query->times[i], histories->tick_rate);
            double oldest =
                histories->started ? (double)(histories->newest - histories->ticks) : own;
            return own > oldest ? own : oldest;
        }
    }
    return c->position;
}

static void try_character(cast *c, const sinew_histories *histories, const sinew_history *history)
{
    const sinew_query *query = c->query;
    instant at;
    double along;
    double position = position_for(c, histories, history->character);
    c->cost += MOMENT_COST + query->ignore_count + query->timed_count;
    if (!rewind_to(history, position, &at) ||
        !passes_near(c, c->length, at.origin, (double)(at.reach + query->radius), &along)) {
        return;
    }
    sinew_labels labels = sinew_history_labels(history, position);
    if ((query->mask && !(query->mask & labels.layers)) || is_ignored(query, history->character)) {
        return;
    }
    touch touches[SINEW_MAX_HITBOXES];
    size_t count = find_touches(c, &at, along, touches);
    for (size_t i = 0; i < count; i++) {
        add_contact(c, history, &at, labels.tag, &touches[i]);
    }
}

/* Pieces get the room that characters leave, so that a floor cannot use up a blast's contacts. */
static void add_overlapped_pieces(cast *c)
{
    size_t pieces = sinew_level_query_overlap(&c->level, c->query, &c->contacts[c->count],
                                              c->query->max_contacts - c->count);
    for (; pieces > 0; pieces--) {
        sinew_contact contact = c->contacts[c->count];
        keep(c, &contact, (sinew_hit_target){0});
    }
}

bool sinew_query_run(const sinew_histories *histories, const sinew_level *level,
                     const sinew_query *query, sinew_contact *contacts, sinew_hit_target *targets,
                     size_t *count, sinew_cost *cost)
{
    double position = position_of(histories, query);
    uint32_t mask = query->mask ? query->mask : UINT32_MAX;
    cast c = {query,
              {0, 0, 0},
              0,
              0,
              position,
              HUGE_VAL,
              sinew_level_search_begin(level, position, mask, SINEW_QUERY_EFFORT),
              contacts,
              targets,
              0,
              0};
    sinew_contact wall;
    if (query->kind != SINEW_QUERY_OVERLAP) {
        double x = (double)query->direction.x, y = (double)query->direction.y,
               z = (double)query->direction.z;
        double length = __builtin_sqrt(x * x + y * y + z * z);
        c.way = (sinew_point){x / length, y / length, z / length};
        c.length = c.horizon = query->range;
        if (c.level.mask && sinew_level_query_stop(&c.level, query, c.way, &wall)) {
            c.length = c.horizon = c.wall = wall.distance;
        }
    }
    /* The margin keeps rounding from making the answer depend on the order of the bounds. */
    double thickness = (double)query->radius + 1e-3;
    for (size_t i = 0; i < histories->count; i++) {
        const sinew_history_bound *bound = &histories->bounds[i];
        double along;
        if (passes_near(&c, c.horizon, bound->centre, bound->radius + thickness, &along) &&
            bound->radius >= 0 && (query->meets_untrusted || !bound->history->untrusted)) {
            try_character(&c, histories, bound->history);
        }
    }
    if (c.wall < HUGE_VAL) {
        keep(&c, &wall, (sinew_hit_target){0});
    } else if (c.level.mask && query->kind == SINEW_QUERY_OVERLAP) {
        add_overlapped_pieces(&c);
    }
    *cost +=
        histories->count * BOUND_COST + c.cost + (sinew_cost)(SINEW_QUERY_EFFORT - c.level.effort);
    *count = c.level.effort >= 0 ? c.count : 0;
    return c.level.effort >= 0;
}
