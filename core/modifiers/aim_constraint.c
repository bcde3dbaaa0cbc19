/* Points bones at other bones or at world points, at once and without limits. */

#include "math/algebra.h"
#include "modifiers/shared/constraint.h"
#include "modifiers/types.h"

typedef struct aim_entry {
    sinew_constraint common;
    int32_t forward_axis, primary_rotation_axis;
    bool use_euler, use_secondary_rotation;
} aim_entry;

typedef struct aim_settings {
    SINEW_LIST_OF(aim_entry) constraints;
} aim_settings;

static const sinew_row entry_rows[] = {
    SINEW_CONSTRAINT_ROWS(sinew_point_anchor_rows),
    {SINEW_ROW(CHOICE, aim_entry, forward_axis), .choices = SINEW_DIRECTION_NAMES, .initial = {2},
     .meaning = "The bone's own direction that comes to point at the reference."},
    {SINEW_ROW(BOOL, sinew_constraint, relative), .initial = {1}, .live = true,
     .meaning = "Turns from the animated rotation, not from rest."},
    {SINEW_ROW(BOOL, aim_entry, use_euler),
     .meaning = "Turns through two hinges, as look_at does, in place of the shortest arc."},
    {SINEW_ROW(CHOICE, aim_entry, primary_rotation_axis), .choices = SINEW_AXIS_NAMES,
     .meaning = "With use_euler: the first hinge, across forward_axis."},
    {SINEW_ROW(BOOL, aim_entry, use_secondary_rotation), .initial = {1}, .live = true,
     .meaning = "With use_euler: whether the second hinge turns too."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_LIST_ROW(aim_settings, constraints, entry_rows), .required = true,
     .max = SINEW_MAX_CONSTRAINTS, .meaning = "The entries, which run in order."},
    {0},
};

static sinew_status check_entry(const aim_entry *entry, sinew_error *error)
{
    if (entry->common.reference_bone == entry->common.apply_bone) {
        return sinew_fail(error, SINEW_INVALID, "reference_bone", "must not be apply_bone");
    }
    if (entry->use_euler && entry->forward_axis / 2 == entry->primary_rotation_axis) {
        return sinew_fail(error, SINEW_INVALID, "primary_rotation_axis",
                          "must not lie along forward_axis");
    }
    return SINEW_OK;
}

static sinew_status build(sinew_build *build)
{
    const aim_settings *aim = build->settings;
    build->cost = sinew_constraint_cost(aim->constraints.count);
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < aim->constraints.count; i++) {
        status = check_entry(&aim->constraints.items[i], build->error);
        sinew_fail_within(build->error, status, "constraints.%zu", i);
    }
    return status;
}

static sinew_quat through_hinges(const aim_entry *entry, sinew_vec3 forward, sinew_vec3 sight)
{
    sinew_vec3 primary = sinew_axis(entry->primary_rotation_axis);
    sinew_quat turn = sinew_quat_about(primary, sinew_vec3_angle_about(forward, sight, primary));
    if (!entry->use_secondary_rotation) {
        return turn;
    }
    sinew_vec3 secondary = sinew_vec3_cross(primary, forward);
    float pitch = sinew_vec3_angle_about(forward, sinew_quat_unrotate(turn, sight), secondary);
    return sinew_quat_mul(turn, sinew_quat_about(secondary, pitch));
}

static void aim(const sinew_step *step, sinew_pose *pose, const aim_entry *entry)
{
    sinew_bone bone = entry->common.apply_bone;
    sinew_vec3 point;
    if (!sinew_constraint_origin(step, pose, &entry->common, &point)) {
        return;
    }
    sinew_transform goal =
        (entry->common.relative ? sinew_pose_locals(pose) : sinew_rig_rest(step->rig))[bone];
    sinew_vec3 sight =
        sinew_quat_unrotate(goal.rotation, sinew_sight_in_parent(step, pose, bone, point));
    if (sinew_vec3_is_zero(sight)) {
        return;
    }
    sinew_vec3 forward = sinew_mirrored_direction(pose, bone, entry->forward_axis);
    sinew_quat turn =
        entry->use_euler ? through_hinges(entry, forward, sight) : sinew_quat_arc(forward, sight);
    goal.rotation = sinew_quat_unit(sinew_quat_mul(goal.rotation, turn));
    sinew_constraint_apply(pose, &entry->common, SINEW_CHANNEL_ROTATION, &goal);
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const aim_settings *settings = step->settings;
    for (size_t i = 0; i < settings->constraints.count; i++) {
        aim(step, pose, &settings->constraints.items[i]);
    }
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const aim_settings *settings = step->settings;
    for (size_t i = 0; i < settings->constraints.count; i++) {
        sinew_constraint_draw(step, pose, &settings->constraints.items[i].common, i);
    }
}

const sinew_modifier_type sinew_aim_constraint_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "aim_constraint",
    .meaning = "Points bones at other bones or at world points, with no limits and no easing. "
               "Godot: AimModifier3D.",
    .example = "{\"constraints\": [{\"apply_bone\": \"Head\", \"reference_bone\": \"LeftHand\", "
               "\"forward_axis\": \"+z\", \"amount\": 0.6}]}",
    .rows = rows,
    .settings_size = sizeof(aim_settings),
    .build = build,
    .step = step,
    .draw = draw,
};
