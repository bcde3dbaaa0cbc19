/* What a ragdoll works out from its rig, and the state that it keeps.
 *
 * The solver has units of its own, in which every ragdoll is as large and as heavy as a person. */
#ifndef SINEW_CORE_MODIFIERS_RAGDOLL_PLAN_H
#define SINEW_CORE_MODIFIERS_RAGDOLL_PLAN_H

#include <sinew/modifier.h>

#include "modifiers/ragdoll/settings.h"
#include "modifiers/ragdoll/vectors.h"

#define RAGDOLL_HEIGHT 1.8f
#define RAGDOLL_MASS 70.0f

/* ---- A body as it is described: in skeleton space, at rest ---- */

/* Radians towards each side of a joint's axes, in which x is along the limb and y is ahead. */
typedef struct ragdoll_range {
    float ahead, behind, plus_z, minus_z, twist;
} ragdoll_range;

typedef struct ragdoll_part {
    sinew_bone bone;
    vector from, to;
    float radius, mass;
    vector line, ahead; /* Of its joint. A hinge turns the first towards the second. */
    rotor to_neutral;   /* From its rest to the pose that its range is measured from. */
    ragdoll_range range;
    vector relaxed; /* A rotation vector in the joint's axes: where it tends when limp. */
    float tension;  /* How much, against the usual. */
    bool is_hinge, is_foot;
    bool is_slippery; /* It has less friction, as it must not prop the rest up. */
    bool is_trunk;    /* Two such do not meet, and they share their blows. */
} ragdoll_part;

typedef struct ragdoll_parts {
    ragdoll_part items[RAGDOLL_MAX_BODIES];
    size_t count;
    float height;
} ragdoll_parts;

sinew_status sinew_ragdoll_fit_humanoid(const sinew_rig *rig, ragdoll_parts *parts,
                                        sinew_error *error);

/* ---- The plan ---- */

/* A body's axes are those of its joint, carried along by its bone, and its origin is the bone's.
 * Its joint's rotation is inverse(socket) * the bone's local rotation * axes. */
typedef struct ragdoll_body {
    rotor socket; /* The joint's axes, in those of the bone's parent. */
    rotor axes;   /* The body's, in the bone's. */
    rotor relaxed;
    vector from, to;
    float radius, mass;
    float inertia; /* About its centre, the same for every axis. */
    float load;    /* The inertia about its joint of all that it carries. */
    float heft;    /* The impulse that turns that at one radian a second. */
    float tension;
    float rest_scale;    /* In skeleton space; negative in a mirror. */
    float rest_height;   /* Of its bone, in skeleton space. */
    ragdoll_range range; /* The tangent of a quarter of each angle. */
    sinew_bone bone;
    int parent;     /* An earlier body; -1 for the first. */
    uint32_t limbs; /* A bit for each of the settings' limbs that it is in. */
    bool is_hinge, is_foot, is_slippery, is_trunk;
    const sinew_bone *riders; /* The bones that it moves, and that have no body. */
    size_t rider_count;
} ragdoll_body;

/* Two bodies that meet. */
typedef struct ragdoll_pair {
    uint8_t first, second;
    float overlap; /* What they have at rest, and so may keep. */
} ragdoll_pair;

typedef struct ragdoll_plan {
    vector front, up; /* The rig's, in the first body's axes. */
    float size;       /* Skeleton-space metres in one of the solver's. */
    int count;
    ragdoll_body *bodies;
    ragdoll_pair *pairs;
    int pair_count;
    int8_t *body_of;    /* For each bone, the body that moves it, or else the first. */
    size_t rider_count; /* Of all the bodies, whose lists lie in a row. */
    int usual_body;     /* Takes a hit that names no bone. */
    int depth;          /* The most bodies from the first to any other, both included. */
    int quanta;         /* A tick is so many of the solver's shortest steps, */
    int strides;        /* in so many strides. */
    int force_count;
    size_t motions_at, force_keys_at, forces_at; /* Bytes into the state. */
} ragdoll_plan;

sinew_status sinew_ragdoll_plan(sinew_build *build, ragdoll_plan *plan);

/* ---- The state ---- */

typedef enum ragdoll_phase {
    RAGDOLL_ANIMATED, /* It is its input. */
    RAGDOLL_DRIVEN,
    RAGDOLL_FALLING,
    RAGDOLL_RESTING,
    RAGDOLL_LOST,
} ragdoll_phase;

/* What a still keeps of a body. The first body's rotations are in the world. */
typedef struct ragdoll_posture {
    sinew_quat rotation; /* Its bone's local one. */
    float tone;          /* Its strength, which rises only so fast. */
    float slack;         /* How far its riders have gone from their input to their rest. */
} ragdoll_posture;

typedef struct ragdoll_motion {
    sinew_quat input;      /* The last tick's, as posture's rotation. */
    sinew_vec3 input_spin; /* In the joint's axes. */
    /* Of its centre, in the world's axes, beyond what it takes over from its input. */
    sinew_vec3 spin, velocity;
} ragdoll_motion;

/* After it come a posture and a motion for each body, and the forces that the last step found. */
typedef struct ragdoll_state {
    int32_t phase, is_asleep;
    sinew_point position; /* Of the first body. */
    sinew_point stood;    /* The root, when the body last had any strength. */
    sinew_point ground;
    float face_up, heading;

    sinew_point input_position;
    sinew_vec3 input_velocity; /* In the world's metres. */
    int32_t has_input;
    sinew_vec3 drift;      /* Of the first body, over the last stay seconds. */
    float calm, stay;      /* Seconds for which it has been slow, and in one place. */
    uint32_t surroundings; /* A hash of what it fell asleep in. */
    ragdoll_posture postures[];
} ragdoll_state;

static inline ragdoll_motion *sinew_ragdoll_motions(const ragdoll_plan *plan, ragdoll_state *state)
{
    return (ragdoll_motion *)((char *)state + plan->motions_at);
}

/* Each says which stop its force is of. The list ends at a zero. */
static inline int32_t *sinew_ragdoll_force_keys(const ragdoll_plan *plan, ragdoll_state *state)
{
    return (int32_t *)((char *)state + plan->force_keys_at);
}

static inline sinew_vec3 *sinew_ragdoll_forces(const ragdoll_plan *plan, ragdoll_state *state)
{
    return (sinew_vec3 *)((char *)state + plan->forces_at);
}

#endif
