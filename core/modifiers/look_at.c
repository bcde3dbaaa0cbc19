/* Turns one bone toward a world point through two hinges, as Godot's LookAtModifier3D does. */

#include <sinew/easing.h>

#include "math/algebra.h"
#include "modifiers/shared/rows.h"
#include "modifiers/types.h"

enum { FROM_SELF, FROM_BONE, FROM_EXTERNAL };

typedef struct limit {
    float angle; /* Degrees. */
    float damp_threshold;
} limit;

typedef struct hinge_limits {
    limit span, positive, negative;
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

/* In the bone's own space. */
typedef struct look_at_plan {
    sinew_vec3 forward, primary, secondary;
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
     offsetof(look_at_settings, member) + offsetof(limit, damp_threshold),                         \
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

static sinew_status build(sinew_build *build)
{
    const look_at_settings *look = build->settings;
    look_at_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    build->plan = plan;
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->cost = (sinew_build_cost){.tick = 0.17, .climbs = 2, .moves = 1};
    build->state_key = (uint64_t)look->bone; /* Not origin_bone, which it only reads. */
    if (look->axes_from_rest) {
        sinew_affine rest = sinew_affine_rigid(&sinew_rig_rest_in_skeleton(build->rig)[look->bone]);
        sinew_vec3 ahead = sinew_quat_rotate(sinew_rig_facing(build->rig), sinew_axis(2));
        plan->forward = sinew_affine_unrotate(&rest, ahead);
        plan->primary = sinew_affine_unrotate(&rest, sinew_axis(1));
        plan->secondary = sinew_vec3_cross(plan->primary, plan->forward);
        return SINEW_OK;
    }
    int32_t forward = look->forward_axis / 2;
    if (forward == look->primary_rotation_axis) {
        return sinew_fail(build->error, SINEW_INVALID, "primary_rotation_axis",
                          "must not lie along forward_axis");
    }
    *plan =
        (look_at_plan){sinew_direction(look->forward_axis), sinew_axis(look->primary_rotation_axis),
                       sinew_axis(3 - forward - look->primary_rotation_axis)};
    return SINEW_OK;
}

/* In radians. */
static limit limit_toward(const look_at_settings *look, const hinge_limits *hinge, float angle)
{
    limit side = look->symmetry_limitation ? hinge->span
                 : angle < 0               ? hinge->negative
                                           : hinge->positive;
    side.angle *=
        look->symmetry_limitation ? SINEW_RADIANS_PER_DEGREE / 2 : SINEW_RADIANS_PER_DEGREE;
    return side;
}

/* Past the threshold the angle follows a quadratic Bezier curve, which leaves at full speed and
 * comes to rest on the limit when the target is straight behind. */
static float limited(const look_at_settings *look, const hinge_limits *hinge, float angle,
                     look_at_state *state)
{
    if (!look->use_angle_limitation) {
        return angle;
    }
    limit side = limit_toward(look, hinge, angle);
    float free = side.damp_threshold * side.angle, room = side.angle - free;
    float x = fabsf(angle), result = sinew_min(x, side.angle);
    if (room > 0 && x > free) {
        float root =
            sinew_sqrt(sinew_max(0, room * room + (SINEW_PI - side.angle - room) * (x - free)));
        float left = 1 - (x - free) / (room + root);
        result = side.angle - room * left * left;
    }
    state->within_limits &= x <= side.angle;
    return angle < 0 ? -result : result;
}

static sinew_quat aim(const look_at_settings *look, const look_at_plan *plan, look_at_state *state)
{
    float yaw = sinew_vec3_angle_about(plan->forward, state->direction, plan->primary);
    sinew_quat turn = sinew_quat_about(plan->primary, limited(look, &look->primary, yaw, state));
    if (!look->use_secondary_rotation) {
        return turn;
    }
    /* With the whole yaw undone, the direction has no part along the second hinge. */
    float height = sinew_vec3_dot(state->direction, plan->primary);
    float level = sinew_vec3_length(sinew_vec3_flatten(state->direction, plan->primary));
    float handedness =
        sinew_vec3_dot(plan->secondary, sinew_vec3_cross(plan->forward, plan->primary));
    float pitch = sinew_atan2(height * handedness, level);
    return sinew_quat_mul(
        turn, sinew_quat_about(plan->secondary, limited(look, &look->secondary, pitch, state)));
}

/* The parent's axes, at the place of the bone. */
static sinew_affine seat_of(const sinew_step *step, sinew_pose *pose, const sinew_transform *base)
{
    const look_at_settings *look = step->settings;
    const sinew_affine *parent = sinew_pose_global(pose, sinew_rig_parent(step->rig, look->bone));
    sinew_affine seat = sinew_affine_rigid(parent);
    seat.origin = sinew_affine_point(parent, base->translation);
    return seat;
}

static sinew_vec3 eye_of(const sinew_step *step, sinew_pose *pose, const sinew_affine *seat)
{
    const look_at_settings *look = step->settings;
    sinew_affine frame = *seat;
    if (look->origin_from == FROM_BONE && look->origin_bone != SINEW_NO_BONE) {
        frame = sinew_affine_rigid(sinew_pose_global(pose, look->origin_bone));
    } else if (look->origin_from == FROM_EXTERNAL &&
               sinew_anchor_is_given(&look->origin_external)) {
        frame = sinew_anchor_frame(step, &look->origin_external);
    }
    return sinew_affine_point(&frame, look->origin_offset);
}

static const sinew_transform *base_of(const sinew_step *step, const sinew_pose *pose)
{
    const look_at_settings *look = step->settings;
    return &(look->relative ? sinew_pose_locals(pose) : sinew_rig_rest(step->rig))[look->bone];
}

/* Updates the state's direction, and returns the rotation that the bone is headed for. */
static sinew_quat find_goal(const sinew_step *step, sinew_pose *pose)
{
    const look_at_settings *look = step->settings;
    const look_at_plan *plan = step->plan;
    look_at_state *state = step->state;
    sinew_quat incoming = sinew_pose_locals(pose)[look->bone].rotation;
    state->within_limits = true;
    if (!look->has_target) {
        return incoming;
    }
    const sinew_transform *base = base_of(step, pose);
    sinew_affine seat = seat_of(step, pose, base);
    sinew_vec3 sight =
        sinew_vec3_sub(sinew_step_point(step, look->target), eye_of(step, pose, &seat));
    sinew_vec3 in_parent = sinew_vec3_unit(sinew_affine_unrotate(&seat, sight));
    state->direction = sinew_quat_unrotate(base->rotation, in_parent);

    /* Godot looks for the pole in the parent's space; settings made for it expect the same. */
    sinew_vec3 off_pole =
        sinew_vec3_flatten(look->axes_from_rest ? state->direction : in_parent, plan->primary);
    if (sinew_max(sinew_max(fabsf(off_pole.x), fabsf(off_pole.y)), fabsf(off_pole.z)) < 1e-5f) {
        state->direction = (sinew_vec3){0, 0, 0};
        return incoming;
    }
    return sinew_quat_mul(base->rotation, aim(look, plan, state));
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
    sinew_affine axes = {plan->forward, plan->primary, plan->secondary, {0, 0, 0}};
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

static void step(const sinew_step *step, sinew_pose *pose)
{
    const look_at_settings *look = step->settings;
    look_at_state *state = step->state;
    if (step->first) {
        state->output = sinew_pose_locals(pose)[look->bone].rotation;
    }
    sinew_vec3 before = state->direction;
    sinew_quat goal = find_goal(step, pose);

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

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const look_at_settings *look = step->settings;
    const look_at_plan *plan = step->plan;
    const sinew_transform *base = base_of(step, pose);
    sinew_affine seat = seat_of(step, pose, base);
    sinew_vec3 eye = eye_of(step, pose, &seat);
    if (look->has_target) {
        sinew_vec3 target = sinew_step_point(step, look->target);
        sinew_step_draw(step,
                        &(sinew_shape){SINEW_GIZMO_POINT, "target", "target", target, target});
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "target", NULL, eye, target});
    }
    for (int i = 0; look->use_angle_limitation && i < 4; i++) {
        float sign = i % 2 ? -1 : 1;
        limit side = limit_toward(look, i < 2 ? &look->primary : &look->secondary, sign);
        sinew_quat turn =
            sinew_quat_about(i < 2 ? plan->primary : plan->secondary, sign * side.angle);
        sinew_vec3 edge = sinew_quat_rotate(sinew_quat_mul(base->rotation, turn), plan->forward);
        sinew_vec3 end = sinew_vec3_add_scaled(eye, sinew_affine_vector(&seat, edge), 0.25f);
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
