/* One iteration of a chain that has hinges or cones.
 *
 * Limits give the types' own passes places to get stuck. So a pass is kept only while it gains
 * well, and otherwise competes with a step of damped least squares. Where neither gains, the chain
 * is in a local minimum: it stays there while other poses are tried out of sight, and then makes a
 * detour, at its joints' top speed, to the first that comes clearly nearer. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_LIMITED_IK_H
#define SINEW_CORE_MODIFIERS_SHARED_LIMITED_IK_H

#include "modifiers/shared/ik_solver.h"

/* State. All zeros mean no search. */
typedef struct sinew_ik_search {
    int32_t attempts;
    int32_t steps; /* Of this attempt. */
    int32_t detouring;
    int32_t caution;       /* The chain's own damping is doubled so many times. */
    sinew_vec3 headings[]; /* The pose that is being tried. */
} sinew_ik_search;

void sinew_limited_ik_iterate(sinew_ik_solver *s, sinew_ik_search *search, sinew_sketch_pass *pass);

#endif
