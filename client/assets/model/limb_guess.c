#include "model/limb_guess.h"

#include <sinew/math.h>

#include <math.h>

enum { LIMB_BONES = 3, MOST_BRANCHES = 32 };

static const sinew_vec3 up = {0, 1, 0};
static const sinew_guessed_limb no_limb = {SINEW_NO_BONE, SINEW_NO_BONE, SINEW_NO_BONE};

/* Two children of one bone, which mirror each other. */
typedef struct twins {
    sinew_bone fork, roots[2];
    float score;
} twins;

/* Only the end's name is trusted: the two bones above it are the limb, whatever they are called. */
static sinew_guessed_limb limb_by_name(const sinew_anatomy *body, sinew_body_part part,
                                       sinew_side side)
{
    for (size_t rank = 0; rank < sinew_rig_bone_count(body->rig); rank++) {
        sinew_guessed_limb limb = {.end = sinew_rig_order(body->rig)[rank]};
        const sinew_anatomy_bone *end = &body->joints[limb.end];
        if (end->usable && end->hint.part == part && end->hint.side == side) {
            limb.lower = sinew_usable_parent(body, limb.end);
            limb.upper = sinew_usable_parent(body, limb.lower);
            if (limb.upper != SINEW_NO_BONE && body->joints[limb.upper].hint.side == side) {
                return limb;
            }
        }
    }
    return no_limb;
}

static sinew_guessed_limb_pair pair_up(const sinew_anatomy *body, sinew_guessed_limb left,
                                       sinew_guessed_limb right)
{
    sinew_guessed_limb_pair pair = {.fork = SINEW_NO_BONE, .sides = {left, right}};
    if (left.end != SINEW_NO_BONE && right.end != SINEW_NO_BONE) {
        pair.fork = sinew_common_ancestor(body, left.upper, right.upper);
        pair.found =
            pair.fork != SINEW_NO_BONE && pair.fork != left.upper && pair.fork != right.upper;
    }
    return pair;
}

static sinew_guessed_limb_pair pair_by_name(const sinew_anatomy *body, sinew_body_part end)
{
    sinew_guessed_limb_pair pair =
        pair_up(body, limb_by_name(body, end, SINEW_LEFT), limb_by_name(body, end, SINEW_RIGHT));
    pair.by_name = pair.found;
    return pair;
}

/* How well two branches do as legs or, given the legs, as arms. -INFINITY: not at all. */
static float score_twins(const sinew_anatomy *body, const twins *pair,
                         const sinew_guessed_limb_pair *legs)
{
    const sinew_anatomy_bone *a = &body->joints[pair->roots[0]], *b = &body->joints[pair->roots[1]];
    sinew_vec3 across = sinew_offset_between(body, a->tip, b->tip);
    float reach = sinew_max(a->reach, b->reach);
    if (!(sinew_min(a->reach, b->reach) > 0.8f * reach && fabsf(across.y) < 0.2f * reach)) {
        return -INFINITY;
    }
    if (!legs) {
        bool hangs = sinew_offset_between(body, pair->fork, a->tip).y < -0.6f * reach;
        return hangs ? -body->joints[a->tip].place.y : -INFINITY;
    }
    bool above = sinew_offset_between(body, legs->fork, pair->fork).y > 0;
    return above ? sinew_vec3_length(across) : -INFINITY;
}

static void try_fork(const sinew_anatomy *body, sinew_bone fork,
                     const sinew_guessed_limb_pair *legs, twins *best)
{
    sinew_bone branches[MOST_BRANCHES];
    size_t count = 0;
    for (sinew_bone child = body->joints[fork].first_child;
         child != SINEW_NO_BONE && count < MOST_BRANCHES;
         child = body->joints[child].next_sibling) {
        if (body->joints[child].depth < LIMB_BONES) {
            continue;
        }
        for (size_t i = 0; i < count; i++) {
            twins pair = {fork, {branches[i], child}};
            pair.score = score_twins(body, &pair, legs);
            *best = pair.score > best->score ? pair : *best;
        }
        branches[count++] = child;
    }
}

/* The two longest neighbouring bones of a branch. A collar bone may be as long as a forearm, but it
 * starts at the spine. */
static sinew_guessed_limb limb_by_shape(const sinew_anatomy *body, const twins *pair,
                                        sinew_bone root)
{
    sinew_vec3 across = sinew_vec3_unit(sinew_offset_between(body, body->joints[pair->roots[0]].tip,
                                                             body->joints[pair->roots[1]].tip));
    sinew_guessed_limb best = no_limb;
    float best_score = 0;
    sinew_guessed_limb limb = no_limb;
    limb.end = body->joints[root].usable ? root : sinew_usable_main_child(body, root);
    for (; limb.end != SINEW_NO_BONE;
         limb =
             (sinew_guessed_limb){limb.lower, limb.end, sinew_usable_main_child(body, limb.end)}) {
        if (limb.upper == SINEW_NO_BONE) {
            continue;
        }
        float aside = sinew_vec3_dot(sinew_offset_between(body, pair->fork, limb.upper), across);
        float score = sinew_min(sinew_distance_between(body, limb.upper, limb.lower),
                                sinew_distance_between(body, limb.lower, limb.end));
        score *= fabsf(aside) > 0.15f * score ? 1 : 0.6f;
        if (score > best_score) {
            best = limb;
            best_score = score;
        }
    }
    return best;
}

/* Feet point forward. Without toes, a figure faces +Z, or +X if it stands sideways to that. */
static sinew_vec3 leftward_of(const sinew_anatomy *body, const sinew_guessed_limb *legs)
{
    sinew_vec3 forward = {0};
    for (int side = 0; side < 2; side++) {
        sinew_bone foot = legs[side].end;
        forward = sinew_vec3_add(forward, sinew_offset_between(body, foot, body->joints[foot].tip));
    }
    sinew_vec3 across = sinew_vec3_unit(sinew_offset_between(body, legs[0].end, legs[1].end));
    forward = sinew_vec3_flatten(sinew_vec3_flatten(forward, up), across);
    if (sinew_vec3_length(forward) < 0.05f * sinew_distance_between(body, legs->lower, legs->end)) {
        forward =
            fabsf(across.x) >= fabsf(across.z) ? (sinew_vec3){0, 0, 1} : (sinew_vec3){1, 0, 0};
    }
    return sinew_vec3_cross(up, forward);
}

static bool is_backward(const sinew_anatomy *body, const sinew_guessed_limb *sides,
                        const sinew_guessed_limb_pair *legs)
{
    sinew_side named = body->joints[sides[SINEW_LEFT].upper].hint.side;
    if (named != SINEW_NO_SIDE && named != body->joints[sides[SINEW_RIGHT].upper].hint.side) {
        return named == SINEW_RIGHT;
    }
    sinew_vec3 leftward =
        legs ? sinew_offset_between(body, legs->sides[SINEW_RIGHT].end, legs->sides[SINEW_LEFT].end)
             : leftward_of(body, sides);
    sinew_vec3 to_left = sinew_offset_between(body, sides[SINEW_RIGHT].end, sides[SINEW_LEFT].end);
    return sinew_vec3_dot(to_left, leftward) < 0;
}

/* Legs are the mirrored branches that reach lowest; arms, those above them that reach widest. */
static sinew_guessed_limb_pair pair_by_shape(const sinew_anatomy *body,
                                             const sinew_guessed_limb_pair *legs,
                                             sinew_guessed_limb_pair fallback)
{
    twins best = {SINEW_NO_BONE, .score = -INFINITY};
    for (sinew_bone fork = 0; (size_t)fork < sinew_rig_bone_count(body->rig); fork++) {
        try_fork(body, fork, legs, &best);
    }
    if (best.fork == SINEW_NO_BONE) {
        return fallback;
    }
    sinew_guessed_limb_pair pair = pair_up(body, limb_by_shape(body, &best, best.roots[0]),
                                           limb_by_shape(body, &best, best.roots[1]));
    if (!pair.found) {
        return fallback;
    }
    if (is_backward(body, pair.sides, legs)) {
        return pair_up(body, pair.sides[SINEW_RIGHT], pair.sides[SINEW_LEFT]);
    }
    return pair;
}

sinew_guessed_limb_pair sinew_guess_legs(const sinew_anatomy *body)
{
    sinew_guessed_limb_pair legs = pair_by_name(body, SINEW_BODY_FOOT);
    return legs.found ? legs : pair_by_shape(body, NULL, legs);
}

sinew_guessed_limb_pair sinew_guess_arms(const sinew_anatomy *body,
                                         const sinew_guessed_limb_pair *legs)
{
    sinew_guessed_limb_pair arms = pair_by_name(body, SINEW_BODY_HAND);
    return arms.found || !legs->found ? arms : pair_by_shape(body, legs, arms);
}
