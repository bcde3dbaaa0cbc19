/* What acts within a joint: its muscle, its give when limp, its hinge and its limits. */

#include "modifiers/ragdoll/simulation.h"

#define MUSCLE_DAMPING 0.95f /* Of critical. */
/* A muscle is twice as stiff this many radians from its goal, so that a burst does not fold it. */
#define STIFFENING_ANGLE 0.25f

/* A limp joint, for each unit of its load and at a person's pace. */
#define LIMP_STIFFNESS 8.0f
#define LIMP_DAMPING 2.5f
#define FADING_STIFFNESS 35.0f /* Until its slack is full: the legs fold under a dying body. */
#define DRY_FRICTION 2.5f      /* Radians a second a second. */
#define STICKING_SPIN 0.02f

/* A hinge is a ball joint that resists this much more about its other two axes. */
#define HINGE_RESISTANCE 400.0f
#define HINGE_RATE 25.0f /* 1/s at which it comes back into its plane, */
#define HINGE_SPIN 7.0f  /* and the most radians a second. */

float sinew_ragdoll_frequency(const ragdoll_settings *settings)
{
    return 2 * settings->recovery_speed;
}

/* ---- Swing and twist ---- */

/* A rotation as a twist about x and then a swing. Each is the tangent of a quarter of its angle,
 * which is nearly in proportion to the angle. */
typedef struct split_turn {
    rotor swing;
    vector bend; /* Along the swing's axis. */
    float twist;
} split_turn;

VECTOR_INLINE split_turn split(rotor joint)
{
    rotor twist = unit_or(shortest(joint) * (rotor){1, 0, 0, 1}, NO_TURN);
    rotor swing = compose(shortest(joint), inverse(twist)) * (rotor){0, 1, 1, 1};
    return (split_turn){swing, axis_of(swing) / (1 + swing[3]), twist[0] / (1 + twist[3])};
}

/* ---- Springs ---- */

/* Animators roll a limb's bones, so with tone a hinge is the one on which its input is bent. */
static vector hinge_of(const ragdoll_link *link)
{
    if (!(link->tone > 0)) {
        return AXIS_Z;
    }
    vector bend = split(link->input).bend;
    vector bent = unit_or(bend * bend[2] + AXIS_Z * 5e-4f, AXIS_Z);
    return unit_or(bent * link->tone + AXIS_Z * (1 - link->tone), AXIS_Z);
}

static void add_hinge(ragdoll_link *link, float load, rotor error, float seconds)
{
    vector axis = link->hinge = hinge_of(link);
    rotor along = unit_or(axis * dot(error, axis) + NO_TURN * error[3], NO_TURN);
    vector aside = turn_of(compose(inverse(along), error));
    float rate = sinew_min(HINGE_RATE, 0.5f / seconds);
    vector spin =
        rotate(link->at.socket, limited(aside * rate, HINGE_SPIN) + link->lag * link->tone);
    axis = rotate(link->at.socket, axis);
    float resistance = HINGE_RESISTANCE * load;
    matrix across = difference(diagonal(resistance), outer(axis * resistance, axis));
    link->spring.resistance = sum(link->spring.resistance, across);
    link->spring.pull += apply(across, spin);
}

void sinew_ragdoll_tense(ragdoll_simulation *s, float seconds)
{
    float frequency = sinew_ragdoll_frequency(s->settings), pace = s->pace;
    for (int i = 0; i < s->plan->count; i++) {
        const ragdoll_body *body = &s->plan->bodies[i];
        ragdoll_link *link = &s->links[i];
        float stiffness = frequency * frequency * link->tone;
        float damping = 2 * MUSCLE_DAMPING * frequency * sinew_sqrt(link->tone);
        vector pull = link->lag * damping;
        rotor goal = link->input;
        if (i > 0 && link->tone < 1) {
            float limp = 1 - link->tone, fading = sinew_max(limp - s->state->postures[i].slack, 0);
            float give =
                (LIMP_STIFFNESS * body->tension * limp + FADING_STIFFNESS * fading) * pace * pace;
            float spin = length_of(link->spin - s->links[body->parent].spin);
            stiffness += give;
            damping += limp * pace * (LIMP_DAMPING + DRY_FRICTION / (spin / pace + STICKING_SPIN));
            goal = link->tone > 0 ? mix(goal, body->relaxed, give / stiffness) : body->relaxed;
        }
        rotor error = compose(goal, inverse(link->joint));
        vector turn = turn_of(error);
        float strain = sinew_min(dot(turn, turn) * (1 / (STIFFENING_ANGLE * STIFFENING_ANGLE)), 3);
        stiffness *= 1 + strain * link->follow * link->follow;
        float load = body->load * seconds;
        pull = (pull + turn * stiffness) * load;
        link->spring = (ragdoll_spring){diagonal((damping + stiffness * seconds) * load),
                                        rotate(link->at.socket, pull)};
        if (body->is_hinge) {
            add_hinge(link, body->load, error, seconds);
        }
    }
}

/* ---- Limits. None is tighter than the input, as far as the body follows that. ---- */

static void add_limit(ragdoll_simulation *s, int index, int slot, vector outward, float gap)
{
    ragdoll_stop *stop = sinew_ragdoll_add_stop(s, RAGDOLL_LIMIT, index, slot);
    stop->normal = -rotate(s->links[index].at.socket, outward);
    stop->other = s->plan->bodies[index].parent;
    stop->gap = gap;
}

/* Radians for a small change of a quarter tangent. */
static float radians_at(float tangent)
{
    return 4 / (1 + tangent * tangent);
}

static void add_range(ragdoll_simulation *s, int index, int slot, vector axis, float now,
                      float input, float low, float high)
{
    float follow = s->links[index].follow;
    low += follow * sinew_min(input - low, 0);
    high += follow * sinew_max(input - high, 0);
    bool is_high = now - low > high - now;
    float edge = is_high ? high : low;
    add_limit(s, index, slot, is_high ? axis : -axis,
              (is_high ? high - now : now - low) * radians_at((now + edge) / 2));
}

/* The quarter of an ellipse that a swing is in, as the reciprocals of its radii. */
static vector ellipse_of(const ragdoll_range *range, vector bend)
{
    return (vector){0, 1 / (bend[1] > 0 ? range->minus_z : range->plus_z),
                    1 / (bend[2] > 0 ? range->ahead : range->behind)};
}

static void add_cone(ragdoll_simulation *s, int index, const split_turn *now,
                     const split_turn *input)
{
    const ragdoll_range *range = &s->plan->bodies[index].range;
    vector ellipse = ellipse_of(range, now->bend), scaled = now->bend * ellipse;
    float out = length_of(scaled), most = 1;
    if (!(out > 0.05f)) {
        return;
    }
    if (s->links[index].follow > 0) {
        float input_out = length_of(input->bend * ellipse_of(range, input->bend));
        most += s->links[index].follow * sinew_max(input_out - 1, 0);
    }
    vector slope = scaled * ellipse;
    float run = 1 / length_of(slope);
    float radians = 4 / (1 + dot(now->bend, now->bend) * most / out);
    add_limit(s, index, RAGDOLL_SWING_SLOT, rotate(now->swing, slope * run),
              (most - out) * out * run * radians);
}

void sinew_ragdoll_add_limits(ragdoll_simulation *s)
{
    for (int i = 1; i < s->plan->count; i++) {
        const ragdoll_link *link = &s->links[i];
        const ragdoll_range *range = &s->plan->bodies[i].range;
        split_turn now = split(link->joint), input = link->follow > 0 ? split(link->input) : now;
        if (s->plan->bodies[i].is_hinge) {
            add_range(s, i, RAGDOLL_SWING_SLOT, link->hinge, dot(now.bend, link->hinge),
                      dot(input.bend, link->hinge), -range->behind, range->ahead);
            continue;
        }
        add_cone(s, i, &now, &input);
        /* A twist grows with the spin about the axis that is halfway through the swing. */
        vector halfway = AXIS_X + cross(now.swing, AXIS_X) / sinew_max(now.swing[3], 0.2f);
        add_range(s, i, RAGDOLL_TWIST_SLOT, halfway, now.twist, input.twist, -range->twist,
                  range->twist);
    }
}
