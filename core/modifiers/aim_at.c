/* Points one bone at a world target, with the bones that carry it sharing the turn. */

#include "modifiers/shared/goal.h"
#include "modifiers/types.h"

enum { MAX_SUPPORTS = 32 };

#define SHUT 1e-4f /* A closing gate that is below this has closed. */

typedef struct aim_settings {
    sinew_bone aim_bone;
    SINEW_LIST_OF(sinew_bone) support_bones;
    sinew_point target;
    bool has_target;
    bool enabled;
    sinew_vec3 forward_axis;
    float max_aim_distance, max_aim_pitch, max_aim_yaw;
    float smoothing;
} aim_settings;

typedef struct aim_plan {
    sinew_bone bones[MAX_SUPPORTS + 1]; /* Parents first, and so the aim bone last. */
    size_t count;
    sinew_quat facing;
} aim_plan;

typedef struct aim_state {
    sinew_vec3 point;
    float gate;
} aim_state;

static const sinew_row support_rows[] = {
    {SINEW_ITEM_ROW(BONE), .meaning = "A bone that carries aim_bone."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, aim_settings, aim_bone), .required = true, .meaning = "The bone that aims."},
    {SINEW_LIST_ROW(aim_settings, support_bones, support_rows), .max = MAX_SUPPORTS,
     .meaning = "Ancestors that take an equal share of the turn, in any order."},
    {SINEW_ROW(POINT, aim_settings, target), SINEW_PRESENCE(aim_settings, has_target), .unit = "m",
     .live = true, .meaning = "The world point to aim at. Without one, the aim fades out."},
    {SINEW_ROW(BOOL, aim_settings, enabled), .initial = {1}, .live = true,
     .meaning = "False fades the aim out, where active would cut it off."},
    {SINEW_ROW(DIRECTION, aim_settings, forward_axis), .initial = {0, 0, 1}, .live = true,
     .meaning = "The aim bone's own direction that comes to point at the target."},
    {SINEW_ROW(NUMBER, aim_settings, max_aim_distance), .unit = "m", .initial = {20}, .min = 0.001,
     .max = 1e6, .live = true, .meaning = "The aim fades out for a target farther than this."},
    {SINEW_ROW(NUMBER, aim_settings, max_aim_pitch), .unit = "degrees", .initial = {60}, .max = 180,
     .live = true, .meaning = "Likewise for one this far above or below the character's forward."},
    {SINEW_ROW(NUMBER, aim_settings, max_aim_yaw), .unit = "degrees", .initial = {90}, .max = 180,
     .live = true, .meaning = "Likewise for one this far to either side of it."},
    {SINEW_ROW(NUMBER, aim_settings, smoothing), .unit = "1/s", .initial = {10}, .max = 1000,
     .live = true, .meaning = "How fast the aim follows its target, and fades. 0 snaps."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(aim_state, point)},
    {SINEW_FLOATS(aim_state, gate), .meaning = "How far the aim has faded in, from 0 to 1."},
    {0},
};

/* Puts a bone into the plan, above those that it carries. Returns what is wrong, or NULL. */
static const char *add_support(const sinew_rig *rig, aim_plan *plan, sinew_bone bone)
{
    size_t place = plan->count++;
    for (; place > 0 && sinew_rig_descends(rig, plan->bones[place - 1], bone); place--) {
        if (plan->bones[place - 1] == bone) {
            return "is named twice";
        }
        plan->bones[place] = plan->bones[place - 1];
    }
    plan->bones[place] = bone;
    return place + 1 == plan->count ? "is not an ancestor of aim_bone" : NULL;
}

static sinew_status build(sinew_build *build)
{
    const aim_settings *aim = build->settings;
    aim_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->plan = plan;
    size_t bones = aim->support_bones.count + 1;
    build->cost =
        (sinew_build_cost){.tick = 0.1 + 0.2 * (double)bones, .climbs = bones, .moves = bones};
    *plan = (aim_plan){{aim->aim_bone}, 1, sinew_rig_facing(build->rig)};
    for (size_t i = 0; i < aim->support_bones.count; i++) {
        sinew_bone bone = aim->support_bones.items[i];
        const char *fault = add_support(build->rig, plan, bone);
        if (fault) {
            sinew_fail(build->error, SINEW_INVALID, NULL, "\"%s\" %s",
                       sinew_rig_bone_name(build->rig, bone), fault);
            return sinew_fail_within(build->error, SINEW_INVALID, "support_bones.%zu", i);
        }
    }
    return SINEW_OK;
}

static bool is_in_range(const aim_settings *aim, const aim_plan *plan, sinew_vec3 sight)
{
    sinew_vec3 v = sinew_quat_unrotate(plan->facing, sight);
    float yaw = sinew_atan2(fabsf(v.x), v.z);
    float pitch = sinew_atan2(fabsf(v.y), sinew_sqrt(v.x * v.x + v.z * v.z));
    return sinew_vec3_length(sight) <= aim->max_aim_distance &&
           yaw <= aim->max_aim_yaw * SINEW_RADIANS_PER_DEGREE &&
           pitch <= aim->max_aim_pitch * SINEW_RADIANS_PER_DEGREE;
}

static void follow_target(const sinew_step *step, sinew_pose *pose)
{
    const aim_settings *aim = step->settings;
    aim_state *state = step->state;
    float share = sinew_ease_share(aim->smoothing, step->seconds);
    sinew_vec3 target = sinew_within_range(sinew_step_point(step, aim->target));
    sinew_vec3 sight = sinew_vec3_sub(target, sinew_pose_global(pose, aim->aim_bone)->origin);
    bool open = aim->has_target && aim->enabled && is_in_range(aim, step->plan, sight);
    /* A cancelled aim fades from where it was on the body. To follow its target then would whip the
     * bone round toward the very thing that it must not turn to. */
    if (open) {
        sinew_vec3 last = sinew_affine_point(&step->carry, state->point);
        /* An aim that is only now fading in has no earlier point to come from. */
        state->point = sinew_within_range(
            state->gate > 0 && share < 1 ? sinew_vec3_lerp(last, target, share) : target);
    }
    state->gate = sinew_lerp(state->gate, open ? 1 : 0, share);
    state->gate = !open && state->gate < SHUT ? 0 : state->gate;
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const aim_settings *aim = step->settings;
    const aim_plan *plan = step->plan;
    const aim_state *state = step->state;
    follow_target(step, pose);
    if (state->gate == 0) {
        return;
    }
    const sinew_transform *locals = sinew_pose_locals(pose);
    sinew_quat gated[MAX_SUPPORTS + 1];
    for (size_t i = 0; i < plan->count; i++) {
        const sinew_affine *frame = sinew_pose_global(pose, aim->aim_bone);
        sinew_vec3 forward = sinew_affine_vector(frame, aim->forward_axis);
        sinew_quat whole = sinew_quat_arc(forward, sinew_vec3_sub(state->point, frame->origin));
        sinew_quat part =
            sinew_quat_slerp(sinew_quat_identity(), whole, 1 / (float)(plan->count - i));
        sinew_quat incoming = locals[plan->bones[i]].rotation;
        sinew_pose_swing(pose, plan->bones[i], forward, sinew_quat_rotate(part, forward));
        gated[i] = sinew_quat_slerp(incoming, locals[plan->bones[i]].rotation, state->gate);
    }
    sinew_pose_set_rotations(pose, plan->bones, gated, plan->count);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const aim_settings *aim = step->settings;
    const aim_plan *plan = step->plan;
    sinew_vec3 eye = sinew_pose_global(pose, aim->aim_bone)->origin;
    if (aim->has_target) {
        sinew_draw_goal(step, "target", "target", eye, sinew_step_point(step, aim->target));
    }
    for (int i = 0; i < 4; i++) {
        float degrees = i < 2 ? aim->max_aim_yaw : sinew_min(aim->max_aim_pitch, 90);
        sinew_quat turn = sinew_quat_about(sinew_axis(i < 2 ? 1 : 0),
                                           (i % 2 ? -degrees : degrees) * SINEW_RADIANS_PER_DEGREE);
        sinew_vec3 edge = sinew_quat_rotate(sinew_quat_mul(plan->facing, turn), sinew_axis(2));
        sinew_vec3 end = sinew_vec3_add_scaled(eye, edge, SINEW_POINTER_LENGTH);
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "limit", NULL, eye, end});
    }
}

const sinew_modifier_type sinew_aim_at_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "aim_at",
    .meaning = "Points a bone at a world target, helped by the bones that carry it. A target "
               "beyond a maximum cancels the aim; it is not clamped. CAS: Aim At.",
    .example = "{\"aim_bone\": \"Head\", \"support_bones\": [\"Spine\", \"Chest\"], "
               "\"target\": [2, 2, 3]}",
    .rows = rows,
    .settings_size = sizeof(aim_settings),
    .state_fields = state_fields,
    .state_size = sizeof(aim_state),
    .build = build,
    .step = step,
    .draw = draw,
};
