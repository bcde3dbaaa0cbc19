/* Turns hits and blasts into the bodies' velocities.
 *
 * A hit's strength is an angle, so its impulse is in proportion to what the struck body carries:
 * enough to turn that by the angle against muscles at full strength. */

#include "math/placement.h"
#include "modifiers/ragdoll/simulation.h"
#include "modifiers/shared/blow.h"
#include "modifiers/shared/built_in.h"

/* Radians. However many land in one tick, they add up to no more. */
#define MOST_STRENGTH_WITH_TONE 1.0f
#define MOST_STRENGTH 3.0f

/* For each radian of strength. */
#define SHOVE 0.7f       /* m/s of the whole, wherever a hit lands. */
#define LIMP_KICK 9.0f   /* Radians a second of a body that has no tone. */
#define BLAST_SPEED 9.0f /* m/s. */
#define BLAST_LIFT 3.5f  /* m/s, so that a body is thrown and not swept along the floor. */

#define TRUNK_HEFT 13.0f
#define TRUNK_BEND 0.65f
#define TRUNK_SHARE 0.15f /* Of both, for a hit to the head or an arm. */

/* A body that has been driven this many metres along a blow takes half of it. */
#define GIVE 0.15f

static void strike(ragdoll_simulation *s, int index, vector impulse, vector point)
{
    const ragdoll_body *body = &s->plan->bodies[index];
    ragdoll_link *link = &s->links[index];
    /* Half the lever, so that where it lands colours the reaction but does not decide it. */
    float reach = length_of(link->at.span) / 2 + link->radius;
    vector lever = limited(point - sinew_ragdoll_centre(&link->at), reach) / 2;
    link->velocity += impulse / body->mass;
    link->spin += cross(lever, impulse) / body->inertia;
}

/* Turns a body with all that it carries about its joint, as if it were pushed that way. */
static void bend(ragdoll_simulation *s, int top, vector kick)
{
    const ragdoll_place *at = &s->links[top].at;
    vector spin =
        cross(rotate(at->rotation, AXIS_X), kick) * (s->links[top].scale < 0 ? -1.0f : 1.0f);
    for (int i = top; i < s->plan->count && (i == top || s->plan->bodies[i].parent >= top); i++) {
        ragdoll_link *link = &s->links[i];
        link->spin += spin;
        link->velocity += cross(spin, sinew_ragdoll_centre(&link->at) - at->origin);
    }
}

/* Its bodies share a blow by how near they are, so that no reaction jumps from one to the next. */
static void strike_trunk(ragdoll_simulation *s, vector kick, vector point)
{
    float shares[RAGDOLL_MAX_BODIES] = {0}, total = 0;
    for (int i = 0; i < s->plan->count; i++) {
        vector away = limited(point - sinew_ragdoll_centre(&s->links[i].at), RAGDOLL_HEIGHT);
        float square = dot(away, away) + 0.01f;
        shares[i] = s->plan->bodies[i].is_trunk ? 1 / (square * square) : 0;
        total += shares[i];
    }
    for (int i = 0; i < s->plan->count; i++) {
        if (shares[i] > 0) {
            vector own = kick * (shares[i] / total);
            strike(s, i, own * TRUNK_HEFT, point);
            bend(s, i > 0 ? i : s->plan->usual_body, own * (TRUNK_BEND * s->links[i].tone));
        }
    }
}

static void take_hit(ragdoll_simulation *s, int index, vector way, vector point)
{
    /* A planted foot cannot give, so its leg does. */
    if (s->links[index].planted > 0.5f) {
        index = s->plan->bodies[index].parent;
    }
    const ragdoll_body *body = &s->plan->bodies[index];
    const ragdoll_link *link = &s->links[index];
    if (link->tone > 0) {
        vector driven = sinew_ragdoll_centre(&link->at) - sinew_ragdoll_centre(&link->wanted);
        float given = link->follow * sinew_max(dot(driven, unit_or(way, NO_VECTOR)), 0) / GIVE;
        way /= 1 + given * given;
    }
    vector kick =
        way * sinew_lerp(LIMP_KICK, 2.2f * sinew_ragdoll_frequency(s->settings), link->tone);
    if (!body->is_trunk) {
        /* A short body that carries a long chain would otherwise throw the whole. */
        strike(s, index, kick * sinew_min(body->heft, TRUNK_HEFT), point);
    }
    strike_trunk(s, kick * (body->is_trunk ? 1 : TRUNK_SHARE), point);
    for (int i = 0; i < s->plan->count; i++) {
        s->links[i].velocity += way * SHOVE;
    }
}

/* A blow near a joint is shared with the body on its other side. The trunk counts as one body. */
static void spread_hit(ragdoll_simulation *s, int own, vector way, vector point)
{
    const ragdoll_body *bodies = s->plan->bodies;
    sinew_vec3 unit = sinew_vec4_vector(unit_or(way, NO_VECTOR));
    float nearness[RAGDOLL_MAX_BODIES], shares[RAGDOLL_MAX_BODIES] = {0};
    for (int i = 0; i < s->plan->count; i++) {
        vector offset = (point - s->links[i].at.origin) / (RAGDOLL_HEIGHT / 2);
        int role = sinew_rig_bone_role(s->step->rig, bodies[i].bone);
        nearness[i] =
            bodies[i].is_trunk ? 1 : sinew_blow_nearness(sinew_vec4_vector(offset), unit, role);
    }
    shares[own] = 1;
    for (int i = own; i > 0; i = bodies[i].parent) {
        shares[bodies[i].parent] = sinew_min(shares[i], nearness[i]);
    }
    float total = shares[0];
    for (int i = 1; i < s->plan->count; i++) {
        shares[i] = sinew_max(shares[i], sinew_min(shares[bodies[i].parent], nearness[i]));
        total += bodies[i].is_trunk ? 0 : shares[i];
    }
    int trunk = bodies[own].is_trunk ? own : s->plan->usual_body;
    for (int i = 0; i < s->plan->count; i++) {
        if (shares[i] > 0 && (i == 0 || !bodies[i].is_trunk)) {
            take_hit(s, bodies[i].is_trunk ? trunk : i, way * (shares[i] / total), point);
        }
    }
}

/* What is nearer to the blast goes faster, so the body tumbles. */
static void take_blast(ragdoll_simulation *s, vector way, vector point, float radius)
{
    vector push = way * BLAST_SPEED + s->up * (length_of(way) * BLAST_LIFT * (1 - s->links->tone));
    for (ragdoll_link *link = s->links; link < s->links + s->plan->count; link++) {
        float away = length_of(sinew_ragdoll_centre(&link->at) - point) * s->unit;
        link->velocity += push * sinew_max(1 - away / radius, 0.5f);
    }
}

void sinew_ragdoll_take_blows(ragdoll_simulation *s, sinew_pose *pose)
{
    const ragdoll_plan *plan = s->plan;
    sinew_cue cue;
    float total = 0;
    for (size_t cursor = 0; sinew_step_next_cue(s->step, &cursor, &cue);) {
        total += cue.strength;
    }
    float most = sinew_lerp(MOST_STRENGTH, MOST_STRENGTH_WITH_TONE, s->links->tone);
    float share = total > most ? most / total : 1;
    sinew_affine axes = sinew_placement_axes(&s->step->root);
    for (size_t cursor = 0; sinew_step_next_cue(s->step, &cursor, &cue);) {
        int index = cue.bone != SINEW_NO_BONE ? plan->body_of[cue.bone] : plan->usual_body;
        vector way = sinew_vec4_of(sinew_affine_vector(&axes, cue.force)) * (cue.strength * share);
        vector point = sinew_ragdoll_centre(&s->links[index].at);
        if (cue.has_point) {
            sinew_vec3 landed = sinew_step_hit_point(s->step, pose, cursor);
            sinew_vec3 origin = sinew_pose_global(pose, plan->bodies[index].bone)->origin;
            vector lever = apply(s->from_skeleton, sinew_vec4_of(sinew_vec3_sub(landed, origin)));
            point = dot(lever, lever) < 1e12f ? s->links[index].at.origin + lever : point;
        }
        float radius = sinew_step_blast_radius(s->step, cursor);
        if (radius > 0) {
            take_blast(s, way, point, radius);
        } else if (cue.has_point) {
            spread_hit(s, index, way, point);
        } else {
            take_hit(s, index, way, point);
        }
    }
}
