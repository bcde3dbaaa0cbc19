/* Retargeting needs each humanoid in a plain standing pose, which a rig's rest often is not. These
 * judge a rest, and work such a reference pose out. None of them allocates. */
#ifndef SINEW_STANCE_H
#define SINEW_STANCE_H

#include "rig.h"

SINEW_BEGIN_DECLARATIONS

typedef enum sinew_rest_fault {
    SINEW_REST_STOOPS = 1, /* It stands, but bent or with uneven arms. */
    SINEW_REST_SHRUGS = 2, /* Its collarbones do not point to the sides. */
    SINEW_REST_LIES = 4,   /* It is turned as a whole, as in a file whose up is +Z. */
    SINEW_REST_POSED = 8,  /* It is in the middle of a motion, or no pose of a body at all. */
    SINEW_REST_ASKEW = 16, /* It faces along no axis. */
} sinew_rest_fault;

/* The sinew_rest_fault bits of a rig's rest. 0 for a T-pose, an A-pose, or no humanoid. */
SINEW_API unsigned sinew_rest_faults(const sinew_rig *rig);

/* A pose in the caller's memory, with one entry a bone in each array. The calls below keep skeleton
 * as sinew_rig_to_skeleton() would make it from locals, and expect it so. */
typedef struct sinew_stance {
    const sinew_rig *rig;
    sinew_transform *locals;
    sinew_affine *skeleton;
} sinew_stance;

/* Turns a bone about its origin by a skeleton-space rotation. */
SINEW_API void sinew_stance_turn(const sinew_stance *stance, sinew_bone bone, sinew_quat turn);

/* Takes another rig's rest, if that rig is the same humanoid in another pose: its bones have the
 * same names, parents and offsets. Otherwise returns false, and changes nothing. */
SINEW_API bool sinew_stance_borrow(const sinew_stance *stance, const sinew_rig *other);

/* Mends those faults, turning only bones that have a role. What lies or is posed ends on the floor,
 * and it or what is askew faces as sinew_rig_facing() means it. Returns false, and changes nothing,
 * if the rig lacks the legs or the head that it takes to tell which way is up and which is left. */
SINEW_API bool sinew_stance_stand_up(const sinew_stance *stance, unsigned faults,
                                     sinew_quat facing);

SINEW_END_DECLARATIONS

#endif
