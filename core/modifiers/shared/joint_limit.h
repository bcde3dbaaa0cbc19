/* Where a joint of an IK chain may point: anywhere, round a hinge, within a cone, or both. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_JOINT_LIMIT_H
#define SINEW_CORE_MODIFIERS_SHARED_JOINT_LIMIT_H

#include "modifiers/shared/goal.h"

/* An angle from an axis, up to a half turn. */
typedef struct sinew_spread {
    float cosine, sine;
} sinew_spread;

typedef struct sinew_joint_limit {
    sinew_vec3 hinge; /* Unit; zero for none. */
    sinew_vec3 cone;  /* Its unit axis, across the hinge; zero for none. */
    sinew_spread spread;
} sinew_joint_limit;

static inline sinew_spread sinew_spread_of(float angle)
{
    angle = sinew_min(angle, SINEW_PI);
    return (sinew_spread){sinew_cos(angle), sinew_sin(angle)};
}

/* A vector's direction, as seen along the hinge if there is one. Zero if it has none. */
static inline sinew_vec3 sinew_limit_heading(const sinew_joint_limit *limit, sinew_vec3 v)
{
    if (sinew_vec3_is_zero(limit->hinge)) {
        return sinew_vec3_unit(v);
    }
    sinew_vec3 flat = sinew_vec3_flatten(v, limit->hinge);
    bool is_rounding = sinew_vec3_dot(flat, flat) < 1e-10f * sinew_vec3_dot(v, v);
    return is_rounding ? (sinew_vec3){0, 0, 0} : sinew_vec3_unit(flat);
}

/* The heading nearest to a given one that is within spread of centre. A zero centre allows any. */
static inline sinew_vec3 sinew_limit_within(const sinew_joint_limit *limit, sinew_vec3 heading,
                                            sinew_vec3 centre, sinew_spread spread)
{
    /* Chords tell small angles apart, where cosines cannot. */
    sinew_vec3 chord = sinew_vec3_sub(heading, centre);
    float most = spread.sine * spread.sine + (1 - spread.cosine) * (1 - spread.cosine);
    if (sinew_vec3_is_zero(centre) || sinew_vec3_dot(chord, chord) <= most) {
        return heading;
    }
    sinew_vec3 normal = sinew_vec3_cross(centre, heading);
    if (sinew_vec3_dot(normal, normal) < 1e-12f) {
        normal = sinew_vec3_is_zero(limit->hinge) ? sinew_vec3_perpendicular(centre) : limit->hinge;
    }
    sinew_vec3 side = sinew_vec3_unit(sinew_vec3_cross(normal, centre));
    return sinew_vec3_add_scaled(sinew_vec3_scale(centre, spread.cosine), side, spread.sine);
}

/* Puts a turn between two headings exactly on the hinge, which a half turn may have left. */
static inline sinew_quat sinew_limit_hinged(const sinew_joint_limit *limit, sinew_quat turn)
{
    if (sinew_vec3_is_zero(limit->hinge)) {
        return turn;
    }
    sinew_vec3 axis = {turn.x, turn.y, turn.z};
    float sine = sinew_vec3_length(axis);
    axis = sinew_vec3_scale(limit->hinge, sinew_vec3_dot(axis, limit->hinge) < 0 ? -sine : sine);
    return (sinew_quat){axis.x, axis.y, axis.z, turn.w};
}

/* The turn that takes one vector as near to the direction of another as the limit allows. */
static inline sinew_quat sinew_limit_turn(const sinew_joint_limit *limit, sinew_vec3 from,
                                          sinew_vec3 to)
{
    if (sinew_vec3_is_zero(limit->hinge) && sinew_vec3_is_zero(limit->cone)) {
        return sinew_quick_arc(from, to);
    }
    sinew_vec3 goal = sinew_limit_heading(limit, to);
    if (sinew_vec3_is_zero(goal)) {
        return sinew_quat_identity();
    }
    goal = sinew_limit_within(limit, goal, limit->cone, limit->spread);
    return sinew_limit_hinged(limit, sinew_quick_arc(sinew_limit_heading(limit, from), goal));
}

#endif
