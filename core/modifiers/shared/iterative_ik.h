/* What FABRIK, CCD and Jacobian IK share, which is all but one step.
 *
 * Each iteration sketches the chain as points in skeleton space and lets the type's pass move them.
 * The real joints then swing toward the points, root first, as far as their limits allow. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_ITERATIVE_IK_H
#define SINEW_CORE_MODIFIERS_SHARED_ITERATIVE_IK_H

#include "modifiers/shared/bone_chain.h"
#include "modifiers/shared/joint_limit.h"

enum { SINEW_MAX_ITERATED = 64 };

typedef struct sinew_sketch {
    size_t count;                              /* Of joints. */
    sinew_vec3 points[SINEW_MAX_ITERATED + 1]; /* The joints, then the tip. */
    sinew_vec3 segments[SINEW_MAX_ITERATED];   /* From each joint to the next point. */
    sinew_joint_limit limits[SINEW_MAX_ITERATED];
    sinew_vec3 target;
    float max_turn; /* Of one joint in one iteration. */
} sinew_sketch;

float sinew_sketch_length(const sinew_sketch *sketch);

/* Moves the sketch's points so that the tip comes nearer to the target. */
typedef void sinew_sketch_pass(sinew_sketch *sketch);

/* How a joint should turn, given the way from it to the tip and to the target. */
typedef sinew_quat sinew_turn_rule(sinew_vec3 to_tip, sinew_vec3 to_target, float max_turn);

/* The rule that brings the tip into line at once. */
sinew_turn_rule sinew_point_at_target;

/* From the joint first out to the tip, turns each joint and all that it carries. */
void sinew_sketch_sweep(sinew_sketch *sketch, size_t first, sinew_turn_rule *rule);

typedef struct sinew_cone_settings {
    float angle;
    sinew_quat rotation_offset;
    int32_t right_axis;
    sinew_vec3 right_axis_vector;
} sinew_cone_settings;

typedef struct sinew_joint_settings {
    sinew_bone bone;
    int32_t rotation_axis;
    sinew_vec3 rotation_axis_vector;
    sinew_cone_settings cone;
    bool has_cone;
} sinew_joint_settings;

typedef struct sinew_iterative_settings {
    sinew_chain_settings chain;
    sinew_point target;
    bool has_target;
    sinew_bone target_bone;
    int32_t max_iterations;
    float min_distance, angular_delta_limit;
    bool deterministic;
    SINEW_LIST_OF(sinew_joint_settings) joints;
} sinew_iterative_settings;

extern const sinew_row sinew_iterative_rows[];

/* nested: the pass sweeps from every joint, not once. */
sinew_status sinew_iterative_build(sinew_build *build, bool nested);
void sinew_iterative_tune(const void *settings, const void *plan, float seconds, void *tuning);
void sinew_iterative_step(const sinew_step *step, sinew_pose *pose, sinew_sketch_pass *pass);
void sinew_iterative_draw(const sinew_step *step, sinew_pose *pose);

/* The members of a sinew_modifier_type that the three have in common. */
#define SINEW_ITERATIVE_TYPE                                                                       \
    .version = SINEW_MODIFIER_VERSION, .rows = sinew_iterative_rows,                               \
    .settings_size = sizeof(sinew_iterative_settings), .tune = sinew_iterative_tune,               \
    .draw = sinew_iterative_draw

#endif
