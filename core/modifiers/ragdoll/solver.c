/* Finds the impulses of limits and contacts, by projected Gauss-Seidel.
 *
 * An impulse on a body reaches only the joints between that and the first body. Each row keeps what
 * reaches each of those, so it acts on the whole ragdoll at once and at little cost, and the sweeps
 * need only share the load among the stops. A stop becomes active if it bore a load on the last
 * step, or once the bodies would pass it. */

#include "modifiers/ragdoll/simulation.h"
#include "support/memory.h"

#include <string.h>

/* An overlap of more than the slop is undone at this rate, in 1/s, up to a speed. */
#define PUSH_RATE 20.0f
#define SLOP 0.004f
#define PUSH_SPEED 1.0f
#define PUSH_SPIN 5.0f

/* Stops that contradict each other then get finite impulses. In 1/kg. */
#define COMPLIANCE 3e-4f
/* The sweeps end once none changes a velocity by more than this, and a share of the first body's.
 */
#define TOLERANCE 0.004f
#define TOLERANCE_SHARE 0.03f
#define MOST_TOLERANCE 0.1f
/* An impact is over by the next step, so only about a body's weight is worth starting from. */
#define MOST_KEPT_FORCE (15 * RAGDOLL_MASS)

/* Each round activates stops, and then sweeps over them. */
enum { MOST_ROUNDS = 4, MOST_SWEEPS = 8 };

/* ---- Memory ---- */

static size_t stop_room(const ragdoll_plan *plan)
{
    return RAGDOLL_STOPS_A_BODY * (size_t)plan->count;
}

static size_t term_room(const ragdoll_plan *plan)
{
    return stop_room(plan) * 3 * ((size_t)plan->depth + 1);
}

size_t sinew_ragdoll_scratch_size(const ragdoll_plan *plan)
{
    return sizeof(ragdoll_simulation) +
           (size_t)plan->count *
               (sizeof(ragdoll_link) + RAGDOLL_PLANES_A_BODY * sizeof(ragdoll_plane)) +
           stop_room(plan) * sizeof(ragdoll_stop) + term_room(plan) * (sizeof(ragdoll_term) + 1);
}

ragdoll_simulation *sinew_ragdoll_open(const sinew_step *step)
{
    ragdoll_simulation *s = step->scratch;
    s->step = step;
    s->settings = step->settings;
    s->plan = step->plan;
    s->state = step->state;
    s->is_carried = false;
    s->links = (ragdoll_link *)(s + 1);
    s->planes = (ragdoll_plane *)(s->links + s->plan->count);
    s->stops = (ragdoll_stop *)(s->planes + RAGDOLL_PLANES_A_BODY * (size_t)s->plan->count);
    s->terms = (ragdoll_term *)(s->stops + stop_room(s->plan));
    s->paths = (uint8_t *)(s->terms + term_room(s->plan));
    return s;
}

/* ---- Rows ---- */

typedef struct wrench {
    vector torque, force; /* About a body's origin. */
} wrench;

/* Fills in a joint's terms, and leaves what it passes on to its parent. */
VECTOR_INLINE void climb(const ragdoll_simulation *s, int index, int rows, wrench *wrenches,
                         ragdoll_stop *stop)
{
    const ragdoll_link *link = &s->links[index];
    ragdoll_term *terms = &stop->terms[(size_t)rows * (size_t)stop->length];
    stop->path[stop->length++] = (uint8_t)index;
    for (int row = 0; row < rows; row++) {
        wrench *w = &wrenches[row];
        vector spin = apply(link->yield, w->torque);
        terms[row] = (ragdoll_term){w->torque, spin};
        w->force -= apply(link->coupling_t, spin);
        w->torque = apply(link->spring.resistance, spin) + cross(link->lever, w->force);
    }
}

VECTOR_INLINE void climb_to_top(const ragdoll_simulation *s, int index, int rows, wrench *wrenches,
                                ragdoll_stop *stop)
{
    for (; index >= 0; index = s->plan->bodies[index].parent) {
        climb(s, index, rows, wrenches, stop);
    }
    ragdoll_term *terms = &stop->terms[(size_t)rows * (size_t)stop->length];
    stop->path[stop->length++] = (uint8_t)s->plan->count;
    for (int row = 0; row < rows; row++) {
        terms[row] = (ragdoll_term){wrenches[row].force, apply(s->mobility, wrenches[row].force)};
    }
}

static wrench wrench_on(const ragdoll_simulation *s, const ragdoll_stop *stop, int index,
                        vector way)
{
    return stop->kind == RAGDOLL_LIMIT
               ? (wrench){way, NO_VECTOR}
               : (wrench){cross(stop->point - s->links[index].at.origin, way), way};
}

static void build_between_bodies(const ragdoll_simulation *s, ragdoll_stop *stop)
{
    int a = stop->body, b = stop->other;
    wrench on_a = wrench_on(s, stop, a, stop->normal), on_b = wrench_on(s, stop, b, -stop->normal);
    while (a != b) {
        if (a > b) {
            climb(s, a, 1, &on_a, stop);
            a = s->plan->bodies[a].parent;
        } else {
            climb(s, b, 1, &on_b, stop);
            b = s->plan->bodies[b].parent;
        }
    }
    climb_to_top(s, a, 1, &(wrench){on_a.torque + on_b.torque, on_a.force + on_b.force}, stop);
    vector products = NO_VECTOR;
    for (const ragdoll_term *term = stop->terms; term < stop->terms + stop->length; term++) {
        products += term->impulse * term->response;
    }
    stop->mass = 1 / (sinew_max(dot(products, (vector){1, 1, 1}), 0) + COMPLIANCE);
}

static void build_on_ground(const ragdoll_simulation *s, ragdoll_stop *stop)
{
    vector normal = stop->normal;
    vector across = unit_or(cross(normal, fabsf(normal[0]) < 0.6f ? AXIS_X : AXIS_Y), AXIS_Z);
    matrix ways = stop->directions = (matrix){normal, across, cross(normal, across)};
    wrench wrenches[] = {wrench_on(s, stop, stop->body, ways.x),
                         wrench_on(s, stop, stop->body, ways.y),
                         wrench_on(s, stop, stop->body, ways.z)};
    climb_to_top(s, stop->body, 3, wrenches, stop);
    matrix reply = diagonal(0), sliding = reply;
    for (const ragdoll_term *t = stop->terms; t < stop->terms + (size_t)3 * (size_t)stop->length;
         t += 3) {
        reply = sum(reply, (matrix){t[0].impulse * t[0].response, t[1].impulse * t[0].response,
                                    t[2].impulse * t[0].response});
        sliding = sum(sliding, (matrix){t[1].impulse * t[1].response, t[2].impulse * t[2].response,
                                        t[1].impulse * t[2].response});
    }
    stop->reply = column_sums(reply);
    stop->mass = 1 / (sinew_max(stop->reply[0], 0) + COMPLIANCE);
    /* One mass for both ways keeps friction against the slide. This one cannot overshoot. */
    vector slides = column_sums(sliding);
    stop->sliding_mass = 1 / (sinew_max(slides[0], slides[1]) + fabsf(slides[2]) + COMPLIANCE);
}

/* The body's velocity against what stops it, or for a limit its spin. */
VECTOR_INLINE vector motion_of(const ragdoll_simulation *s, const ragdoll_stop *stop, bool is_free)
{
    const ragdoll_link *a = &s->links[stop->body];
    const ragdoll_twist *own = is_free ? &a->free : &a->next;
    if (stop->kind == RAGDOLL_GROUND) {
        return sinew_ragdoll_velocity_at(a, own, stop->point) - stop->surface;
    }
    const ragdoll_link *b = &s->links[stop->other];
    const ragdoll_twist *other = is_free ? &b->free : &b->next;
    return stop->kind == RAGDOLL_LIMIT ? own->spin - other->spin
                                       : sinew_ragdoll_velocity_at(a, own, stop->point) -
                                             sinew_ragdoll_velocity_at(b, other, stop->point);
}

static float least_speed(const ragdoll_simulation *s, const ragdoll_stop *stop, float seconds)
{
    if (stop->gap >= 0) {
        return -stop->gap / seconds;
    }
    float most = (stop->kind == RAGDOLL_LIMIT ? PUSH_SPIN : PUSH_SPEED) * s->pace;
    return sinew_clamp((-stop->gap - SLOP) * PUSH_RATE * sinew_min(s->pace, 1), 0, most);
}

/* ---- Sweeps ---- */

VECTOR_INLINE void push(vector *changes, const ragdoll_stop *stop, int rows, vector impulse)
{
    const ragdoll_term *t = stop->terms;
    for (int i = 0; i < stop->length; i++, t += rows) {
        changes[stop->path[i]] +=
            rows == 1 ? t->response * impulse
                      : apply((matrix){t[0].response, t[1].response, t[2].response}, impulse);
    }
}

/* Both return the square of how much they changed the stop's velocity. */
static float relax_between_bodies(vector *changes, ragdoll_stop *stop)
{
    vector products = stop->excess;
    for (int i = 0; i < stop->length; i++) {
        products += stop->terms[i].impulse * changes[stop->path[i]];
    }
    float was = stop->impulse[0];
    float excess = dot(products, (vector){1, 1, 1, 1}) + COMPLIANCE * was;
    float more = sinew_max(-excess * stop->mass, -was);
    if (more == 0) {
        return 0;
    }
    stop->impulse[0] = was + more;
    push(changes, stop, 1, (vector){more, more, more, more});
    /* A radian moves things by less than a metre. */
    float changed = more / stop->mass * (stop->kind == RAGDOLL_LIMIT ? 0.3f : 1);
    return changed * changed;
}

static float relax_on_ground(vector *changes, ragdoll_stop *stop)
{
    matrix products = diagonal(0);
    const ragdoll_term *t = stop->terms;
    for (int i = 0; i < stop->length; i++, t += 3) {
        vector change = changes[stop->path[i]];
        products = sum(products, (matrix){t[0].impulse * change, t[1].impulse * change,
                                          t[2].impulse * change});
    }
    vector was = stop->impulse, excess = column_sums(products) + (stop->excess + was * COMPLIANCE);
    float more = sinew_max(-excess[0] * stop->mass, -was[0]), load = was[0] + more;
    if (load == 0 && was[0] == 0) {
        return 0;
    }
    vector drag = (was - (excess + stop->reply * more) * stop->sliding_mass) * (vector){0, 1, 1};
    stop->impulse = limited(drag, stop->friction * load) + AXIS_X * load;
    vector added = stop->impulse - was;
    push(changes, stop, 3, added);
    added /= (vector){stop->mass, stop->sliding_mass, stop->sliding_mass, 1};
    return dot(added, added);
}

typedef struct solver {
    ragdoll_simulation *s;
    float seconds, tolerance;
    /* The active stops. */
    ragdoll_stop *between[RAGDOLL_STOPS_A_BODY * RAGDOLL_MAX_BODIES];
    ragdoll_stop *grounds[RAGDOLL_STOPS_A_BODY * RAGDOLL_MAX_BODIES];
    int count, ground_count;
    size_t used; /* Terms. */
} solver;

static void activate(solver *v, ragdoll_stop *stop, vector impulse)
{
    ragdoll_simulation *s = v->s;
    v->count++;
    stop->is_active = true;
    stop->length = 0;
    stop->terms = s->terms + v->used;
    stop->path = s->paths + v->used;
    vector motion = motion_of(s, stop, true);
    if (stop->kind == RAGDOLL_GROUND) {
        v->grounds[v->ground_count++] = stop;
        build_on_ground(s, stop);
        matrix onto = transposed(stop->directions);
        stop->excess = apply(onto, motion) - AXIS_X * stop->least;
        stop->impulse = apply(onto, impulse);
        stop->impulse = stop->impulse[0] > 0 ? stop->impulse : NO_VECTOR;
        push(s->changes, stop, 3, stop->impulse);
        v->used += 3 * (size_t)stop->length;
    } else {
        v->between[v->count - v->ground_count - 1] = stop;
        build_between_bodies(s, stop);
        float load = sinew_max(dot(impulse, stop->normal), 0) / dot(stop->normal, stop->normal);
        stop->excess = AXIS_X * (dot(motion, stop->normal) - stop->least);
        stop->impulse = AXIS_X * load;
        push(s->changes, stop, 1, (vector){load, load, load, load});
        v->used += (size_t)stop->length;
    }
}

static int32_t key_of(const ragdoll_stop *stop)
{
    return 1 + stop->body * RAGDOLL_SLOTS + stop->slot;
}

static void start_from_last_step(solver *v)
{
    ragdoll_simulation *s = v->s;
    const int32_t *keys = sinew_ragdoll_force_keys(s->plan, s->state);
    const sinew_vec3 *forces = sinew_ragdoll_forces(s->plan, s->state);
    uint8_t kept[1 + RAGDOLL_MAX_BODIES * RAGDOLL_SLOTS];
    int32_t key_count = 1 + s->plan->count * RAGDOLL_SLOTS;
    memset(kept, 0, (size_t)key_count);
    for (int i = 0; i < s->plan->force_count && keys[i] > 0 && keys[i] < key_count; i++) {
        kept[keys[i]] = (uint8_t)(i + 1);
    }
    for (ragdoll_stop *stop = s->stops; stop < s->stops + s->stop_count; stop++) {
        stop->is_active = false;
        stop->least = least_speed(s, stop, v->seconds);
        int index = kept[key_of(stop)];
        if (index > 0 && stop->gap < 5 * SLOP) {
            activate(v, stop, sinew_vec4_of(forces[index - 1]) * v->seconds);
        }
    }
}

/* Returns whether there were any that the next twists would pass. */
static bool activate_passed(solver *v)
{
    ragdoll_simulation *s = v->s;
    int before = v->count;
    for (ragdoll_stop *stop = s->stops; stop < s->stops + s->stop_count; stop++) {
        if (!stop->is_active &&
            dot(motion_of(s, stop, false), stop->normal) < stop->least - v->tolerance) {
            activate(v, stop, NO_VECTOR);
        }
    }
    return v->count > before;
}

static void sweep(solver *v)
{
    vector *changes = v->s->changes;
    for (int sweeps = 0; sweeps < (v->s->relaxations > 0 ? MOST_SWEEPS : 2); sweeps++) {
        float most = 0;
        v->s->relaxations -= v->count;
        for (int i = 0; i < v->count - v->ground_count; i++) {
            most = sinew_max(most, relax_between_bodies(changes, v->between[i]));
        }
        /* The level has the last word. */
        for (int i = 0; i < v->ground_count; i++) {
            most = sinew_max(most, relax_on_ground(changes, v->grounds[i]));
        }
        if (most < v->tolerance * v->tolerance) {
            break;
        }
    }
}

void sinew_ragdoll_solve(ragdoll_simulation *s, float seconds)
{
    solver v;
    v.s = s;
    v.seconds = seconds;
    v.tolerance = sinew_min(TOLERANCE * s->pace + TOLERANCE_SHARE * length_of(s->links->velocity),
                            MOST_TOLERANCE);
    v.count = v.ground_count = 0;
    v.used = 0;
    start_from_last_step(&v);
    if (v.count > 0) {
        sinew_ragdoll_propagate(s);
    }
    bool has_work = activate_passed(&v) || v.count > 0;
    for (int round = 1; has_work; round++) {
        sweep(&v);
        sinew_ragdoll_propagate(s);
        has_work = round < (s->relaxations > 0 ? MOST_ROUNDS : 2) && activate_passed(&v);
    }
}

void sinew_ragdoll_keep_forces(ragdoll_simulation *s, float seconds)
{
    int32_t *keys = sinew_ragdoll_force_keys(s->plan, s->state);
    sinew_vec3 *forces = sinew_ragdoll_forces(s->plan, s->state);
    int count = 0;
    for (const ragdoll_stop *stop = s->stops; stop < s->stops + s->stop_count; stop++) {
        if (!stop->is_active || !(stop->impulse[0] > 0)) {
            continue;
        }
        bool is_ground = stop->kind == RAGDOLL_GROUND;
        s->is_carried |= is_ground && dot(stop->surface, stop->surface) > 0;
        if (count < s->plan->force_count) {
            vector impulse = is_ground ? apply(stop->directions, stop->impulse)
                                       : stop->normal * stop->impulse[0];
            keys[count] = key_of(stop);
            forces[count++] = sinew_vec4_vector(
                limited(impulse * (1 / seconds), MOST_KEPT_FORCE * s->pace * s->pace));
        }
    }
    for (; count < s->plan->force_count && keys[count] != 0; count++) {
        keys[count] = 0;
        forces[count] = (sinew_vec3){0, 0, 0};
    }
}
