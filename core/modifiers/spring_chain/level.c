/* Keeps a bone out of the level. The searches have no lanes, so this takes one bone at a time. */

#include "math/algebra.h"
#include "modifiers/shared/substep_level.h"
#include "modifiers/spring_chain/plan.h"

/* Metres. Without it, rounding could put the next joint on either side of a triangle. */
#define LEAST_RADIUS 0.001f

/* A bone looks this many lengths round, so that the next few need not look. Once the level is that
 * near, the rest of the chain is tried against it. */
#define LOOK_ROUND 4

/* The most microseconds that each takes of a joint's effort. The probe has what they leave. */
#define CLEARING_EFFORT 0.9f
#define RAY_EFFORT 1.0f
#define LEAST_EFFORT 0.1f /* Since 0 asks for the usual. */

#define DEEPEST_FLOOR 100 /* Metres. */

/* How far a bone must reach along a surface's normal. */
typedef struct demand {
    sinew_vec3 normal;
    float rise;
} demand;

/* A joint that is itself too near cannot get out, so beside it the bone only has to go no deeper.
 */
static demand demand_of(const sinew_surface *surface, float along, const spring_bone *b)
{
    sinew_vec3 away = sinew_vec3_sub(b->origin, surface->point);
    float radius = along < 1 ? sinew_min(b->radius, sinew_vec3_length(away)) : b->radius;
    float rise = (radius - sinew_vec3_dot(away, surface->normal)) / along;
    return (demand){surface->normal, sinew_min(rise, b->length)};
}

static bool is_met(demand d, const spring_bone *b)
{
    return sinew_vec3_dot(b->bone, d.normal) >= d.rise - 1e-6f;
}

/* Makes up the bone's length from a part that is fixed, along a unit vector at right angles. */
static void complete(spring_bone *b, sinew_vec3 fixed, sinew_vec3 across)
{
    float rest = b->length * b->length - sinew_vec3_dot(fixed, fixed);
    b->bone = sinew_vec3_add_scaled(sinew_vec3_limit(fixed, b->length), across,
                                    sinew_sqrt(sinew_max(rest, 0)));
}

/* The least turn that meets a demand. */
static void lean(spring_bone *b, demand d)
{
    sinew_vec3 across = sinew_vec3_unit(sinew_vec3_flatten(b->bone, d.normal));
    complete(b, sinew_vec3_scale(d.normal, d.rise),
             sinew_vec3_is_zero(across) ? sinew_vec3_perpendicular(d.normal) : across);
}

/* In a corner each surface pushes the bone into the other, so it goes along their crease. */
static void lean_on_both(spring_bone *b, demand first, demand second)
{
    sinew_vec3 crease = sinew_vec3_cross(first.normal, second.normal);
    float square = sinew_vec3_dot(crease, crease),
          cosine = sinew_vec3_dot(first.normal, second.normal);
    if (square > 1e-4f) {
        sinew_vec3 fixed = sinew_vec3_add_scaled(
            sinew_vec3_scale(first.normal, (first.rise - cosine * second.rise) / square),
            second.normal, (second.rise - cosine * first.rise) / square);
        float side = sinew_vec3_dot(crease, b->bone) < 0 ? -1 : 1;
        complete(b, fixed, sinew_vec3_scale(crease, side / sinew_sqrt(square)));
    }
}

static void meet_demands(spring_bone *b, const demand *demands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (is_met(demands[i], b)) {
            continue;
        }
        lean(b, demands[i]);
        for (size_t k = 0; k < i; k++) {
            if (!is_met(demands[k], b)) {
                lean_on_both(b, demands[i], demands[k]);
            }
        }
    }
}

static bool is_within(const spring_clearing *clearing, sinew_vec3 point, float radius)
{
    return sinew_vec3_length(sinew_vec3_sub(point, clearing->centre)) + radius < clearing->radius;
}

static bool is_clear(const spring_level *level, const spring_bone *b, spring_clearing *clearing)
{
    sinew_vec3 tail = sinew_vec3_add(b->origin, b->bone);
    if (clearing->radius >= 0 &&
        !(is_within(clearing, b->origin, b->radius) && is_within(clearing, tail, b->radius))) {
        sinew_probe probe = {tail,        tail,           0, LOOK_ROUND * b->length + b->radius,
                             level->mask, CLEARING_EFFORT};
        sinew_surface near[SINEW_MAX_SURFACES];
        float used = 0;
        size_t count = sinew_step_touch_from(level->step, level->root, &probe, near, &used);
        /* A search gives up on a mesh at half of its effort, and may then have missed something. */
        bool is_free = count == 0 && used < CLEARING_EFFORT / 2;
        *clearing = (spring_clearing){tail, is_free ? probe.margin : -1, clearing->effort - used};
    }
    return clearing->radius >= 0;
}

static bool is_blocked(const spring_level *level, sinew_vec3 origin, sinew_vec3 bone,
                       sinew_surface *surface, float *used)
{
    sinew_cast cast = {origin, sinew_vec3_add(origin, bone), 0, level->mask, RAY_EFFORT, true};
    return sinew_step_cast_from(level->step, level->root, &cast, surface, used);
}

bool sinew_spring_find_floor(const spring_level *level, sinew_vec3 point, sinew_vec3 down,
                             sinew_surface *floor)
{
    return is_blocked(level, point, sinew_vec3_scale(down, DEEPEST_FLOOR), floor, &(float){0});
}

/* A bone near this one that goes through nothing, from which surfaces show their right sides.
 * However fast a tail went through one, its joint is still on that side. */
static sinew_vec3 find_free_bone(const spring_level *level, spring_bone *b, float *used)
{
    sinew_surface surface, other;
    if (!is_blocked(level, b->origin, b->bone, &surface, used)) {
        return b->bone;
    }
    sinew_vec3 last =
        sinew_vec3_scale(sinew_vec3_unit(sinew_vec3_sub(b->last_tail, b->origin)), b->length);
    if (sinew_vec3_dot(last, b->bone) > 0.5f * b->length * b->length &&
        !is_blocked(level, b->origin, last, &other, used)) {
        return last;
    }
    lean(b, demand_of(&surface, 1, b));
    return b->bone;
}

static bool meet_floor(const sinew_surface *floor, spring_bone *b)
{
    demand d = demand_of(floor, 1, b);
    bool is_above = sinew_vec3_dot(sinew_vec3_sub(b->origin, floor->point), floor->normal) > 0;
    bool turns = is_above && !is_met(d, b);
    if (turns) {
        lean(b, d);
    }
    return turns;
}

bool sinew_spring_meet_level(const spring_level *level, spring_bone *b, spring_clearing *clearing)
{
    b->radius = sinew_max(b->radius, LEAST_RADIUS);
    if (level->floor) {
        return meet_floor(level->floor, b);
    }
    clearing->effort += SPRING_JOINT_EFFORT;
    if (is_clear(level, b, clearing)) {
        return false;
    }
    float used = 0;
    sinew_vec3 was = b->bone, unblocked = find_free_bone(level, b, &used);
    float margin = sinew_vec3_length(sinew_vec3_sub(b->bone, unblocked)) + b->radius;
    sinew_probe probe = {b->origin,   sinew_vec3_add(b->origin, unblocked),
                         b->radius,   margin,
                         level->mask, sinew_max(clearing->effort - used, LEAST_EFFORT)};
    sinew_surface surfaces[SINEW_MAX_SURFACES];
    size_t count = sinew_step_touch_from(level->step, level->root, &probe, surfaces, &used);
    clearing->effort -= used;
    demand demands[SINEW_MAX_SURFACES];
    size_t demand_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (surfaces[i].along > 0) {
            demands[demand_count++] = demand_of(&surfaces[i], surfaces[i].along, b);
        }
    }
    meet_demands(b, demands, demand_count);
    return !sinew_vec3_is_zero(sinew_vec3_sub(b->bone, was));
}
