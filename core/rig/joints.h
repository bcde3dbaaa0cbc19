/* How far a humanoid's joints can turn, in one rig's own axes. */
#ifndef SINEW_CORE_RIG_JOINTS_H
#define SINEW_CORE_RIG_JOINTS_H

#include <sinew/rig.h>

/* How far a bone may swing towards each side from its neutral line, and twist either way. */
typedef struct sinew_joint_range {
    float forward, back, out, in, twist;
} sinew_joint_range;

/* A bone's rotation in the space of its base, which is a humanoid bone nearer the hips. */
typedef struct sinew_joint {
    sinew_bone bone, base;
    sinew_bone top; /* The lowest bone that both descend from, usually base; or SINEW_NO_BONE. */
    bool is_total;  /* It spans other joints, to hold their sum. */
    sinew_quat neutral;            /* Standing straight, with the arms out to the sides. */
    sinew_vec3 line, forward, out; /* Unit vectors in base's space. */
    sinew_joint_range body;        /* What a supple person can do, in radians. */
    /* What animation does. Motion capture and animators put into one joint what a body shares among
     * several, and roll a limb's bones so that its hinge bends sideways. */
    sinew_joint_range clips;
} sinew_joint;

enum { SINEW_MAX_JOINTS = 22 };

/* Fills in the joints that a rig has, from the hips outwards, and returns their number. Fingers,
 * toes, eyes and the jaw have none. */
size_t sinew_joints_fit(const sinew_rig *rig, sinew_joint joints[SINEW_MAX_JOINTS]);

/* The bone's rotation in base's space. */
sinew_quat sinew_joint_rotation(const sinew_rig *rig, const sinew_transform *locals,
                                const sinew_joint *joint);

/* Brings a rotation in base's space into a range, straight towards neutral. False, and untouched,
 * if it was there already. */
bool sinew_joint_limit(const sinew_joint *joint, const sinew_joint_range *range,
                       sinew_quat *rotation);

/* How much of a range a rotation uses: 0 at neutral, 1 at the edge, and more beyond it. */
float sinew_joint_strain(const sinew_joint *joint, const sinew_joint_range *range,
                         sinew_quat rotation);

/* A quick test, which may be false for a rotation that is just within the range. */
bool sinew_joint_is_well_within(const sinew_joint *joint, const sinew_joint_range *range,
                                sinew_quat rotation);

/* The part of a turn, a rotation vector in base's space, that a joint can take from a rotation. It
 * slides along the range's edge, so an elbow that is pushed sideways keeps its bend. A rotation
 * that is out of range counts as the nearest one within. False if the joint takes it all. */
bool sinew_joint_take(const sinew_joint *joint, const sinew_joint_range *range, sinew_quat from,
                      sinew_vec3 turn, sinew_quat *taken);

#endif
