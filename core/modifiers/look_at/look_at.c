/* Turns one bone toward a world point through two hinges, as Godot's LookAtModifier3D does. */

#include <sinew/easing.h>

#include "math/algebra.h"
#include "modifiers/look_at/sight.h"
#include "modifiers/shared/built_in.h"
#include "modifiers/shared/rows.h"
#include "modifiers/types.h"

enum { FROM_SELF, FROM_BONE, FROM_EXTERNAL };

/* In degrees. */
typedef struct hinge_limits {
    sinew_sight_limit span, positive, negative;
} hinge_limits;

typedef struct look_at_settings {
    int32_t preset;
    sinew_bone bone;
    sinew_point target;
    bool has_target;
    int32_t forward_axis, primary_rotation_axis;
    bool axes_from_rest;
    bool use_secondary_rotation;
    bool relative;
    int32_t origin_from;
    sinew_bone origin_bone;
    sinew_anchor origin_external;
    sinew_vec3 origin_offset;
    float origin_safe_margin;
    float duration;
    int32_t transition_type, ease_type;
    bool use_angle_limitation, symmetry_limitation;
    hinge_limits primary, secondary;
} look_at_settings;

typedef struct look_at_plan {
    sinew_sight_axes axes;
    sinew_sight_solver *wide_solver;
} look_at_plan;

typedef struct look_at_state {
    sinew_vec3 direction; /* To the target, in the space of the base rotation. Zero for none. */
    sinew_quat output;
    sinew_quat start; /* Of the transition. */
    float remaining;  /* The share of it that is left. */
    int32_t had_target;
    float time_left;
    int32_t within_limits;
} look_at_state;

static const sinew_setting head_tracking[] = {
    {"axes_from_rest", SINEW_BOOL(true)},
    {"relative", SINEW_BOOL(true)},
    {"use_angle_limitation", SINEW_BOOL(true)},
    {"primary_limit_angle", SINEW_NUMBER(140)},
    {"primary_damp_threshold", SINEW_NUMBER(0.714)},
    {"secondary_limit_angle", SINEW_NUMBER(140)},
    {"secondary_damp_threshold", SINEW_NUMBER(0.714)},
    {"duration", SINEW_NUMBER(0.3)},
    {"transition_type", SINEW_TEXT("sine")},
    {"ease_type", SINEW_TEXT("in_out")},
    {0},
};

static const sinew_row_preset presets[] = {{NULL}, {head_tracking}};

/* clang-format off */
#define LIMIT_ROWS(prefix, member, most, what)                                                     \
    {prefix "_limit_angle", SINEW_ROW_NUMBER, offsetof(look_at_settings, member),                  \
     .unit = "degrees", .initial = {most}, .max = (most), .live = true, .meaning = (what)},        \
    {prefix "_damp_threshold", SINEW_ROW_NUMBER,                                                   \
     offsetof(look_at_settings, member) + offsetof(sinew_sight_limit, damp_threshold),             \
     .initial = {1}, .max = 1, .live = true,                                                       \
     .meaning = "The share of that limit beyond which the turn slows down."}
/* clang-format on */

static const sinew_row rows[] = {
    {SINEW_ROW(CHOICE, look_at_settings, preset), .choices = "none head_tracking",
     .presets = presets,
     .meaning = "Other defaults. head_tracking suits any humanoid: relative, with axes from the "
                "rest pose, a limit of 70 degrees that is damped from 50, and 0.3 s transitions."},
    {SINEW_ROW(BONE, look_at_settings, bone), .required = true, .meaning = "The bone that turns."},
    {SINEW_ROW(POINT, look_at_settings, target), SINEW_PRESENCE(look_at_settings, has_target),
     .unit = "m", .live = true,
     .meaning = "The world point to face. Without one, the bone keeps its pose."},
    {SINEW_ROW(CHOICE, look_at_settings, forward_axis), .choices = SINEW_DIRECTION_NAMES,
     .initial = {4}, .meaning = "The bone's own direction that comes to point at the target."},
    {SINEW_ROW(CHOICE, look_at_settings, primary_rotation_axis), .choices = SINEW_AXIS_NAMES,
     .initial = {1},
     .meaning = "The first hinge, across forward_axis. The second is the axis that is left."},
    {SINEW_ROW(BOOL, look_at_settings, axes_from_rest),
     .meaning = "In place of those two, takes the way that the rest pose faces, and its up."},
    {SINEW_ROW(BOOL, look_at_settings, use_secondary_rotation), .initial = {1}, .live = true,
     .meaning = "Whether the second hinge turns too."},
    {SINEW_ROW(BOOL, look_at_settings, relative), .live = true,
     .meaning = "Turns from the animated rotation. Otherwise it turns from rest, and the bone's "
                "animation is lost."},
    {SINEW_ROW(CHOICE, look_at_settings, origin_from), .choices = "self bone external",
     .meaning = "Where the line of sight begins."},
    {SINEW_ROW(BONE, look_at_settings, origin_bone), .meaning = "For origin_from bone."},
    {SINEW_ROW(GROUP, look_at_settings, origin_external), .rows = sinew_anchor_rows,
     .meaning = "For origin_from external."},
    {SINEW_ROW(VECTOR, look_at_settings, origin_offset), .unit = "m", .live = true,
     .meaning = "Moves the origin along its own axes; for self, those are the parent's."},
    {SINEW_ROW(NUMBER, look_at_settings, origin_safe_margin), .initial = {0.1}, .max = 1e6,
     .live = true,
     .meaning =
         "A transition starts when the unit direction to the target crosses an axis within this."},
    {SINEW_ROW(NUMBER, look_at_settings, duration), .unit = "s", .max = 3600, .live = true,
     .meaning = "Of the transition to a new target. A target that only moves is followed at once."},
    {SINEW_ROW(CHOICE, look_at_settings, transition_type), .choices = SINEW_TRANSITION_NAMES,
     .meaning = "The transition's shape."},
    {SINEW_ROW(CHOICE, look_at_settings, ease_type), .choices = SINEW_EASE_NAMES,
     .meaning = "The end of the transition that has that shape."},
    {SINEW_ROW(BOOL, look_at_settings, use_angle_limitation), .live = true,
     .meaning = "Whether the limits below apply."},
    {SINEW_ROW(BOOL, look_at_settings, symmetry_limitation), .initial = {1}, .live = true,
     .meaning = "Uses each hinge's one span, not its positive and negative limits."},
    LIMIT_ROWS("primary", primary.span, 360, "The first hinge's whole span."),
    LIMIT_ROWS("primary_positive", primary.positive, 180,
               "Its limit one way: toward +x, by default."),
    LIMIT_ROWS("primary_negative", primary.negative, 180, "Its limit the other way."),
    LIMIT_ROWS("secondary", secondary.span, 360, "The second hinge's whole span."),
    LIMIT_ROWS("secondary_positive", secondary.positive, 180,
               "Its limit one way: down, by default."),
    LIMIT_ROWS("secondary_negative", secondary.negative, 180, "Its limit the other way."),
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(look_at_state, direction)},
    {SINEW_FLOATS(look_at_state, output)},
    {SINEW_FLOATS(look_at_state, start)},
    {SINEW_FLOATS(look_at_state, remaining)},
    {SINEW_INTEGERS(look_at_state, had_target)},
    {SINEW_FLOATS(look_at_state, time_left),
     .meaning = "Seconds of transition left; 0 outside one."},
    {SINEW_INTEGERS(look_at_state, within_limits),
     .meaning = "1 if no limit holds the bone back, else 0."},
    {0},
};

static void limits_in_radians(const look_at_settings *look, const hinge_limits *hinge,
                              sinew_sight_limit *sides)
{
    bool symmetric = look->symmetry_limitation;
    float unit = symmetric ? SINEW_RADIANS_PER_DEGREE / 2 : SINEW_RADIANS_PER_DEGREE;
    sides[0] = symmetric ? hinge->span : hinge->positive;
    sides[1] = symmetric ? hinge->span : hinge->negative;
    sides[0].angle *= unit;
    sides[1].angle *= unit;
}

static const sinew_transform *base_of(const sinew_step *step, const sinew_pose *pose)
{
    const look_at_settings *look = step->settings;
    return &(look->relative ? sinew_pose_locals(pose) : sinew_rig_rest(step->rig))[look->bone];
}

/* False if the line of sight begins at the bone itself. */
static bool find_eye_frame(const sinew_step *step, sinew_pose *pose, sinew_affine *frame)
{
    const look_at_settings *look = step->settings;
    if (look->origin_from == FROM_BONE && look->origin_bone != SINEW_NO_BONE) {
        *frame = sinew_affine_rigid(sinew_pose_global(pose, look->origin_bone));
        return true;
    }
    if (look->origin_from == FROM_EXTERNAL && sinew_anchor_is_given(&look->origin_external)) {
        *frame = sinew_anchor_frame(step, &look->origin_external);
        return true;
    }
    return false;
}

static void find_sight(const sinew_step *step, sinew_pose *pose, sinew_sight *sight)
{
    const look_at_settings *look = step->settings;
    sight->parent = sinew_pose_global(pose, sinew_rig_parent(step->rig, look->bone));
    sight->base = base_of(step, pose);
    sight->has_eye_frame = find_eye_frame(step, pose, &sight->eye_frame);
    sight->eye_offset = look->origin_offset;
    sight->target = sinew_step_point(step, look->target);
    sight->is_limited = look->use_angle_limitation;
    sight->uses_secondary = look->use_secondary_rotation;
    limits_in_radians(look, &look->primary, sight->primary);
    limits_in_radians(look, &look->secondary, sight->secondary);
}

static bool flips(float before, float after)
{
    return (before < 0) != (after < 0);
}

/* Whether the target has passed somewhere that would spin the bone round if it were followed. */
static bool has_crossed(const sinew_step *step, sinew_vec3 before, sinew_vec3 after)
{
    const look_at_settings *look = step->settings;
    const look_at_plan *plan = step->plan;
    if (sinew_vec3_is_zero(before) != sinew_vec3_is_zero(after)) {
        return true;
    }
    sinew_affine axes = {plan->axes.forward, plan->axes.primary, plan->axes.secondary};
    sinew_vec3 a = sinew_affine_unrotate(&axes, before), b = sinew_affine_unrotate(&axes, after);
    float margin = look->origin_safe_margin;
    float off_pole = sinew_sqrt(sinew_min(a.x * a.x + a.z * a.z, b.x * b.x + b.z * b.z));
    if ((flips(a.x, b.x) && sinew_min(fabsf(a.z), fabsf(b.z)) <= margin) ||
        (flips(a.z, b.z) && sinew_min(fabsf(a.x), fabsf(b.x)) <= margin) ||
        (flips(a.y, b.y) && off_pole <= margin)) {
        return true;
    }
    const hinge_limits *primary = &look->primary;
    float span = look->symmetry_limitation ? primary->span.angle
                                           : primary->positive.angle + primary->negative.angle;
    bool held_back = step->weight < 1 || (look->use_angle_limitation && span < 360);
    return held_back && flips(a.z, b.z) && a.x < 0 && b.x < 0;
}

static sinew_quat in_transition(const sinew_step *step, sinew_quat base, sinew_quat goal)
{
    const look_at_settings *look = step->settings;
    const look_at_state *state = step->state;
    float share = sinew_easing((sinew_transition)look->transition_type, (sinew_ease)look->ease_type,
                               1 - state->remaining);
    if (!look->use_angle_limitation && step->weight >= 1) {
        return sinew_quat_slerp(state->start, goal, share);
    }
    /* Going by way of the base passes in front, where the short way might be behind the neck. */
    sinew_quat none = sinew_quat_identity(), to_base = sinew_quat_inverse(base);
    sinew_quat leaving = sinew_quat_slerp(none, sinew_quat_mul(to_base, state->start), 1 - share);
    sinew_quat arriving = sinew_quat_slerp(none, sinew_quat_mul(to_base, goal), share);
    return sinew_quat_unit(sinew_quat_mul(sinew_quat_mul(base, leaving), arriving));
}

/* sight is solved, and NULL without a target. */
static void turn_bone(const sinew_step *step, sinew_pose *pose, const sinew_sight *sight)
{
    const look_at_settings *look = step->settings;
    look_at_state *state = step->state;
    sinew_quat goal = sinew_pose_locals(pose)[look->bone].rotation;
    if (step->first) {
        state->output = goal;
    }
    sinew_vec3 before = state->direction;
    state->within_limits = !sight || sight->is_within_limits;
    if (sight) {
        state->direction = sight->direction;
        goal = sinew_vec3_is_zero(sight->direction) ? goal : sight->rotation;
    }

    if (look->duration > 0 && (look->has_target != state->had_target ||
                               (look->has_target && sinew_step_rebound(step, &look->target)) ||
                               has_crossed(step, before, state->direction))) {
        state->start = state->output;
        state->remaining = 1;
    }
    state->had_target = look->has_target;
    state->remaining =
        look->duration > 0 ? sinew_max(0, state->remaining - step->seconds / look->duration) : 0;
    state->time_left = state->remaining * look->duration;
    state->output =
        state->remaining > 0 ? in_transition(step, base_of(step, pose)->rotation, goal) : goal;
    sinew_pose_set_rotation(pose, look->bone, state->output);
}

static bool has_target(const sinew_step *step)
{
    return ((const look_at_settings *)step->settings)->has_target;
}

static inline void step_together(const sinew_step *const *steps, sinew_pose *const *poses,
                                 size_t count)
{
    const look_at_plan *plan = steps[0]->plan;
    sinew_sight sights[SINEW_MAX_TOGETHER];
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (has_target(steps[i])) {
            find_sight(steps[i], poses[i], &sights[found++]);
        }
    }
    (found > 1 ? plan->wide_solver : sinew_sight_solve_scalar)(&plan->axes, sights, found);
    for (size_t i = 0, next = 0; i < count; i++) {
        turn_bone(steps[i], poses[i], has_target(steps[i]) ? &sights[next++] : NULL);
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    step_together(&step, &pose, 1);
}

static sinew_status build(sinew_build *build)
{
    static const sinew_type_hooks hooks = {.step_together = step_together};
    const look_at_settings *look = build->settings;
    look_at_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    build->plan = plan;
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->cost = (sinew_build_cost){.tick = 0.17, .climbs = 2, .moves = 1};
    build->state_key = (uint64_t)look->bone; /* Not origin_bone, which it only reads. */
    sinew_build_hooks(build, &hooks);
    plan->wide_solver = SINEW_CROWD_CHOICE(sinew_sight_solve, sinew_build_simd(build));
    sinew_sight_axes *axes = &plan->axes;
    if (look->axes_from_rest) {
        axes->are_from_rest = true;
        sinew_affine rest = sinew_affine_rigid(&sinew_rig_rest_in_skeleton(build->rig)[look->bone]);
        sinew_vec3 ahead = sinew_quat_rotate(sinew_rig_facing(build->rig), sinew_axis(2));
        axes->forward = sinew_affine_unrotate(&rest, ahead);
        axes->primary = sinew_affine_unrotate(&rest, sinew_axis(1));
        axes->secondary = sinew_vec3_cross(axes->primary, axes->forward);
        return SINEW_OK;
    }
    int32_t forward = look->forward_axis / 2;
    if (forward == look->primary_rotation_axis) {
        return sinew_fail(build->error, SINEW_INVALID, "primary_rotation_axis",
                          "must not lie along forward_axis");
    }
    *axes = (sinew_sight_axes){sinew_direction(look->forward_axis),
                               sinew_axis(look->primary_rotation_axis),
                               sinew_axis(3 - forward - look->primary_rotation_axis)};
    return SINEW_OK;
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const look_at_settings *look = step->settings;
    const sinew_sight_axes *axes = &((const look_at_plan *)step->plan)->axes;
    sinew_sight sight;
    find_sight(step, pose, &sight);
    lane3x3 parent;
    sinew_vec3 eye = lane3_get(sight_eye((sinew_sight *[]){&sight}, &parent), 0);
    if (look->has_target) {
        sinew_vec3 target = sight.target;
        sinew_step_draw(step,
                        &(sinew_shape){SINEW_GIZMO_POINT, "target", "target", target, target});
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "target", NULL, eye, target});
    }
    for (int i = 0; look->use_angle_limitation && i < 4; i++) {
        float angle = (i < 2 ? sight.primary : sight.secondary)[i % 2].angle;
        sinew_quat turn =
            sinew_quat_about(i < 2 ? axes->primary : axes->secondary, i % 2 ? -angle : angle);
        sinew_vec3 edge =
            sinew_quat_rotate(sinew_quat_mul(sight.base->rotation, turn), axes->forward);
        edge = lane3_get(lane3x3_apply(&parent, lane3_all(edge)), 0);
        sinew_vec3 end = sinew_vec3_add_scaled(eye, edge, 0.25f);
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "limit", NULL, eye, end});
    }
}

const sinew_modifier_type sinew_look_at_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "look_at",
    .meaning =
        "Turns one bone toward a world point through two hinges, with limits and transitions. "
        "Godot: LookAtModifier3D.",
    .example = "{\"bone\": \"Head\", \"preset\": \"head_tracking\", \"target\": [1, 1.6, 2]}",
    .rows = rows,
    .settings_size = sizeof(look_at_settings),
    .state_fields = state_fields,
    .state_size = sizeof(look_at_state),
    .build = build,
    .step = step,
    .draw = draw,
};
