#include "modifiers/shared/iterative_ik.h"

#include "modifiers/shared/built_in.h"
#include "modifiers/shared/goal.h"
#include "modifiers/shared/joint_limit.h"
#include "modifiers/shared/motion.h"
#include "settings/modifier_state.h"

#include <string.h>

enum { AXIS_ALL = 0, AXIS_CUSTOM = 4 };
enum { RIGHT_NONE = 0, RIGHT_CUSTOM = 7 };

/* A hinge that is off its bone by less than this sine runs along it. */
#define AXIAL_SINE 0.05f

typedef struct iterative_plan {
    sinew_ik_method method;
    const sinew_ik_kernel *wide_kernel;
    sinew_chain chain;
    size_t joint_of_entry[SINEW_MAX_ITERATED];
    size_t search_state; /* An offset into the state; 0 for a chain without limits. */
} iterative_plan;

typedef struct joint_tuning {
    sinew_vec3 hinge; /* Along the bone's own axes; zero for none. */
    bool has_cone;
    sinew_quat cone_offset;
    sinew_vec3 right; /* Zero for none. */
    sinew_spread spread;
} joint_tuning;

typedef struct iterative_tuning {
    float max_turn;
    sinew_spread max_spread; /* The same angle. */
    joint_tuning joints[];
} iterative_tuning;

typedef struct iterative_scratch {
    sinew_ik_problem problem;
    _Alignas(64) char for_kernel[];
} iterative_scratch;

static const sinew_row cone_rows[] = {
    {SINEW_ROW(NUMBER, sinew_cone_settings, angle), .unit = "degrees", .initial = {90}, .max = 360,
     .live = true, .meaning = "Its full opening."},
    {SINEW_ROW(ROTATION, sinew_cone_settings, rotation_offset), .live = true,
     .meaning = "Turns it about the bone's rest axes, as for a knee that bends only one way."},
    {SINEW_ROW(CHOICE, sinew_cone_settings, right_axis),
     .choices = "none " SINEW_DIRECTION_NAMES " custom",
     .meaning = "Gives rotation_offset other axes, as Godot does: +y is the way that the bone "
                "points, and +x is this direction of the bone."},
    {SINEW_ROW(DIRECTION, sinew_cone_settings, right_axis_vector), .initial = {1, 0, 0},
     .live = true, .meaning = "For right_axis custom."},
    {0},
};

static const sinew_row joint_rows[] = {
    {SINEW_ROW(BONE, sinew_joint_settings, bone), .required = true,
     .meaning = "A bone that the chain turns."},
    {SINEW_ROW(CHOICE, sinew_joint_settings, rotation_axis),
     .choices = "all " SINEW_AXIS_NAMES " custom",
     .meaning = "Makes it a hinge about this axis of its own, which may run along the bone."},
    {SINEW_ROW(DIRECTION, sinew_joint_settings, rotation_axis_vector), .initial = {1, 0, 0},
     .live = true, .meaning = "For rotation_axis custom."},
    {SINEW_ROW(GROUP, sinew_joint_settings, cone), SINEW_PRESENCE(sinew_joint_settings, has_cone),
     .rows = cone_rows,
     .meaning = "Keeps the bone within a cone about its rest direction. For a hinge along the "
                "bone, it bounds the turn instead."},
    {0},
};

const sinew_row sinew_iterative_rows[] = {
    SINEW_CHAIN_BONE_ROWS,
    SINEW_CHAIN_LENGTH_ROW,
    SINEW_CHAIN_AXIS_ROWS,
    {SINEW_ROW(POINT, sinew_iterative_settings, target),
     SINEW_PRESENCE(sinew_iterative_settings, has_target), .unit = "m", .live = true,
     .meaning = "The world point to reach. With neither this nor target_bone, the chain keeps its "
                "pose."},
    {SINEW_ROW(BONE, sinew_iterative_settings, target_bone),
     .meaning = "A bone to reach when there is no target."},
    {SINEW_ROW(INTEGER, sinew_iterative_settings, max_iterations), .initial = {4}, .max = 100,
     .live = true, .meaning = "The most iterations in one tick."},
    {SINEW_ROW(NUMBER, sinew_iterative_settings, min_distance), .unit = "m", .initial = {0.001},
     .max = 1000, .live = true, .meaning = "They stop once the tip is this near the target."},
    {SINEW_ROW(NUMBER, sinew_iterative_settings, angular_delta_limit), .unit = "degrees",
     .initial = {2}, .max = 180, .live = true,
     .meaning = "The most that one iteration turns a joint, at 60 Hz. At other rates joints keep "
                "that top speed, but close the last gap in as many ticks."},
    {SINEW_ROW(BOOL, sinew_iterative_settings, deterministic), .live = true,
     .meaning = "Starts each tick from the animation, not from the last solution. A joint then "
                "turns by no more than max_iterations times angular_delta_limit, so raise them."},
    {SINEW_LIST_ROW(sinew_iterative_settings, joints, joint_rows), .max = SINEW_MAX_ITERATED,
     .meaning = "Limits, for the joints that have any. A chain that they trap short of its target "
                "looks for another pose, and goes there at its joints' top speed."},
    {0},
};

/* ---- Building ---- */

static sinew_status place_entry(const sinew_build *build, iterative_plan *plan, size_t entry)
{
    const sinew_iterative_settings *ik = build->settings;
    sinew_bone bone = ik->joints.items[entry].bone;
    const char *name = sinew_rig_bone_name(build->rig, bone);
    for (size_t i = 0; i < entry; i++) {
        if (ik->joints.items[i].bone == bone) {
            return sinew_fail(build->error, SINEW_INVALID, "bone", "\"%s\" is named twice", name);
        }
    }
    for (size_t i = 0; i < plan->chain.count; i++) {
        if (plan->chain.bones[i] == bone) {
            plan->joint_of_entry[entry] = i;
            return SINEW_OK;
        }
    }
    return sinew_fail(build->error, SINEW_INVALID, "bone",
                      "\"%s\" is not a bone that the chain turns", name);
}

/* nested: the pass sweeps from every joint, not once. */
static sinew_build_cost cost_of(const sinew_iterative_settings *ik, size_t count, bool nested)
{
    double joints = (double)count, limited = (double)ik->joints.count;
    double sweep = 0.05 * joints + 0.06 * limited;
    double laying_out = 0.08 * joints + 0.1 * limited;
    /* A least-squares step for the chain, and another for its search. */
    double competing = limited > 0 ? 0.3 + 0.4 * joints + 0.1 * limited : 0;
    return (sinew_build_cost){
        .tick = 0.1 + 2 * laying_out,
        .climbs = 2,
        .moves = count,
        .effort = "max_iterations",
        .per_effort = laying_out + competing + sweep * (nested ? (joints + 1) / 2 : 1),
    };
}

static sinew_status declare_search(sinew_build *build, iterative_plan *plan)
{
    size_t offset = plan->search_state = build->state_size;
    const sinew_state_field counters = {"search", SINEW_STATE_INTEGERS, offset,
                                        offsetof(sinew_ik_search, headings) / sizeof(int32_t)};
    const sinew_state_field headings = {"tried_headings", SINEW_STATE_FLOATS,
                                        offset + offsetof(sinew_ik_search, headings),
                                        3 * plan->chain.count};
    sinew_status status = sinew_build_optional_state(build, &counters);
    return status == SINEW_OK ? sinew_build_optional_state(build, &headings) : status;
}

static void step_together(const sinew_step *const *steps, sinew_pose *const *poses, size_t count);

sinew_status sinew_iterative_build(sinew_build *build, sinew_ik_method method)
{
    static const sinew_type_hooks hooks = {.step_together = step_together};
    const sinew_iterative_settings *ik = build->settings;
    iterative_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->plan = plan;
    plan->method = method;
    plan->wide_kernel = SINEW_CROWD_CHOICE(sinew_ik_kernel, sinew_build_simd(build));
    sinew_build_hooks(build, &hooks);
    sinew_status status = sinew_chain_build(build, &ik->chain, 1, SINEW_MAX_ITERATED, &plan->chain);
    for (size_t i = 0; status == SINEW_OK && i < ik->joints.count; i++) {
        status = sinew_fail_within(build->error, place_entry(build, plan, i), "joints.%zu", i);
    }
    build->cost = cost_of(ik, plan->chain.count, method == SINEW_IK_CCD);
    build->tuning_size = sizeof(iterative_tuning) + plan->chain.count * sizeof(joint_tuning);
    build->scratch_size =
        sizeof(iterative_scratch) + plan->wide_kernel->scratch_size(plan->chain.count);
    /* The solution outlives a change of target_bone, or of a joint's limit. */
    build->state_key = (uint64_t)ik->chain.root_bone << 32 | (uint64_t)ik->chain.end_bone << 16 |
                       plan->chain.count;
    const sinew_state_field fields[] = {
        {SINEW_FLOATS(sinew_ik_state, distance),
         .meaning = "Metres left between the tip and the target; 0 without one."},
        {"headings", SINEW_STATE_FLOATS, offsetof(sinew_ik_state, headings), 3 * plan->chain.count},
    };
    for (size_t i = 0; status == SINEW_OK && i < sizeof fields / sizeof *fields; i++) {
        status = sinew_build_state(build, &fields[i]);
    }
    return status == SINEW_OK && ik->joints.count > 0 ? declare_search(build, plan) : status;
}

static sinew_spread spread_of(float angle)
{
    angle = sinew_min(angle, SINEW_PI);
    return (sinew_spread){sinew_cos(angle), sinew_sin(angle)};
}

void sinew_iterative_tune(const void *settings, const void *plan, float seconds, void *tuning)
{
    const sinew_iterative_settings *ik = settings;
    const iterative_plan *planned = plan;
    iterative_tuning *tuned = tuning;
    tuned->max_turn = ik->angular_delta_limit * SINEW_RADIANS_PER_DEGREE *
                      (ik->deterministic ? 1 : seconds / SINEW_REFERENCE_TICK);
    tuned->max_spread = spread_of(tuned->max_turn);
    memset(tuned->joints, 0, planned->chain.count * sizeof *tuned->joints);
    for (size_t i = 0; i < ik->joints.count; i++) {
        const sinew_joint_settings *given = &ik->joints.items[i];
        joint_tuning *joint = &tuned->joints[planned->joint_of_entry[i]];
        if (given->rotation_axis != AXIS_ALL) {
            joint->hinge = given->rotation_axis == AXIS_CUSTOM
                               ? given->rotation_axis_vector
                               : sinew_axis(given->rotation_axis - 1);
        }
        if (given->cone.right_axis != RIGHT_NONE) {
            joint->right = given->cone.right_axis == RIGHT_CUSTOM
                               ? given->cone.right_axis_vector
                               : sinew_direction(given->cone.right_axis - 1);
        }
        joint->has_cone = given->has_cone;
        joint->cone_offset = given->cone.rotation_offset;
        joint->spread = spread_of(given->cone.angle * (SINEW_RADIANS_PER_DEGREE / 2));
    }
}

/* ---- Limits ---- */

static bool spins(const joint_tuning *tuned, const sinew_joint *joint)
{
    return !sinew_vec3_is_zero(tuned->hinge) &&
           sinew_vec3_length(sinew_vec3_flatten(joint->tail, tuned->hinge)) <=
               AXIAL_SINE * sinew_vec3_length(joint->tail);
}

/* The cone's offset, about the bone's own axes. */
static sinew_quat cone_offset_of(const joint_tuning *tuned, const sinew_joint *joint)
{
    if (sinew_vec3_is_zero(tuned->right)) {
        return tuned->cone_offset;
    }
    sinew_vec3 y = sinew_vec3_unit(joint->tail), z = sinew_vec3_cross(tuned->right, y);
    sinew_affine axes = {sinew_vec3_unit(sinew_vec3_cross(y, z)), y, sinew_vec3_unit(z)};
    sinew_quat space = sinew_vec3_dot(z, z) > 2e-5f ? sinew_affine_rotation(&axes)
                                                    : sinew_quat_arc(sinew_axis(1), y);
    return sinew_quat_mul(sinew_quat_mul(space, tuned->cone_offset), sinew_quat_inverse(space));
}

/* True if the joint spins. */
static bool find_limit(const sinew_step *step, const sinew_joint *joint, size_t index,
                       sinew_ik_limit *limit)
{
    const iterative_plan *plan = step->plan;
    const joint_tuning *tuned = &((const iterative_tuning *)step->tuning)->joints[index];
    bool is_spinning = spins(tuned, joint);
    sinew_vec3 pointer = is_spinning ? sinew_vec3_perpendicular(tuned->hinge) : joint->tail;
    limit->hinge = sinew_quat_rotate(joint->local.rotation, tuned->hinge);
    limit->cone = (sinew_vec3){0, 0, 0};
    limit->pointer = pointer;
    limit->spread = tuned->spread;
    if (tuned->has_cone) {
        sinew_quat rest = sinew_rig_rest(step->rig)[plan->chain.bones[index]].rotation;
        limit->cone =
            sinew_quat_rotate(sinew_quat_mul(rest, cone_offset_of(tuned, joint)), pointer);
    }
    return is_spinning;
}

/* ---- Stepping ---- */

static bool find_target(const sinew_step *step, sinew_pose *pose, sinew_vec3 *target)
{
    const sinew_iterative_settings *ik = step->settings;
    *target = ik->has_target ? sinew_step_point(step, ik->target)
                             : sinew_pose_global(pose, ik->target_bone)->origin;
    return ik->has_target || ik->target_bone != SINEW_NO_BONE;
}

/* False if there is no target. */
static bool pose_problem(const sinew_step *step, sinew_pose *pose, sinew_ik_problem *p)
{
    const sinew_iterative_settings *ik = step->settings;
    const iterative_plan *plan = step->plan;
    const sinew_chain *chain = &plan->chain;
    const iterative_tuning *tuned = step->tuning;
    p->state = step->state;
    p->search =
        plan->search_state ? (sinew_ik_search *)((char *)p->state + plan->search_state) : NULL;
    bool has_target = find_target(step, pose, &p->target);
    if (!has_target || ik->deterministic) {
        size_t headings = chain->count * sizeof *p->state->headings;
        memset(p->state, 0,
               sizeof *p->state + headings + (p->search ? sizeof *p->search + headings : 0));
    }
    if (!has_target) {
        return false;
    }
    p->base = *sinew_pose_global(pose, sinew_rig_parent(step->rig, ik->chain.root_bone));
    p->max_turn = tuned->max_turn;
    p->max_spread = tuned->max_spread;
    p->min_distance = ik->min_distance;
    p->max_iterations = (float)ik->max_iterations;
    p->spins = false;
    sinew_chain_read(step, pose, &ik->chain, chain, p->joints);
    for (size_t i = 0; p->search && i < chain->count; i++) {
        p->spins |= find_limit(step, &p->joints[i], i, &p->limits[i]);
    }
    return true;
}

static void step_together(const sinew_step *const *steps, sinew_pose *const *poses, size_t count)
{
    const iterative_plan *plan = steps[0]->plan;
    sinew_ik_problem *problems[SINEW_MAX_TOGETHER] = {0};
    sinew_pose *posed[SINEW_MAX_TOGETHER];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        problems[found] = &((iterative_scratch *)steps[i]->scratch)->problem;
        posed[found] = poses[i];
        found += pose_problem(steps[i], poses[i], problems[found]);
    }
    const sinew_ik_kernel *kernel = found > 1 ? plan->wide_kernel : &sinew_ik_kernel_scalar;
    kernel->solve(plan->method, plan->chain.count, problems, found,
                  ((iterative_scratch *)steps[0]->scratch)->for_kernel);
    for (size_t i = 0; i < found; i++) {
        sinew_pose_set_rotations(posed[i], plan->chain.bones, problems[i]->rotations,
                                 plan->chain.count);
    }
}

void sinew_iterative_step(const sinew_step *step, sinew_pose *pose)
{
    step_together(&step, &pose, 1);
}

/* ---- Drawing ---- */

static void draw_limit(const sinew_step *step, sinew_pose *pose, const sinew_joint *joint,
                       size_t index, const sinew_joint_settings *given)
{
    sinew_ik_limit axes;
    find_limit(step, joint, index, &axes);
    const void *parent = sinew_pose_global(pose, sinew_rig_parent(step->rig, given->bone));
    lane_affine space = lane_affine_gather(&parent);
    lane_limit local = limit_make(lane3_all(axes.hinge), lane3_all(axes.cone), (lane_spread){0});
    lane_limit limit = limit_outside(&space.linear, &local);
    sinew_vec3 at = sinew_pose_global(pose, given->bone)->origin;
    if (limit.has_hinge) {
        sinew_vec3 end = sinew_vec3_add_scaled(at, lane3_get(limit.hinge, 0), SINEW_POINTER_LENGTH);
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "limit", NULL, at, end});
    }
    if (limit.has_cone) {
        sinew_vec3 end = sinew_vec3_add_scaled(at, lane3_get(limit.cone, 0), SINEW_POINTER_LENGTH);
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_CONE, "limit", NULL, at, end,
                                             .angle = given->cone.angle / 2});
    }
}

void sinew_iterative_draw(const sinew_step *step, sinew_pose *pose)
{
    const sinew_iterative_settings *ik = step->settings;
    const iterative_plan *plan = step->plan;
    sinew_vec3 target, tip = sinew_chain_draw(step, pose, &ik->chain, &plan->chain);
    if (find_target(step, pose, &target)) {
        sinew_draw_goal(step, "target", ik->has_target ? "target" : NULL, tip, target);
    }
    sinew_joint joints[SINEW_MAX_ITERATED];
    sinew_chain_read(step, pose, &ik->chain, &plan->chain, joints);
    for (size_t i = 0; i < ik->joints.count; i++) {
        size_t index = plan->joint_of_entry[i];
        draw_limit(step, pose, &joints[index], index, &ik->joints.items[i]);
    }
}
