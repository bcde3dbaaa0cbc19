/* A humanoid's joints in one pose, for judging and mending its stance. */
#ifndef SINEW_CORE_RIG_BODY_H
#define SINEW_CORE_RIG_BODY_H

#include "math/algebra.h"

#include <sinew/rig.h>

/* Numbers of roles. A limb's joints count from its first. */
enum { ROLE_ROOT, ROLE_HIPS, ROLE_SPINE, ROLE_CHEST, ROLE_UPPER_CHEST, ROLE_NECK, ROLE_HEAD };
enum { ROLE_LEFT_ARM = 10, ROLE_RIGHT_ARM = 29, ROLE_LEFT_LEG = 48, ROLE_RIGHT_LEG = 52 };
enum {
    ARM_COLLAR,
    ARM_UPPER,
    ARM_LOWER,
    ARM_HAND,
    ARM_INDEX = 7,
    ARM_MIDDLE = 10,
    ARM_LITTLE = 16
};
enum { LEG_UPPER, LEG_LOWER, LEG_FOOT, LEG_TOES };

typedef struct sinew_body {
    const sinew_rig *rig;
    const sinew_affine *skeleton;
} sinew_body;

static inline bool sinew_body_has(sinew_body body, int role)
{
    return sinew_rig_role_bone(body.rig, role) != SINEW_NO_BONE;
}

/* Of a role that it has. */
static inline sinew_vec3 sinew_body_joint(sinew_body body, int role)
{
    return body.skeleton[sinew_rig_role_bone(body.rig, role)].origin;
}

/* Zero if it lacks either. */
static inline sinew_vec3 sinew_body_span(sinew_body body, int from, int to)
{
    return sinew_body_has(body, from) && sinew_body_has(body, to)
               ? sinew_vec3_sub(sinew_body_joint(body, to), sinew_body_joint(body, from))
               : (sinew_vec3){0, 0, 0};
}

static inline bool sinew_body_has_legs(sinew_body body)
{
    bool has = true;
    for (int joint = LEG_UPPER; joint <= LEG_FOOT; joint++) {
        has = has && sinew_body_has(body, ROLE_LEFT_LEG + joint) &&
              sinew_body_has(body, ROLE_RIGHT_LEG + joint);
    }
    return has;
}

static inline float sinew_body_leg_length(sinew_body body)
{
    const int knee = ROLE_LEFT_LEG + LEG_LOWER;
    return sinew_vec3_length(sinew_body_span(body, knee - 1, knee)) +
           sinew_vec3_length(sinew_body_span(body, knee, knee + 1));
}

/* The point between the legs, at one of their joints. */
static inline sinew_vec3 sinew_body_between_legs(sinew_body body, int joint)
{
    return sinew_vec3_lerp(sinew_body_joint(body, ROLE_LEFT_LEG + joint),
                           sinew_body_joint(body, ROLE_RIGHT_LEG + joint), 0.5f);
}

#endif
