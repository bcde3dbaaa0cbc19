/* Moves foot proxies onto the ground that the client has found, and lowers the pelvis to suit.
 * Heights are along the character's up, from its root. */

#include "modifiers/shared/goal.h"
#include "modifiers/shared/motion.h"
#include "modifiers/shared/rows.h"
#include "modifiers/types.h"

#include <stdio.h>

enum { MAX_FEET = 16 };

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

typedef struct foot_state {
    float lift;
    sinew_vec3 normal; /* Shorter than a unit while it eases. */
} foot_state;

typedef struct foot_ik_state {
    float pelvis_drop;
    foot_state feet[];
} foot_ik_state;

static const sinew_vec3 up = {0, 1, 0};

static const sinew_row foot_rows[] = {
    {SINEW_ROW(BONE, foot_settings, bone), .required = true,
     .meaning = "The foot's proxy, which a later two_bone_ik or full_body_ik reaches for."},
    {SINEW_ROW(POINT, foot_settings, ground_point), SINEW_PRESENCE(foot_settings, has_point),
     .unit = "m", .live = true,
     .meaning = "The world point of the ground under the foot. Leave it out, or clear it, when "
                "the game's ray finds none."},
    {SINEW_ROW(VECTOR, foot_settings, ground_normal), SINEW_PRESENCE(foot_settings, has_normal),
     .live = true,
     .meaning = "The world normal there, of any length. Without one, the foot does not tilt."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, foot_ik_settings, pelvis),
     .meaning = "Sinks as far as the lowest foot does. Hips, if not given."},
    {SINEW_LIST_ROW(foot_ik_settings, feet, foot_rows), .required = true, .min = 1, .max = MAX_FEET,
     .meaning = "The feet, each with its ground."},
    {SINEW_ROW(NUMBER, foot_ik_settings, foot_height), .unit = "m", .initial = {0.1}, .max = 100,
     .live = true,
     .meaning = "The least height of a proxy above its ground. Rising ground lifts a foot to this "
                "at once, without easing."},
    {SINEW_ROW(NUMBER, foot_ik_settings, ray_offset), .unit = "m", .initial = {0.5}, .max = 100,
     .live = true, .meaning = "How far above or below the root a foot follows the ground."},
    {SINEW_ROW(NUMBER, foot_ik_settings, interp_speed), .unit = "1/s", .initial = {10}, .max = 1000,
     .live = true, .meaning = "How fast a foot eases to new ground. 0 snaps."},
    {SINEW_ROW(NUMBER, foot_ik_settings, max_tilt), .unit = "degrees", .initial = {45}, .max = 90,
     .live = true, .meaning = "The most that a foot tilts to a slope."},
    {SINEW_ROW(NUMBER, foot_ik_settings, foot_radius), .unit = "m", .initial = {0.05}, .max = 100,
     .live = true,
     .meaning = "Of the sphere that the game casts to find the ground. It is kept for the game to "
                "read, and drawn, but moves nothing."},
    {SINEW_ROW(INTEGER, foot_ik_settings, layer_mask), .initial = {-1}, .min = INT32_MIN,
     .max = INT32_MAX, .live = true,
     .meaning = "The layers that the game casts against, likewise kept for it; -1 is all."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(foot_ik_state, pelvis_drop), .meaning = "Metres by which the pelvis has sunk."},
    {0},
};

static sinew_status check_foot(const sinew_build *build, size_t index)
{
    const foot_ik_settings *ik = build->settings;
    const sinew_bone *pelvis = build->plan;
    sinew_bone bone = ik->feet.items[index].bone;
    const char *name = sinew_rig_bone_name(build->rig, bone);
    if (sinew_rig_descends(build->rig, *pelvis, bone)) {
        return sinew_fail(build->error, SINEW_INVALID, "bone", "\"%s\" carries the pelvis", name);
    }
    for (size_t i = 0; i < index; i++) {
        sinew_bone other = ik->feet.items[i].bone;
        if (sinew_rig_descends(build->rig, other, bone) ||
            sinew_rig_descends(build->rig, bone, other)) {
            return sinew_fail(build->error, SINEW_INVALID, "bone",
                              "\"%s\" is, carries or rides on the bone of foot %zu", name, i);
        }
    }
    return SINEW_OK;
}

static sinew_status build(sinew_build *build)
{
    const foot_ik_settings *ik = build->settings;
    sinew_status status = sinew_plan_bone(build, ik->pelvis, "pelvis", "Hips");
    for (size_t i = 0; status == SINEW_OK && i < ik->feet.count; i++) {
        status = sinew_fail_within(build->error, check_foot(build, i), "feet.%zu", i);
    }
    if (status != SINEW_OK) {
        return status;
    }
    size_t bones = ik->feet.count + 1;
    build->cost = (sinew_build_cost){.tick = 0.15 * (double)bones, .climbs = bones, .moves = bones};
    size_t floats = ik->feet.count * (sizeof(foot_state) / sizeof(float));
    return sinew_build_state(build, &(sinew_state_field){"footings", SINEW_STATE_FLOATS,
                                                         offsetof(foot_ik_state, feet), floats});
}

static float ground_height(const sinew_step *step, const foot_settings *foot)
{
    const foot_ik_settings *ik = step->settings;
    float height = foot->has_point ? sinew_step_point(step, foot->ground_point).y : 0;
    return sinew_clamp(height, -ik->ray_offset, ik->ray_offset);
}

/* A normal goes into skeleton space by the transpose, so it is multiplied by the root's scale. */
static sinew_vec3 ground_normal(const sinew_step *step, const foot_settings *foot)
{
    sinew_vec3 scale = step->root.scale;
    sinew_vec3 size = {fabsf(scale.x), fabsf(scale.y), fabsf(scale.z)};
    sinew_vec3 normal =
        sinew_vec3_unit(sinew_vec3_mul(sinew_step_vector(step, foot->ground_normal), size));
    return foot->has_point && !sinew_vec3_is_zero(normal) ? normal : up;
}

/* The lift counts from the root, so it travels with it; the normal belongs to the world. */
static void ease(const sinew_step *step, const foot_settings *foot, float share, foot_state *state)
{
    sinew_vec3 normal = step->first ? up : sinew_affine_vector(&step->carry, state->normal);
    state->normal = sinew_vec3_sanitise(sinew_vec3_lerp(normal, ground_normal(step, foot), share));
    state->lift = sinew_sanitise(sinew_lerp(state->lift, ground_height(step, foot), share));
}

static void tilt(sinew_pose *pose, sinew_bone bone, sinew_vec3 normal, float most)
{
    sinew_vec3 turn = sinew_vec3_limit(sinew_quat_to_vector(sinew_quat_arc(up, normal)), most);
    if (!sinew_vec3_is_zero(turn)) {
        sinew_pose_swing(pose, bone, up, sinew_quat_rotate(sinew_quat_from_vector(turn), up));
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const foot_ik_settings *ik = step->settings;
    const sinew_bone *pelvis = step->plan;
    foot_ik_state *state = step->state;
    float share = sinew_ease_share(ik->interp_speed, step->seconds);
    state->pelvis_drop = 0;
    for (size_t i = 0; i < ik->feet.count; i++) {
        ease(step, &ik->feet.items[i], share, &state->feet[i]);
        state->pelvis_drop = sinew_max(-state->feet[i].lift, state->pelvis_drop);
    }
    for (size_t i = 0; i < ik->feet.count; i++) {
        const foot_settings *foot = &ik->feet.items[i];
        float rise = state->feet[i].lift;
        if (foot->has_point) {
            float lowest = ground_height(step, foot) + ik->foot_height;
            rise = sinew_max(lowest - sinew_pose_global(pose, foot->bone)->origin.y, rise);
        }
        if (sinew_rig_descends(step->rig, foot->bone, *pelvis)) {
            rise += state->pelvis_drop;
        }
        sinew_shift_bone(pose, foot->bone, (sinew_vec3){0, rise, 0});
        tilt(pose, foot->bone, state->feet[i].normal, ik->max_tilt * SINEW_RADIANS_PER_DEGREE);
    }
    sinew_shift_bone(pose, *pelvis, (sinew_vec3){0, -state->pelvis_drop, 0});
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const foot_ik_settings *ik = step->settings;
    for (size_t i = 0; i < ik->feet.count; i++) {
        const foot_settings *foot = &ik->feet.items[i];
        if (!foot->has_point) {
            continue;
        }
        char path[SINEW_MAX_PATH + 1];
        snprintf(path, sizeof path, "feet.%zu.ground_point", i);
        sinew_vec3 ground = sinew_step_point(step, foot->ground_point);
        sinew_vec3 normal = ground_normal(step, foot), above = sinew_vec3_add(ground, normal);
        sinew_draw_goal(step, "target", path, sinew_pose_global(pose, foot->bone)->origin, ground);
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_PLANE, "collider", NULL, ground, above});
        sinew_vec3 centre = sinew_vec3_add_scaled(ground, normal, ik->foot_radius);
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_SPHERE, "limit", "foot_radius", centre,
                                             centre, ik->foot_radius});
    }
}

const sinew_modifier_type sinew_foot_ik_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "foot_ik",
    .meaning = "Moves foot proxies onto uneven ground and lowers the pelvis, ahead of the IK that "
               "bends the legs. The game casts the rays. CAS: Foot IK.",
    .example = "{\"feet\": [{\"bone\": \"LeftFootProxy\", \"ground_point\": [0.1, 0.15, 0]}, "
               "{\"bone\": \"RightFootProxy\", \"ground_point\": [-0.1, -0.1, 0], "
               "\"ground_normal\": [-0.3, 1, 0]}]}",
    .rows = rows,
    .settings_size = sizeof(foot_ik_settings),
    .state_fields = state_fields,
    .state_size = sizeof(foot_ik_state),
    .build = build,
    .step = step,
    .draw = draw,
};
