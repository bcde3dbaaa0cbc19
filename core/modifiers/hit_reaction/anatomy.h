/* Turns bones as a humanoid's body can: within its joints' ranges, and over its planted feet. A rig
 * that is no humanoid takes each turn as it is. */
#ifndef SINEW_CORE_MODIFIERS_HIT_REACTION_ANATOMY_H
#define SINEW_CORE_MODIFIERS_HIT_REACTION_ANATOMY_H

#include "modifiers/shared/leg.h"
#include "rig/joints.h"

typedef struct sinew_anatomy {
    const sinew_rig *rig;
    sinew_bone hips; /* SINEW_NO_BONE unless they carry two legs. */
    sinew_leg legs[2];
    int hip_joints[2], ankle_joints[2]; /* Among the rig's; -1 for none. */
    uint32_t *parts; /* For each bone, a bit for each joint and leg that its turning changes. */
} sinew_anatomy;

/* Adds its share to the build's cost. */
sinew_status sinew_anatomy_plan(sinew_build *build, sinew_anatomy *anatomy);

/* One tick's flinch. A joint or a leg is measured just before the first turn that changes it. */
typedef struct sinew_flinching {
    const sinew_anatomy *anatomy;
    sinew_pose *pose;
    uint32_t measured;
    sinew_quat joints[SINEW_MAX_JOINTS], hips;
    struct sinew_flinching_leg {
        sinew_posed_leg was;
        sinew_quat foot, hip_joint, ankle_joint;
        float planted;
        sinew_vec3 push; /* How far its turns would have moved its bones' ends. */
    } legs[2];
    sinew_vec3 sway; /* Likewise the pelvis, for the bones above it. */
} sinew_flinching;

void sinew_flinching_begin(sinew_flinching *f, const sinew_anatomy *anatomy, sinew_pose *pose);

/* By a rotation vector in the bone's own axes. */
void sinew_flinching_turn(sinew_flinching *f, sinew_bone bone, sinew_vec3 turn);

/* Passes on what the body cannot take, so that no bone turns by over most. */
void sinew_flinching_end(sinew_flinching *f, float most);

#endif
