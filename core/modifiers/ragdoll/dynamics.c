/* Steps the bodies, by Featherstone's articulated-body method on velocities.
 *
 * The state has each body's own velocity. A step finds the joint velocities that come nearest to
 * those, weighed by mass. That keeps momentum, stands in for the centrifugal terms, and can only
 * lose energy, so it is stable at any speed. */

#include "modifiers/ragdoll/simulation.h"

/* A planted foot is as hard to move as so many kilograms, and to turn as so many kg m^2. */
#define PLANTED_MASS 2000.0f
#define PLANTED_INERTIA 20.0f
#define PLANTED_RATE 25.0f /* 1/s at which it goes back to its place, */
#define PLANTED_SPEED 2.0f /* and the most m/s. */

/* Metres by which a point may leave the straight line that a step takes it to follow. */
#define MOST_CURVING 0.012f

/* A body with all that it carries, about its origin. */
typedef struct inertia {
    matrix angular, coupling, linear;
    vector angular_momentum, momentum;
} inertia;

static inertia inertia_of(const ragdoll_simulation *s, int index, float seconds)
{
    const ragdoll_body *body = &s->plan->bodies[index];
    const ragdoll_link *link = &s->links[index];
    vector arm = sinew_ragdoll_centre(&link->at) - link->at.origin, moment = arm * body->mass;
    float weight = (1 - link->tone) * (1 - link->tone);
    vector momentum = (link->velocity + s->gravity * (weight * seconds)) * body->mass;
    return (inertia){
        difference(diagonal(body->inertia + dot(arm, moment)), outer(arm, moment)),
        cross_columns(moment, diagonal(1)),
        diagonal(body->mass),
        link->spin * body->inertia + cross(arm, momentum),
        momentum,
    };
}

static void plant(const ragdoll_link *link, float seconds, inertia *foot)
{
    float share = link->planted * link->planted, rate = sinew_min(PLANTED_RATE, 0.5f / seconds);
    vector way = link->wanted.origin - link->at.origin;
    vector turn = turn_of(compose(link->wanted.rotation, inverse(link->at.rotation)));
    foot->linear = sum(foot->linear, diagonal(PLANTED_MASS * share));
    foot->angular = sum(foot->angular, diagonal(PLANTED_INERTIA * share));
    foot->momentum += limited(way * rate, PLANTED_SPEED) * (PLANTED_MASS * share);
    foot->angular_momentum += limited(turn * rate, 3 * PLANTED_SPEED) * (PLANTED_INERTIA * share);
}

/* The muscle that no body has: it draws the first one to its input's place. */
static void hold_up(const ragdoll_simulation *s, float seconds, inertia *whole)
{
    const ragdoll_link *link = s->links;
    float frequency = 0.7f * sinew_ragdoll_frequency(s->settings) * sinew_sqrt(link->tone);
    float stiffness = frequency * frequency, damping = 2 * frequency;
    float mass = RAGDOLL_MASS * seconds;
    vector way = limited(link->wanted.origin - link->at.origin, 1000);
    whole->linear = sum(whole->linear, diagonal((damping + stiffness * seconds) * mass));
    whole->momentum += (way * stiffness + s->input_lag * damping) * mass;
}

/* What is left of an inertia once its joint has given way. */
VECTOR_INLINE inertia through_joint(ragdoll_link *link, const inertia *own)
{
    matrix yield = inverted(sum(own->angular, link->spring.resistance));
    matrix held = product(link->spring.resistance, yield), coupling_t = transposed(own->coupling);
    vector momentum = own->angular_momentum + link->spring.pull;
    link->yield = yield;
    link->coupling = own->coupling;
    link->coupling_t = coupling_t;
    link->momentum = momentum;
    return (inertia){
        product(held, own->angular),
        product(held, own->coupling),
        difference(own->linear, product(coupling_t, product(yield, own->coupling))),
        apply(held, momentum) - link->spring.pull,
        own->momentum - apply(coupling_t, apply(yield, momentum)),
    };
}

VECTOR_INLINE void add_at(inertia *parent, vector lever, const inertia *child)
{
    matrix coupling = sum(child->coupling, cross_columns(lever, child->linear));
    matrix shift = sum(cross_columns(lever, transposed(child->coupling)),
                       transposed(cross_columns(lever, transposed(coupling))));
    parent->angular = sum(parent->angular, sum(child->angular, shift));
    parent->coupling = sum(parent->coupling, coupling);
    parent->linear = sum(parent->linear, child->linear);
    parent->angular_momentum += child->angular_momentum + cross(lever, child->momentum);
    parent->momentum += child->momentum;
}

/* Finds how the bodies would move if nothing stopped them, and how they yield to what does. */
static void move_freely(ragdoll_simulation *s, float seconds)
{
    const ragdoll_plan *plan = s->plan;
    inertia inertias[RAGDOLL_MAX_BODIES];
    sinew_ragdoll_tense(s, seconds);
    for (int i = 0; i < plan->count; i++) {
        inertias[i] = inertia_of(s, i, seconds);
        if (s->links[i].planted > 0) {
            plant(&s->links[i], seconds, &inertias[i]);
        }
        s->changes[i] = NO_VECTOR;
    }
    for (int i = plan->count - 1; i > 0; i--) {
        ragdoll_link *link = &s->links[i];
        int parent = plan->bodies[i].parent;
        inertia left = through_joint(link, &inertias[i]);
        link->lever = link->at.origin - s->links[parent].at.origin;
        add_at(&inertias[parent], link->lever, &left);
    }
    s->links->lever = NO_VECTOR;
    inertia whole = through_joint(s->links, inertias);
    if (s->has_tone) {
        hold_up(s, seconds, &whole);
    }
    s->mobility = inverted(whole.linear);
    s->drift = apply(s->mobility, whole.momentum);
    s->changes[plan->count] = NO_VECTOR;
    sinew_ragdoll_propagate(s);
    for (int i = 0; i < plan->count; i++) {
        s->links[i].free = s->links[i].next;
    }
}

void sinew_ragdoll_propagate(ragdoll_simulation *s)
{
    const ragdoll_plan *plan = s->plan;
    for (int i = 0; i < plan->count; i++) {
        ragdoll_link *link = &s->links[i];
        vector momentum = link->momentum, velocity = s->drift + s->changes[plan->count];
        if (i > 0) {
            const ragdoll_twist *parent = &s->links[plan->bodies[i].parent].next;
            velocity = parent->velocity + cross(parent->spin, link->lever);
            momentum += apply(link->spring.resistance, parent->spin);
        }
        momentum -= apply(link->coupling, velocity);
        link->next = (ragdoll_twist){apply(link->yield, momentum) + s->changes[i], velocity};
    }
}

/* The most quanta, up to some, that a step at the next twists may take. */
static int quanta_for(const ragdoll_simulation *s, float quantum, int quanta)
{
    float most = 0;
    for (const ragdoll_link *link = s->links; link < s->links + s->plan->count; link++) {
        vector reach = link->at.from + link->at.span - link->at.origin;
        vector inward = cross(link->next.spin, cross(link->next.spin, reach));
        most = sinew_max(most, dot(inward, inward));
    }
    float curving = sinew_sqrt(most) * quantum * quantum / 2;
    while (quanta > 1 && curving * (float)(quanta * quanta) > MOST_CURVING) {
        quanta--;
    }
    return quanta;
}

static void advance(ragdoll_simulation *s, float seconds)
{
    for (int i = 0; i < s->plan->count; i++) {
        ragdoll_link *link = &s->links[i];
        vector spin = link->next.spin;
        vector velocity =
            sinew_ragdoll_velocity_at(link, &link->next, sinew_ragdoll_centre(&link->at));
        link->spin = limited(spin, RAGDOLL_MAX_SPIN);
        link->velocity = limited(velocity, RAGDOLL_MAX_SPEED);
        spin -= i > 0 ? s->links[s->plan->bodies[i].parent].next.spin : NO_VECTOR;
        spin = limited(unrotate(link->at.socket, spin), 2 * RAGDOLL_MAX_SPIN);
        link->joint = advanced(link->joint, spin * seconds);
    }
    s->links->at.origin += limited(s->links->next.velocity, 2 * RAGDOLL_MAX_SPEED) * seconds;
}

/* The farthest that any point would go in that time, if nothing stopped it. */
static float travel_of(const ragdoll_simulation *s, float seconds)
{
    float fastest = 0;
    for (const ragdoll_link *link = s->links; link < s->links + s->plan->count; link++) {
        vector start = sinew_ragdoll_velocity_at(link, &link->free, link->at.from);
        vector end = start + cross(link->free.spin, link->at.span);
        fastest = sinew_max(fastest, sinew_max(dot(start, start), dot(end, end)));
    }
    return sinew_min(sinew_sqrt(fastest), RAGDOLL_MAX_SPEED) * seconds;
}

/* Advances by so many quanta, of those that the tick has left. A step that turns out too long is
 * taken again, and those after it are no longer. */
static void stride(ragdoll_simulation *s, float quantum, int quanta, int left)
{
    s->relaxations = RAGDOLL_RELAXATIONS_A_BODY * s->plan->count;
    for (int done = 0, length = quanta; done < quanta; done += length) {
        length = length < quanta - done ? length : quanta - done;
        float seconds = quantum * (float)length;
        move_freely(s, seconds);
        float travel = travel_of(s, seconds);
        if (done == 0) {
            sinew_ragdoll_find_planes(s, travel);
        }
        s->stop_count = 0;
        sinew_ragdoll_add_limits(s);
        sinew_ragdoll_add_contacts(s, travel, quantum * (float)(left - done));
        sinew_ragdoll_solve(s, seconds);
        int fewer = quanta_for(s, quantum, length);
        if (fewer < length) {
            length = fewer;
            seconds = quantum * (float)length;
            move_freely(s, seconds);
            sinew_ragdoll_solve(s, seconds);
        }
        sinew_ragdoll_keep_forces(s, seconds);
        advance(s, seconds);
        if (done + length < left) {
            sinew_ragdoll_place(s);
        }
    }
}

void sinew_ragdoll_simulate(ragdoll_simulation *s)
{
    const ragdoll_plan *plan = s->plan;
    for (int left = plan->quanta, strides = plan->strides; strides > 0; strides--) {
        int quanta = left / strides;
        stride(s, s->step->seconds / (float)plan->quanta, quanta, left);
        left -= quanta;
    }
}
