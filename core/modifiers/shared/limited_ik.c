#include "modifiers/shared/limited_ik.h"

#include <string.h>

/* Shares of what one iteration could hope to gain. */
#define GOOD_GAIN 0.3f
#define STALLED_GAIN 0.01f

#define DETOUR_SHARE 0.7f /* Of the distance: a pose must leave less, to be worth going to. */

enum { MOST_CAUTION = 10, MOST_STEPS = 16 };

/* The chain at some headings. */
typedef struct placed_chain {
    sinew_quat rotations[SINEW_MAX_ITERATED];
    sinew_affine parents[SINEW_MAX_ITERATED];
    sinew_vec3 gap; /* From the tip to the target. */
    float length;
} placed_chain;

/* Returns the distance that is left. */
static float place(const sinew_ik_solver *s, const sinew_vec3 *headings, placed_chain *chain)
{
    sinew_affine parent = s->base;
    sinew_vec3 point = s->sketch.points[0];
    chain->length = 0;
    for (size_t i = 0; i < s->sketch.count; i++) {
        sinew_transform local = s->joints[i].local;
        local.rotation = chain->rotations[i] = sinew_ik_rotation(s, i, headings[i]);
        chain->parents[i] = parent;
        sinew_vec3 segment =
            sinew_affine_vector(&parent, sinew_quat_rotate(local.rotation, s->joints[i].tail));
        point = sinew_vec3_add(point, segment);
        chain->length += sinew_vec3_length(segment);
        sinew_affine matrix = sinew_affine_from(&local);
        parent = sinew_affine_mul(&parent, &matrix);
    }
    chain->gap = sinew_within_range(sinew_vec3_sub(s->target, point));
    return sinew_vec3_length(chain->gap);
}

/* ---- Damped least squares (Sugihara, 2011) ---- */

/* One way in which a heading can move, and what a radian of that does to the tip. */
typedef struct freedom {
    sinew_vec3 way, effect;
} freedom;

/* lever goes from the joint to the tip, in its parent's space. A freedom that the joint lacks, or
 * that its cone blocks, is zero. */
static void find_freedoms(const sinew_ik_solver *s, const placed_chain *chain, size_t i,
                          sinew_vec3 heading, sinew_vec3 lever, freedom *two)
{
    const sinew_joint_limit *limit = &s->limits[i];
    bool hinged = !sinew_vec3_is_zero(limit->hinge);
    sinew_vec3 inward = sinew_vec3_flatten(limit->cone, heading);
    sinew_vec3 first = hinged ? sinew_vec3_cross(limit->hinge, heading)
                       : sinew_vec3_dot(inward, inward) > 1e-8f ? sinew_vec3_unit(inward)
                       : sinew_vec3_is_zero(heading)            ? heading
                                                                : sinew_vec3_perpendicular(heading);
    two[0] = (freedom){first};
    two[1] = (freedom){hinged ? (sinew_vec3){0, 0, 0} : sinew_vec3_cross(heading, first)};

    /* The shortest arc from the incoming heading also rolls the bone as the heading goes round. */
    sinew_vec3 from = s->incoming[i].heading;
    sinew_vec3 roll = sinew_vec3_scale(sinew_vec3_cross(heading, from),
                                       1 / sinew_max(1 + sinew_vec3_dot(from, heading), 1e-3f));
    for (int k = 0; k < (hinged ? 1 : 2); k++) {
        sinew_vec3 spin = hinged ? limit->hinge
                                 : sinew_vec3_add_scaled(sinew_vec3_cross(heading, two[k].way),
                                                         heading, sinew_vec3_dot(roll, two[k].way));
        two[k].effect = sinew_affine_vector(&chain->parents[i], sinew_vec3_cross(spin, lever));
    }
    bool at_rim = !sinew_vec3_is_zero(limit->cone) && limit->spread.cosine > -1 &&
                  sinew_vec3_dot(heading, limit->cone) < limit->spread.cosine + 1e-6f;
    if (at_rim && sinew_vec3_dot(first, inward) * sinew_vec3_dot(two[0].effect, chain->gap) <= 0) {
        two[0] = (freedom){{0, 0, 0}, {0, 0, 0}};
    }
}

/* Solves (J J^T + damping) pull = gap. Each freedom then moves by its effect along pull. */
static sinew_vec3 find_pull(const freedom *freedoms, size_t count, const placed_chain *chain,
                            float caution)
{
    /* In the chain's lengths, so that no size of rig overflows the determinant. */
    float unit = 1 / chain->length;
    sinew_vec3 gap = sinew_vec3_limit(sinew_vec3_scale(chain->gap, unit), 1);
    float damping = caution * (sinew_vec3_dot(gap, gap) / 2 + 1e-5f);
    sinew_affine m = {{damping, 0, 0}, {0, damping, 0}, {0, 0, damping}}, inverse;
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 effect = sinew_vec3_scale(freedoms[i].effect, unit);
        m.x = sinew_vec3_add_scaled(m.x, effect, effect.x);
        m.y = sinew_vec3_add_scaled(m.y, effect, effect.y);
        m.z = sinew_vec3_add_scaled(m.z, effect, effect.z);
    }
    return sinew_affine_invert(&m, &inverse)
               ? sinew_vec3_scale(sinew_affine_vector(&inverse, gap), unit)
               : (sinew_vec3){0, 0, 0};
}

static sinew_vec3 held_to_limit(const sinew_joint_limit *limit, sinew_vec3 way)
{
    return sinew_limit_within(limit, sinew_limit_heading(limit, way), limit->cone, limit->spread);
}

/* Moves the headings, at which the chain was placed, by at most max_turn each. */
static void descend(const sinew_ik_solver *s, const placed_chain *chain, float caution,
                    float max_turn, sinew_vec3 *headings)
{
    size_t count = s->sketch.count;
    freedom freedoms[2 * SINEW_MAX_ITERATED];
    sinew_vec3 lever = {0, 0, 0}, moves[SINEW_MAX_ITERATED];
    for (size_t i = count; i-- > 0;) {
        const sinew_joint *joint = &s->joints[i];
        lever = sinew_vec3_add(joint->tail, sinew_vec3_mul(lever, joint->local.scale));
        lever = sinew_quat_rotate(chain->rotations[i], lever);
        find_freedoms(s, chain, i, headings[i], lever, &freedoms[2 * i]);
    }
    sinew_vec3 pull = find_pull(freedoms, 2 * count, chain, caution);
    float most = 0;
    for (size_t i = 0; i < count; i++) {
        const freedom *two = &freedoms[2 * i];
        moves[i] =
            sinew_vec3_add_scaled(sinew_vec3_scale(two[0].way, sinew_vec3_dot(two[0].effect, pull)),
                                  two[1].way, sinew_vec3_dot(two[1].effect, pull));
        most = sinew_max(sinew_vec3_length(moves[i]), most);
    }
    float share = most > max_turn ? max_turn / most : 1;
    for (size_t i = 0; i < count; i++) {
        sinew_vec3 moved =
            held_to_limit(&s->limits[i], sinew_vec3_add_scaled(headings[i], moves[i], share));
        headings[i] = sinew_vec3_is_zero(moved) ? headings[i] : moved;
    }
}

/* ---- Searching ---- */

/* From -1 to 1. */
static float next_random(uint32_t *seed)
{
    *seed = *seed * 1664525U + 1013904223U;
    uint32_t mixed = (*seed ^ *seed >> 15) * 2246822519U;
    return (float)(mixed >> 8) * 0x1p-23f - 1;
}

/* The first attempts start near the chain's pose, so that a near solution is preferred. */
static void start_attempt(const sinew_ik_solver *s, sinew_ik_search *search)
{
    uint32_t attempt = (uint32_t)search->attempts & 0xffffU, seed = attempt * 2654435761U;
    float scatter = attempt < 3 ? 0.5f * (float)(1U << attempt) : 100;
    search->attempts = (int32_t)attempt + 1;
    for (size_t i = 0; i < s->sketch.count; i++) {
        const sinew_joint_limit *limit = &s->limits[i];
        sinew_vec3 offset;
        offset.x = next_random(&seed);
        offset.y = next_random(&seed);
        offset.z = next_random(&seed);
        sinew_vec3 way =
            sinew_limit_heading(limit, sinew_vec3_add_scaled(s->headings[i], offset, scatter));
        if (attempt >= 3 && limit->spread.cosine > 0 && !sinew_vec3_is_zero(limit->cone)) {
            /* Most directions lie outside a narrow cone, and would all start on its rim. */
            way = sinew_vec3_add_scaled(limit->cone, way, 1.2f * limit->spread.sine);
        }
        way = held_to_limit(limit, way);
        bool is_usable = !sinew_vec3_is_zero(way) && !sinew_vec3_is_zero(s->incoming[i].heading);
        search->headings[i] = is_usable ? way : s->headings[i];
    }
}

/* Improves the pose that is being tried, and returns the distance that it leaves. */
static float refine(const sinew_ik_solver *s, sinew_ik_search *search)
{
    for (size_t i = 0; i < s->sketch.count; i++) {
        search->headings[i] = held_to_limit(&s->limits[i], search->headings[i]);
    }
    placed_chain chain;
    sinew_vec3 next[SINEW_MAX_ITERATED];
    size_t size = s->sketch.count * sizeof *next;
    float before = place(s, search->headings, &chain);
    descend(s, &chain, 1, 1, memcpy(next, search->headings, size));
    float after = place(s, next, &chain);
    if (after < before) {
        memcpy(search->headings, next, size);
    }
    bool goes_on = after < 0.99f * before && (uint32_t)search->steps < MOST_STEPS;
    search->steps = goes_on ? search->steps + 1 : 0;
    return sinew_min(after, before);
}

/* The next heading on the way to a goal. A hinge goes the way round that its cone leaves open. */
static sinew_vec3 head_for(const sinew_ik_solver *s, size_t i, sinew_vec3 goal)
{
    const sinew_joint_limit *limit = &s->limits[i];
    sinew_vec3 now = s->headings[i];
    if (!sinew_vec3_is_zero(limit->cone) && limit->spread.cosine > -1) {
        bool passes_behind = sinew_vec3_dot(sinew_vec3_add(now, goal), limit->cone) <= 0 &&
                             sinew_vec3_dot(sinew_vec3_cross(limit->cone, now),
                                            sinew_vec3_cross(limit->cone, goal)) < 0;
        goal = passes_behind ? limit->cone : goal;
    }
    goal = sinew_limit_within(limit, goal, now, s->max_spread);
    return sinew_limit_within(limit, goal, limit->cone, limit->spread);
}

/* False once it is no longer worth going on. */
static bool detour(sinew_ik_solver *s, sinew_ik_search *search)
{
    if (!(refine(s, search) < sinew_ik_distance(s))) {
        return false;
    }
    float most = 0;
    for (size_t i = 0; i < s->sketch.count; i++) {
        sinew_vec3 next = head_for(s, i, search->headings[i]);
        most = sinew_max(sinew_vec3_length(sinew_vec3_sub(next, s->headings[i])), most);
        s->headings[i] = next;
    }
    sinew_ik_lay_out(s, NULL);
    return most > 0.5f * sinew_min(s->sketch.max_turn, 1);
}

/* ---- The iteration ---- */

/* Leaves the best of the pose before, the pass's and that of least squares. */
static void compete(sinew_ik_solver *s, sinew_ik_search *search, sinew_vec3 *before)
{
    placed_chain chain;
    sinew_vec3 solved[SINEW_MAX_ITERATED];
    size_t size = s->sketch.count * sizeof *solved;
    uint32_t caution = (uint32_t)search->caution % (MOST_CAUTION + 1);
    float by_none = place(s, before, &chain), by_pass = sinew_ik_distance(s);
    descend(s, &chain, (float)(1U << caution), s->sketch.max_turn, memcpy(solved, before, size));
    float by_squares = place(s, solved, &chain);
    search->caution = (int32_t)(by_squares < by_none ? caution - (caution > 0)
                                                     : caution + (caution < MOST_CAUTION));
    if (!(by_pass < by_none && by_pass < by_squares)) {
        memcpy(s->headings, by_squares < by_none ? solved : before, size);
        sinew_ik_lay_out(s, NULL);
    }
}

void sinew_limited_ik_iterate(sinew_ik_solver *s, sinew_ik_search *search, sinew_sketch_pass *pass)
{
    if (search->detouring) {
        search->detouring = detour(s, search);
        search->steps = search->caution = 0;
        return;
    }
    sinew_vec3 before[SINEW_MAX_ITERATED];
    memcpy(before, s->headings, s->sketch.count * sizeof *before);
    float length = sinew_sketch_length(&s->sketch), distance = sinew_ik_distance(s);
    float hope = sinew_min(distance, length * s->sketch.max_turn / 2);
    sinew_ik_run_pass(s, pass);
    if (s->spins || !(distance - sinew_ik_distance(s) > GOOD_GAIN * hope)) {
        compete(s, search, before);
    }

    float left = sinew_ik_distance(s), wanted = DETOUR_SHARE * left;
    float out_of_reach = sinew_vec3_length(sinew_vec3_sub(s->target, s->sketch.points[0])) - length;
    if (distance - left > GOOD_GAIN * hope) {
        search->attempts = search->steps = 0;
    } else if (distance - left <= STALLED_GAIN * hope && out_of_reach < wanted) {
        if (search->steps == 0) {
            start_attempt(s, search);
        }
        search->detouring = refine(s, search) < wanted;
    }
}
