/* A chain while FABRIK, CCD or Jacobian IK works on it. Each joint's turn is given by a heading:
 * the way, in its parent's space, that its pointer goes. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_IK_SOLVER_H
#define SINEW_CORE_MODIFIERS_SHARED_IK_SOLVER_H

#include "modifiers/shared/iterative_ik.h"

typedef struct sinew_ik_incoming {
    sinew_quat rotation;
    sinew_vec3 heading;
} sinew_ik_incoming;

typedef struct sinew_ik_solver {
    sinew_affine base; /* The root's parent. */
    sinew_joint joints[SINEW_MAX_ITERATED];
    sinew_ik_incoming incoming[SINEW_MAX_ITERATED];
    sinew_joint_limit limits[SINEW_MAX_ITERATED]; /* Each in its joint's parent's space. */
    bool spins; /* A hinge runs along its bone, so that no point of the sketch shows its turn. */
    sinew_vec3 *headings;
    sinew_vec3 target;
    sinew_spread max_spread; /* The sketch's max_turn. */
    sinew_sketch sketch;
} sinew_ik_solver;

/* A joint's local rotation at a heading. */
static inline sinew_quat sinew_ik_rotation(const sinew_ik_solver *s, size_t i, sinew_vec3 heading)
{
    sinew_quat swing = sinew_quick_arc(s->incoming[i].heading, heading);
    return sinew_quat_mul(sinew_limit_hinged(&s->limits[i], swing), s->incoming[i].rotation);
}

/* Turns the joints to their headings and sketches them afresh. With most, each first steers toward
 * the sketch's next point by no more than that. */
void sinew_ik_lay_out(sinew_ik_solver *s, const sinew_spread *most);

/* Runs the type's pass, and lays out the joints as they follow it. */
void sinew_ik_run_pass(sinew_ik_solver *s, sinew_sketch_pass *pass);

static inline float sinew_ik_distance(const sinew_ik_solver *s)
{
    sinew_vec3 gap = sinew_vec3_sub(s->target, s->sketch.points[s->sketch.count]);
    return sinew_vec3_length(sinew_within_range(gap));
}

#endif
