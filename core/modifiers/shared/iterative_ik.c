#include "modifiers/shared/iterative_ik.h"

#include "modifiers/shared/goal.h"
#include "modifiers/shared/limited_ik.h"
#include "modifiers/shared/motion.h"
#include "settings/modifier_state.h"

#include <string.h>

enum { AXIS_ALL = 0, AXIS_CUSTOM = 4 };
enum { RIGHT_NONE = 0, RIGHT_CUSTOM = 7 };

/* A hinge that is off its bone by less than this sine runs along it. */
#define AXIAL_SINE 0.05f

typedef struct iterative_plan {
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

typedef struct iterative_state {
    float distance;
    sinew_vec3 headings[]; /* Of each joint, in its parent's space. Zero: as it comes in. */
} iterative_state;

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

sinew_status sinew_iterative_build(sinew_build *build, bool nested)
{
    const sinew_iterative_settings *ik = build->settings;
    iterative_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->plan = plan;
    sinew_status status = sinew_chain_build(build, &ik->chain, 1, SINEW_MAX_ITERATED, &plan->chain);
    for (size_t i = 0; status == SINEW_OK && i < ik->joints.count; i++) {
        status = sinew_fail_within(build->error, place_entry(build, plan, i), "joints.%zu", i);
    }
    build->cost = cost_of(ik, plan->chain.count, nested);
    build->tuning_size = sizeof(iterative_tuning) + plan->chain.count * sizeof(joint_tuning);
    build->scratch_size = sizeof(sinew_ik_solver);
    /* The solution outlives a change of target_bone, or of a joint's limit. */
    build->state_key = (uint64_t)ik->chain.root_bone << 32 | (uint64_t)ik->chain.end_bone << 16 |
                       plan->chain.count;
    const sinew_state_field fields[] = {
        {SINEW_FLOATS(iterative_state, distance),
         .meaning = "Metres left between the tip and the target; 0 without one."},
        {"headings", SINEW_STATE_FLOATS, offsetof(iterative_state, headings),
         3 * plan->chain.count},
    };
    for (size_t i = 0; status == SINEW_OK && i < sizeof fields / sizeof *fields; i++) {
        status = sinew_build_state(build, &fields[i]);
    }
    return status == SINEW_OK && ik->joints.count > 0 ? declare_search(build, plan) : status;
}

void sinew_iterative_tune(const void *settings, const void *plan, float seconds, void *tuning)
{
    const sinew_iterative_settings *ik = settings;
    const iterative_plan *planned = plan;
    iterative_tuning *tuned = tuning;
    tuned->max_turn = ik->angular_delta_limit * SINEW_RADIANS_PER_DEGREE *
                      (ik->deterministic ? 1 : seconds / SINEW_REFERENCE_TICK);
    tuned->max_spread = sinew_spread_of(tuned->max_turn);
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
        joint->spread = sinew_spread_of(given->cone.angle * (SINEW_RADIANS_PER_DEGREE / 2));
    }
}

/* ---- The sketch ---- */

sinew_quat sinew_point_at_target(sinew_vec3 to_tip, sinew_vec3 to_target, float max_turn)
{
    (void)max_turn;
    return sinew_quick_arc(to_tip, to_target);
}

void sinew_sketch_sweep(sinew_sketch *sketch, size_t first, sinew_turn_rule *rule)
{
    sinew_quat carried = sinew_quat_identity();
    sinew_vec3 to_tip = sinew_vec3_sub(sketch->points[sketch->count], sketch->points[first]);
    for (size_t i = first; i < sketch->count; i++) {
        sinew_joint_limit *limit = &sketch->limits[i];
        sinew_vec3 segment = sinew_quat_rotate(carried, sketch->segments[i]);
        sinew_vec3 to_target = sinew_vec3_sub(sketch->target, sketch->points[i]);
        sinew_quat turn;
        if (sinew_vec3_is_zero(limit->hinge)) {
            turn = rule(to_tip, to_target, sketch->max_turn);
        } else {
            limit->hinge = sinew_quat_rotate(carried, limit->hinge);
            turn = sinew_limit_hinged(limit, rule(sinew_vec3_flatten(to_tip, limit->hinge),
                                                  sinew_vec3_flatten(to_target, limit->hinge),
                                                  sketch->max_turn));
        }
        if (!sinew_vec3_is_zero(limit->cone)) {
            limit->cone = sinew_quat_rotate(carried, limit->cone);
            turn = sinew_limit_turn(limit, segment, sinew_quat_rotate(turn, segment));
        }
        sketch->segments[i] = sinew_quat_rotate(turn, segment);
        sketch->points[i + 1] = sinew_vec3_add(sketch->points[i], sketch->segments[i]);
        to_tip = sinew_quat_rotate(turn, sinew_vec3_sub(to_tip, segment));
        carried = sinew_quat_mul(turn, carried);
    }
}

float sinew_sketch_length(const sinew_sketch *sketch)
{
    float length = 0;
    for (size_t i = 0; i < sketch->count; i++) {
        length += sinew_vec3_length(sketch->segments[i]);
    }
    return length;
}

/* Asked to shorten by more than its joints may turn in one iteration, a chain folds flat or
 * wobbles in place. This holds the target back to a distance from the root that it can manage. */
static sinew_vec3 within_stride(const sinew_sketch *sketch, sinew_vec3 target)
{
    float length = sinew_sketch_length(sketch);
    sinew_vec3 root = sketch->points[0], way = sinew_vec3_sub(target, root);
    sinew_vec3 span = sinew_vec3_sub(sketch->points[sketch->count], root);
    float nearest = sinew_vec3_length(span) - length * 2 * sketch->max_turn;
    if (sinew_vec3_length(way) >= nearest) {
        return target;
    }
    return sinew_vec3_add_scaled(root, sinew_vec3_unit(sinew_vec3_is_zero(way) ? span : way),
                                 nearest);
}

/* A straight chain gives no pass a reason to bend toward a target on its own line. This moves such
 * a target a little aside, to where the limits let the chain go. */
static sinew_vec3 off_the_line(const sinew_sketch *sketch, sinew_vec3 target)
{
    sinew_vec3 gap = sinew_vec3_sub(sketch->points[sketch->count], target);
    sinew_vec3 line = sinew_vec3_unit(gap);
    for (size_t i = 0; i < sketch->count; i++) {
        sinew_vec3 segment = sketch->segments[i];
        if (sinew_vec3_length(sinew_vec3_cross(segment, line)) >
            1e-3f * sinew_vec3_dot(segment, line)) {
            return target;
        }
    }
    sinew_vec3 side = sinew_vec3_perpendicular(line);
    for (size_t i = 1; i < sketch->count; i++) {
        sinew_vec3 allowed = sinew_vec3_flatten(sketch->limits[i].cone, line);
        if (sinew_vec3_length(allowed) < 0.01f) {
            allowed = sinew_vec3_cross(sketch->limits[i].hinge, line);
        }
        side = sinew_vec3_length(allowed) < 0.01f ? side : sinew_vec3_unit(allowed);
    }
    float shift = sketch->count > 1 ? 0.1f * sinew_vec3_length(gap) : 0;
    return sinew_vec3_add_scaled(target, side, shift);
}

/* ---- The joints ---- */

static const joint_tuning *tuning_of(const sinew_step *step, size_t index)
{
    return &((const iterative_tuning *)step->tuning)->joints[index];
}

static bool spins(const joint_tuning *tuned, const sinew_joint *joint)
{
    return !sinew_vec3_is_zero(tuned->hinge) &&
           sinew_vec3_length(sinew_vec3_flatten(joint->tail, tuned->hinge)) <=
               AXIAL_SINE * sinew_vec3_length(joint->tail);
}

/* The direction, along a joint's own axes, that shows how it is turned. */
static sinew_vec3 pointer_of(const joint_tuning *tuned, const sinew_joint *joint)
{
    return spins(tuned, joint) ? sinew_vec3_perpendicular(tuned->hinge) : joint->tail;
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

static sinew_joint_limit limit_of(const sinew_step *step, const sinew_joint *joint, size_t index)
{
    const iterative_plan *plan = step->plan;
    const joint_tuning *tuned = tuning_of(step, index);
    sinew_joint_limit limit = {sinew_quat_rotate(joint->local.rotation, tuned->hinge),
                               .spread = tuned->spread};
    if (tuned->has_cone) {
        sinew_quat rest = sinew_rig_rest(step->rig)[plan->chain.bones[index]].rotation;
        sinew_quat centre = sinew_quat_mul(rest, cone_offset_of(tuned, joint));
        limit.cone =
            sinew_limit_heading(&limit, sinew_quat_rotate(centre, pointer_of(tuned, joint)));
    }
    return limit;
}

/* Takes the heading that the last tick left, or else the incoming one, into this tick's limit. */
static void start_joint(const sinew_step *step, sinew_ik_solver *s, size_t i)
{
    const sinew_joint *joint = &s->joints[i];
    s->limits[i] = limit_of(step, joint, i);
    const sinew_joint_limit *limit = &s->limits[i];
    const joint_tuning *tuned = tuning_of(step, i);
    s->spins |= spins(tuned, joint);
    sinew_vec3 now = sinew_limit_heading(
        limit, sinew_quat_rotate(joint->local.rotation, pointer_of(tuned, joint)));
    sinew_vec3 last = sinew_limit_heading(limit, s->headings[i]);
    s->incoming[i] = (sinew_ik_incoming){joint->local.rotation, now};
    s->headings[i] = sinew_limit_within(limit, sinew_vec3_is_zero(last) ? now : last, limit->cone,
                                        limit->spread);
}

/* Moves a joint's heading toward the sketch's next point, by no more than most. */
static void steer_joint(sinew_ik_solver *s, size_t i, const sinew_affine *parent, sinew_spread most)
{
    const sinew_joint_limit *limit = &s->limits[i];
    sinew_vec3 way = sinew_vec3_sub(s->sketch.points[i + 1], s->sketch.points[i]);
    sinew_vec3 wanted = sinew_limit_heading(limit, sinew_direction_within(parent, way));
    if (!sinew_vec3_is_zero(wanted)) {
        wanted = sinew_limit_within(limit, wanted, s->headings[i], most);
        s->headings[i] = sinew_limit_within(limit, wanted, limit->cone, limit->spread);
    }
}

static void sketch_limit(const sinew_affine *parent, const sinew_joint_limit *local,
                         sinew_joint_limit *sketched)
{
    *sketched = *local;
    if (!sinew_vec3_is_zero(local->hinge)) {
        sketched->hinge = sinew_vec3_unit(sinew_affine_vector(parent, local->hinge));
    }
    if (!sinew_vec3_is_zero(local->cone)) {
        sketched->cone = sinew_limit_heading(sketched, sinew_affine_vector(parent, local->cone));
    }
}

void sinew_ik_lay_out(sinew_ik_solver *s, const sinew_spread *most)
{
    sinew_sketch *sketch = &s->sketch;
    sinew_affine parent = s->base;
    sinew_vec3 point = sinew_affine_point(&parent, s->joints[0].local.translation);
    for (size_t i = 0; i < sketch->count; i++) {
        sinew_joint *joint = &s->joints[i];
        sketch->points[i] = point;
        if (most) {
            steer_joint(s, i, &parent, *most);
        }
        joint->local.rotation = sinew_ik_rotation(s, i, s->headings[i]);
        sketch_limit(&parent, &s->limits[i], &sketch->limits[i]);
        sketch->segments[i] =
            sinew_affine_vector(&parent, sinew_quat_rotate(joint->local.rotation, joint->tail));
        point = sinew_vec3_add(point, sketch->segments[i]);
        sinew_affine local = sinew_affine_from(&joint->local);
        parent = sinew_affine_mul(&parent, &local);
    }
    sketch->points[sketch->count] = point;
}

void sinew_ik_run_pass(sinew_ik_solver *s, sinew_sketch_pass *pass)
{
    s->sketch.target = off_the_line(&s->sketch, within_stride(&s->sketch, s->target));
    pass(&s->sketch);
    sinew_ik_lay_out(s, &s->max_spread);
}

static bool find_target(const sinew_step *step, sinew_pose *pose, sinew_vec3 *target)
{
    const sinew_iterative_settings *ik = step->settings;
    *target = ik->has_target ? sinew_step_point(step, ik->target)
                             : sinew_pose_global(pose, ik->target_bone)->origin;
    return ik->has_target || ik->target_bone != SINEW_NO_BONE;
}

void sinew_iterative_step(const sinew_step *step, sinew_pose *pose, sinew_sketch_pass *pass)
{
    const sinew_iterative_settings *ik = step->settings;
    const iterative_plan *plan = step->plan;
    const sinew_chain *chain = &plan->chain;
    const iterative_tuning *tuned = step->tuning;
    iterative_state *state = step->state;
    sinew_ik_search *search =
        plan->search_state ? (sinew_ik_search *)((char *)state + plan->search_state) : NULL;
    sinew_vec3 target;
    bool has_target = find_target(step, pose, &target);
    if (!has_target || ik->deterministic) {
        size_t headings = chain->count * sizeof *state->headings;
        memset(state, 0, sizeof *state + headings + (search ? sizeof *search + headings : 0));
    }
    if (!has_target) {
        return;
    }
    sinew_ik_solver *s = step->scratch;
    s->base = *sinew_pose_global(pose, sinew_rig_parent(step->rig, ik->chain.root_bone));
    s->headings = state->headings;
    s->target = target;
    s->spins = false;
    s->max_spread = tuned->max_spread;
    s->sketch.count = chain->count;
    s->sketch.max_turn = tuned->max_turn;
    sinew_chain_read(step, pose, &ik->chain, chain, s->joints);
    for (size_t i = 0; i < chain->count; i++) {
        start_joint(step, s, i);
    }
    sinew_ik_lay_out(s, NULL);
    for (int32_t done = 0;; done++) {
        state->distance = sinew_ik_distance(s);
        if (state->distance <= ik->min_distance || done == ik->max_iterations) {
            break;
        }
        if (search) {
            sinew_limited_ik_iterate(s, search, pass);
        } else {
            sinew_ik_run_pass(s, pass);
        }
    }
    sinew_chain_write(pose, chain, s->joints);
}

/* ---- Drawing ---- */

static void draw_limit(const sinew_step *step, sinew_pose *pose, const sinew_joint *joint,
                       size_t index, const sinew_joint_settings *given)
{
    sinew_joint_limit local = limit_of(step, joint, index), limit;
    sketch_limit(sinew_pose_global(pose, sinew_rig_parent(step->rig, given->bone)), &local, &limit);
    sinew_vec3 at = sinew_pose_global(pose, given->bone)->origin;
    if (!sinew_vec3_is_zero(limit.hinge)) {
        sinew_vec3 end = sinew_vec3_add_scaled(at, limit.hinge, SINEW_POINTER_LENGTH);
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "limit", NULL, at, end});
    }
    if (!sinew_vec3_is_zero(limit.cone)) {
        sinew_vec3 end = sinew_vec3_add_scaled(at, limit.cone, SINEW_POINTER_LENGTH);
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
