/* What the files of foot_ik share. Heights are along the character's up, from its root. */
#ifndef SINEW_CORE_MODIFIERS_FOOT_IK_FOOT_IK_H
#define SINEW_CORE_MODIFIERS_FOOT_IK_FOOT_IK_H

#include "modifiers/shared/leg.h"

enum { MAX_FEET = 16 };

#define UP ((sinew_vec3){0, 1, 0})

#define STEEPEST_GROUND 0.5f /* The upward part of its normal. Anything steeper is a riser. */

/* Microseconds, for each of a leg's rays, of which it casts four at most. A proxy's sphere takes
 * the usual effort. */
#define RAY_EFFORT 2.0f

typedef struct foot_settings {
    sinew_bone bone;
    sinew_point ground_point;
    sinew_vec3 ground_normal;
    bool has_point, has_normal;
} foot_settings;

typedef struct foot_ik_settings {
    sinew_bone pelvis;
    SINEW_LIST_OF(foot_settings) feet;
    float foot_height, ray_offset, interp_speed, max_tilt;
    float foot_radius;
    int32_t layer_mask;
} foot_ik_settings;

typedef struct foot_plan {
    sinew_bone bone;
    bool is_proxy;
    sinew_leg leg; /* If not. */
} foot_plan;

typedef struct foot_ik_plan {
    sinew_bone pelvis;
    size_t count, leg_count;
    size_t gait; /* Where the gait_state is in the state, if there are legs. */
    foot_plan feet[];
} foot_ik_plan;

typedef struct foot_ik_tuning {
    /* Of the way that each eases in a tick. The first is also a proxy's. */
    float pelvis_share, foot_share, tilt_share, hopping_share, crouch_share;
    float least_upward; /* Of the normal that a real foot tilts to. */
} foot_ik_tuning;

typedef struct foot_state {
    float lift;
    sinew_vec3 normal; /* Shorter than a unit while it eases. */
} foot_state;

typedef struct foot_ik_state {
    float pelvis_drop;
    foot_state feet[];
} foot_ik_state;

/* What a real leg keeps besides. All zero stands for a leg that is at rest on flat ground. */
typedef struct stride_state {
    float aim;        /* The lift that it was easing to. */
    float is_on_edge; /* 0 or 1. */
    sinew_vec3 ankle; /* As it came in. */
    sinew_vec3 slide; /* Along the ground, to clear a riser. */
} stride_state;

typedef struct gait_state {
    float rise;        /* The pelvis's, for the legs alone. */
    float climb;       /* The root's upward speed, as far as it has lasted. */
    float hopping;     /* The mean speed of its hops besides. */
    float crouch;      /* How far the lowest foot has lately been below the feet's mean. */
    float under_way;   /* Eases to 1 while the root travels. */
    float uneven_for;  /* Seconds for which the ground still counts as uneven. */
    float is_airborne; /* 0 or 1. */
    stride_state strides[];
} gait_state;

/* ---- ground.c ---- */

typedef struct foot_ground {
    bool is_found;
    sinew_vec3 point, normal;
    float climb;      /* The upward speed of a piece that moves. */
    bool is_uneven;   /* It slopes, or has a step in it. */
    bool is_on_edge;  /* The sole spans that step. */
    sinew_vec3 slide; /* How far the foot must move to stand there. */
} foot_ground;

/* That which the game has given for a foot. */
foot_ground sinew_given_ground(const sinew_step *step, size_t foot);

/* That which the game has given, else the level's. */
foot_ground sinew_proxy_ground(const sinew_step *step, size_t foot, sinew_vec3 proxy);

/* That which the game has given, with its height at the ankle. */
foot_ground sinew_given_sole_ground(const sinew_step *step, size_t foot,
                                    const sinew_posed_leg *leg);

/* The level's, at the ankle, for a sole that is about to move by ahead. */
foot_ground sinew_sole_ground(const sinew_step *step, const sinew_posed_leg *leg, sinew_vec3 ahead,
                              float lift, bool was_on_edge);

/* Whether the level is still at that height half a leg's length on from the root, where a character
 * controller would meet a step before any foot does. */
bool sinew_is_level_ahead(const sinew_step *step, const sinew_posed_leg *leg, float height);

/* How far above or below the root a leg follows the ground. */
float sinew_leg_range(const foot_ik_settings *ik, const sinew_posed_leg *leg);

/* ---- legs.c ---- */

void sinew_foot_ik_tune(const void *settings, const void *plan, float seconds, void *tuning);

/* Bends the real legs to their ground, for a pelvis that is about to sink by what this returns.
 * That is least_drop or more. */
float sinew_legs_step(const sinew_step *step, sinew_pose *pose, float least_drop);

#endif
