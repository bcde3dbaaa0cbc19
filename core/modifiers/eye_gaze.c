/* The look-at of VRM 1.0: one yaw and pitch for both eyes, passed through four range maps. */

#include "modifiers/shared/goal.h"
#include "modifiers/types.h"

enum { BONES, EXPRESSIONS };

typedef struct range_map {
    float input, output;
} range_map;

typedef struct gaze_settings {
    sinew_point target;
    bool has_target;
    const char *source_bone;
    int32_t drives;
    sinew_bone left_eye, right_eye;
    sinew_vec3 offset;
    range_map inner, outer, down, up;
} gaze_settings;

typedef struct gaze_plan {
    sinew_bone head, eyes[2], source;
    /* From the space in which the gaze is measured, where ahead is +Z, into each bone's own. */
    sinew_quat to_head, to_eyes[2];
} gaze_plan;

typedef struct gaze_state {
    float yaw, pitch; /* Degrees. */
    float look_left, look_right, look_down, look_up;
} gaze_state;

static const sinew_row map_rows[] = {
    {SINEW_ROW(NUMBER, range_map, input), .unit = "degrees", .initial = {90}, .max = 180,
     .live = true, .meaning = "The angle of the gaze at which the output is full."},
    {SINEW_ROW(NUMBER, range_map, output), .initial = {10}, .max = 180, .live = true,
     .meaning = "The full output: degrees of a bone, or the weight of an expression."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(POINT, gaze_settings, target), SINEW_PRESENCE(gaze_settings, has_target),
     .unit = "m", .live = true,
     .meaning = "The world point to look at. Without it or source_bone, the eyes keep their pose."},
    {SINEW_ROW(NAME, gaze_settings, source_bone),
     .meaning = "A bone of the source rig whose local rotation is the gaze while there is no "
                "target, as in a VRM Animation."},
    {SINEW_ROW(CHOICE, gaze_settings, drives), .choices = "bones expressions",
     .meaning = "Turns the eyes' bones, or gives weights as readouts."},
    {SINEW_ROW(BONE, gaze_settings, left_eye),
     .meaning = "LeftEye, if not given. A rig may lack it."},
    {SINEW_ROW(BONE, gaze_settings, right_eye), .meaning = "RightEye, likewise."},
    {SINEW_ROW(VECTOR, gaze_settings, offset), .unit = "m",
     .meaning = "Where the line of sight begins, in the head's own space."},
    {SINEW_ROW(GROUP, gaze_settings, inner), .rows = map_rows,
     .meaning = "For an eye that turns toward the nose."},
    {SINEW_ROW(GROUP, gaze_settings, outer), .rows = map_rows,
     .meaning = "For one that turns away from it, and for expressions to both sides."},
    {SINEW_ROW(GROUP, gaze_settings, down), .rows = map_rows, .meaning = "For looking down."},
    {SINEW_ROW(GROUP, gaze_settings, up), .rows = map_rows, .meaning = "For looking up."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(gaze_state, yaw), .meaning = "Degrees of the gaze to the head's left."},
    {SINEW_FLOATS(gaze_state, pitch), .meaning = "Degrees of it downward."},
    {SINEW_FLOATS(gaze_state, look_left), .meaning = "For expressions: the weight of lookLeft."},
    {SINEW_FLOATS(gaze_state, look_right), .meaning = "Of lookRight."},
    {SINEW_FLOATS(gaze_state, look_down), .meaning = "Of lookDown."},
    {SINEW_FLOATS(gaze_state, look_up), .meaning = "Of lookUp."},
    {0},
};

static sinew_bone find_bone(const sinew_rig *rig, sinew_bone given, const char *role,
                            sinew_quat *to_bone)
{
    sinew_bone bone =
        given != SINEW_NO_BONE ? given : sinew_rig_role_bone(rig, sinew_humanoid_find(role));
    if (bone != SINEW_NO_BONE) {
        sinew_quat rest = sinew_affine_rotation(&sinew_rig_rest_in_skeleton(rig)[bone]);
        *to_bone = sinew_quat_mul(sinew_quat_inverse(rest), sinew_rig_facing(rig));
    }
    return bone;
}

static sinew_status build(sinew_build *build)
{
    const gaze_settings *gaze = build->settings;
    gaze_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->plan = plan;
    build->cost = (sinew_build_cost){.tick = 0.4, .climbs = 1, .moves = 2};
    plan->head = find_bone(build->rig, SINEW_NO_BONE, "Head", &plan->to_head);
    plan->eyes[0] = find_bone(build->rig, gaze->left_eye, "LeftEye", &plan->to_eyes[0]);
    plan->eyes[1] = find_bone(build->rig, gaze->right_eye, "RightEye", &plan->to_eyes[1]);
    plan->source = SINEW_NO_BONE;
    if (plan->head == SINEW_NO_BONE) {
        return sinew_fail(build->error, SINEW_INVALID, NULL, "needs a humanoid map with a Head");
    }
    if (!gaze->source_bone) {
        return SINEW_OK;
    }
    if (!build->source_rig) {
        return sinew_fail(build->error, SINEW_INVALID, "source_bone", "needs a source_rig");
    }
    sinew_status status =
        sinew_rig_require(build->source_rig, gaze->source_bone, &plan->source, build->error);
    return status == SINEW_OK ? status : sinew_fail_within(build->error, status, "source_bone");
}

/* 0 for an angle that goes the other way. */
static float mapped(range_map map, float angle)
{
    if (!(angle > 0)) {
        return 0;
    }
    return angle < map.input ? angle / map.input * map.output : map.output;
}

static sinew_vec3 origin_of(const sinew_step *step, sinew_pose *pose)
{
    const gaze_settings *gaze = step->settings;
    const gaze_plan *plan = step->plan;
    return sinew_affine_point(sinew_pose_global(pose, plan->head), gaze->offset);
}

static sinew_vec3 line_of_sight(const sinew_step *step, sinew_pose *pose)
{
    const gaze_settings *gaze = step->settings;
    const gaze_plan *plan = step->plan;
    if (!gaze->has_target) {
        return sinew_quat_rotate(sinew_pose_locals(step->source)[plan->source].rotation,
                                 sinew_axis(2));
    }
    sinew_vec3 sight = sinew_vec3_sub(sinew_step_point(step, gaze->target), origin_of(step, pose));
    return sinew_quat_unrotate(
        sinew_quat_mul(sinew_pose_global_rotation(pose, plan->head), plan->to_head),
        sinew_within_range(sight));
}

static void turn_eye(const sinew_step *step, sinew_pose *pose, int side, float yaw, float pitch)
{
    const gaze_plan *plan = step->plan;
    sinew_bone eye = plan->eyes[side];
    if (eye == SINEW_NO_BONE) {
        return;
    }
    sinew_quat turn =
        sinew_quat_mul(sinew_quat_about(sinew_axis(1), yaw * SINEW_RADIANS_PER_DEGREE),
                       sinew_quat_about(sinew_axis(0), pitch * SINEW_RADIANS_PER_DEGREE));
    turn = sinew_quat_mul(sinew_quat_mul(plan->to_eyes[side], turn),
                          sinew_quat_inverse(plan->to_eyes[side]));
    sinew_pose_set_rotation(
        pose, eye, sinew_quat_unit(sinew_quat_mul(sinew_rig_rest(step->rig)[eye].rotation, turn)));
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const gaze_settings *gaze = step->settings;
    const gaze_plan *plan = step->plan;
    gaze_state *state = step->state;
    *state = (gaze_state){0};
    if (!gaze->has_target && plan->source == SINEW_NO_BONE) {
        return;
    }
    sinew_vec3 sight = line_of_sight(step, pose);
    float level = sinew_sqrt(sight.x * sight.x + sight.z * sight.z);
    float yaw = state->yaw = sinew_atan2(sight.x, sight.z) / SINEW_RADIANS_PER_DEGREE;
    float pitch = state->pitch = sinew_atan2(-sight.y, level) / SINEW_RADIANS_PER_DEGREE;
    float left = mapped(gaze->outer, yaw), right = mapped(gaze->outer, -yaw);
    float down = mapped(gaze->down, pitch), up = mapped(gaze->up, -pitch);
    if (gaze->drives == BONES) {
        turn_eye(step, pose, 0, left - mapped(gaze->inner, -yaw), down - up);
        turn_eye(step, pose, 1, mapped(gaze->inner, yaw) - right, down - up);
        return;
    }
    state->look_left = step->weight * sinew_min(left, 1);
    state->look_right = step->weight * sinew_min(right, 1);
    state->look_down = step->weight * sinew_min(down, 1);
    state->look_up = step->weight * sinew_min(up, 1);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const gaze_settings *gaze = step->settings;
    if (gaze->has_target) {
        sinew_draw_goal(step, "target", "target", origin_of(step, pose),
                        sinew_step_point(step, gaze->target));
    }
}

const sinew_modifier_type sinew_eye_gaze_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "eye_gaze",
    .meaning =
        "Turns a humanoid's eyes part of the way toward a point, or gives the weights of the "
        "expressions that do. Importing a VRM file makes one. VRM: lookAt.",
    .example = "{\"target\": [1, 1.6, 2], \"offset\": [0, 0.06, 0]}",
    .rows = rows,
    .settings_size = sizeof(gaze_settings),
    .state_fields = state_fields,
    .state_size = sizeof(gaze_state),
    .build = build,
    .step = step,
    .draw = draw,
};
