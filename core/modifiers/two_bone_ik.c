/* Bends one limb so that its end reaches a point, a bone or a transform. */

#include "math/algebra.h"
#include "modifiers/shared/built_in.h"
#include "modifiers/shared/limb.h"
#include "modifiers/types.h"

enum { POLE_NONE = 0, POLE_CUSTOM = 7 };

typedef struct two_bone_settings {
    sinew_chain_settings chain;
    sinew_bone middle_bone, tip;
    bool use_virtual_end;
    sinew_limb_settings reach;
    int32_t pole_direction;
    sinew_vec3 pole_direction_vector;
} two_bone_settings;

typedef struct two_bone_plan {
    sinew_limb limb;
    sinew_limb_solver *wide_solver;
} two_bone_plan;

typedef struct two_bone_state {
    float distance;
} two_bone_state;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, sinew_chain_settings, root_bone),
     .meaning = "The upper arm or the thigh. Required, unless tip is given."},
    {SINEW_ROW(BONE, two_bone_settings, middle_bone),
     .meaning = "The forearm or the shin. Bones may lie between the three; as in Godot, they are "
                "measured at their rest rotations."},
    {SINEW_ROW(BONE, sinew_chain_settings, end_bone), .meaning = "The hand or the foot."},
    {SINEW_ROW(BONE, two_bone_settings, tip),
     .meaning = "In place of those three: the end bone, with its parent and grandparent."},
    SINEW_LIMB_ROWS(two_bone_settings, "hint_weight"),
    {SINEW_ROW(CHOICE, two_bone_settings, pole_direction),
     .choices = "none " SINEW_DIRECTION_NAMES " custom",
     .meaning = "Rolls both bones so that this direction of the middle one faces the pole."},
    {SINEW_ROW(DIRECTION, two_bone_settings, pole_direction_vector), .initial = {0, 0, 1},
     .live = true, .meaning = "For pole_direction custom."},
    {SINEW_ROW(BOOL, two_bone_settings, use_virtual_end),
     .meaning = "For a limb without an end bone: it ends at an extension of the middle bone."},
    {SINEW_ROW(BOOL, sinew_chain_settings, extend_end_bone), .live = true,
     .meaning = "Reaches with the tip of an extension of the end bone, not with its origin."},
    SINEW_CHAIN_LENGTH_ROW,
    SINEW_CHAIN_AXIS_ROWS,
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(two_bone_state, distance),
     .meaning = "Metres by which the limb falls short of its target; 0 without one."},
    {0},
};

/* False if there is no target. */
static bool pose_problem(const sinew_step *step, sinew_pose *pose, sinew_limb_problem *problem)
{
    const two_bone_settings *ik = step->settings;
    const two_bone_plan *plan = step->plan;
    if (!sinew_limb_find_goal(step, pose, &plan->limb, &ik->chain, &ik->reach, &problem->goal)) {
        return false;
    }
    if (ik->pole_direction != POLE_NONE) {
        problem->goal.pole_direction = ik->pole_direction == POLE_CUSTOM
                                           ? ik->pole_direction_vector
                                           : sinew_direction(ik->pole_direction - 1);
    }
    sinew_limb_measure(step, pose, &plan->limb, &ik->chain, problem);
    return true;
}

static inline void step_together(const sinew_step *const *steps, sinew_pose *const *poses,
                                 size_t count)
{
    const two_bone_plan *plan = steps[0]->plan;
    sinew_limb_problem problems[SINEW_MAX_TOGETHER];
    size_t owners[SINEW_MAX_TOGETHER], found = 0;
    for (size_t i = 0; i < count; i++) {
        ((two_bone_state *)steps[i]->state)->distance = 0;
        if (pose_problem(steps[i], poses[i], &problems[found])) {
            owners[found++] = i;
        }
    }
    (found > 1 ? plan->wide_solver : sinew_limb_solve_scalar)(problems, found);
    for (size_t i = 0; i < found; i++) {
        const sinew_step *step = steps[owners[i]];
        const two_bone_settings *ik = step->settings;
        ((two_bone_state *)step->state)->distance =
            sinew_limb_bend(step, poses[owners[i]], &plan->limb, &ik->chain, &problems[i]);
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    step_together(&step, &pose, 1);
}

static sinew_status check_link(const sinew_build *build, sinew_bone above, sinew_bone bone,
                               const char *field)
{
    if (bone == SINEW_NO_BONE) {
        return sinew_fail(build->error, SINEW_INVALID, field, "is required, unless tip is given");
    }
    if (bone == above) {
        return sinew_fail(build->error, SINEW_INVALID, field,
                          "must hang below \"%s\", not be that bone",
                          sinew_rig_bone_name(build->rig, bone));
    }
    return above == SINEW_NO_BONE ? SINEW_OK : sinew_chain_check(build, above, bone, field);
}

static sinew_status build(sinew_build *build)
{
    static const sinew_type_hooks hooks = {.step_together = step_together};
    const two_bone_settings *ik = build->settings;
    two_bone_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->cost = sinew_limb_cost(1);
    build->plan = plan;
    sinew_build_hooks(build, &hooks);
    plan->wide_solver = SINEW_CROWD_CHOICE(sinew_limb_solve, sinew_build_simd(build));
    sinew_limb *limb = &plan->limb;
    *limb = sinew_limb_make(build->rig, ik->chain.root_bone, ik->middle_bone, ik->chain.end_bone);
    if (ik->tip != SINEW_NO_BONE) {
        if (limb->root != SINEW_NO_BONE || limb->middle != SINEW_NO_BONE ||
            limb->end != SINEW_NO_BONE || ik->use_virtual_end) {
            return sinew_fail(
                build->error, SINEW_INVALID, "tip",
                "cannot be given with root_bone, middle_bone, end_bone or use_virtual_end");
        }
        return sinew_limb_of_tip(build, ik->tip, "tip", limb);
    }
    sinew_status status = check_link(build, SINEW_NO_BONE, limb->root, "root_bone");
    if (status == SINEW_OK) {
        status = check_link(build, limb->root, limb->middle, "middle_bone");
    }
    if (ik->use_virtual_end) {
        limb->end = limb->middle;
    } else if (status == SINEW_OK) {
        status = check_link(build, limb->middle, limb->end, "end_bone");
    }
    return status;
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    static const sinew_limb_paths paths = {"target", "target_transform.translation", "pole"};
    const two_bone_settings *ik = step->settings;
    const two_bone_plan *plan = step->plan;
    sinew_limb_draw(step, pose, &plan->limb, &ik->chain, &ik->reach, &paths);
}

const sinew_modifier_type sinew_two_bone_ik_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "two_bone_ik",
    .meaning = "Bends an arm or a leg so that its end reaches a world point, a bone or a world "
               "transform. Godot: TwoBoneIK3D. CAS: Two Bone IK.",
    .example = "{\"root_bone\": \"LeftUpperArm\", \"middle_bone\": \"LeftLowerArm\", "
               "\"end_bone\": \"LeftHand\", \"target\": [0.3, 1.3, 0.35], \"pole\": [1, 0.5, -1]}",
    .rows = rows,
    .settings_size = sizeof(two_bone_settings),
    .state_fields = state_fields,
    .state_size = sizeof(two_bone_state),
    .build = build,
    .step = step,
    .draw = draw,
};
