/* Drives one number of a bone's local pose from one number of another's. */

#include "math/algebra.h"
#include "modifiers/shared/constraint.h"
#include "modifiers/types.h"

/* One number of a local pose, and a range of it in metres, degrees or times. */
typedef struct scalar {
    int32_t transform_mode, axis;
    float range_min, range_max;
} scalar;

typedef struct convert_entry {
    sinew_constraint common;
    scalar reference, apply;
} convert_entry;

typedef struct convert_settings {
    SINEW_LIST_OF(convert_entry) constraints;
} convert_settings;

#define PART(kind, side, member)                                                                   \
    .name = #side "_" #member, SINEW_ROW_##kind,                                                   \
    offsetof(convert_entry, side) + offsetof(scalar, member)
#define RANGE(side, member) PART(NUMBER, side, member), .min = -1e6, .max = 1e6, .live = true

static const sinew_row entry_rows[] = {
    SINEW_CONSTRAINT_ROWS(sinew_anchor_rows),
    {PART(CHOICE, reference, transform_mode), .choices = SINEW_CHANNEL_NAMES,
     .meaning = "What is read: metres along the axis, degrees of twist about it, or its scale."},
    {PART(CHOICE, reference, axis), .choices = SINEW_AXIS_NAMES, .meaning = "That axis."},
    {RANGE(reference, range_min), .meaning = "The reading that gives apply_range_min."},
    {RANGE(reference, range_max),
     .meaning = "The reading that gives apply_range_max. Readings beyond the two are clamped. If "
                "they are equal, the result steps from one end to the other above them."},
    {PART(CHOICE, apply, transform_mode), .choices = SINEW_CHANNEL_NAMES,
     .meaning = "What is written, in the same units. A rotation replaces the whole rotation."},
    {PART(CHOICE, apply, axis), .choices = SINEW_AXIS_NAMES, .meaning = "Its axis."},
    {RANGE(apply, range_min), .meaning = "The result at one end."},
    {RANGE(apply, range_max), .meaning = "The result at the other."},
    SINEW_TRANSFER_ROWS,
    {0},
};

static const sinew_row rows[] = {
    {SINEW_LIST_ROW(convert_settings, constraints, entry_rows), .required = true,
     .max = SINEW_MAX_CONSTRAINTS, .meaning = "The entries, which run in order."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const convert_settings *settings = build->settings;
    build->cost = sinew_constraint_cost(settings->constraints.count);
    return SINEW_OK;
}

static float *part_of(sinew_vec3 *v, int32_t axis)
{
    return axis == 0 ? &v->x : axis == 1 ? &v->y : &v->z;
}

static float metres_per_unit(sinew_pose *pose, sinew_bone space, int32_t axis)
{
    return sinew_vec3_length(sinew_affine_vector(sinew_pose_global(pose, space), sinew_axis(axis)));
}

static float read_scalar(sinew_pose *pose, sinew_reading reading, const scalar *which)
{
    switch (which->transform_mode) {
    case SINEW_CHANNEL_POSITION:
        return *part_of(&reading.value.translation, which->axis) *
               metres_per_unit(pose, reading.parent, which->axis);
    case SINEW_CHANNEL_ROTATION:
        return sinew_quat_twist(reading.value.rotation, sinew_axis(which->axis)) /
               SINEW_RADIANS_PER_DEGREE;
    default:
        return *part_of(&reading.value.scale, which->axis);
    }
}

static float remap(const convert_entry *entry, float x)
{
    float low = entry->reference.range_min, high = entry->reference.range_max;
    float share = low == high ? (float)(x > low) : sinew_clamp((x - low) / (high - low), 0, 1);
    return sinew_lerp(entry->apply.range_min, entry->apply.range_max, share);
}

static void write_scalar(const sinew_step *step, sinew_pose *pose, const convert_entry *entry,
                         float x)
{
    sinew_bone bone = entry->common.apply_bone;
    int32_t axis = entry->apply.axis;
    sinew_transform change = SINEW_IDENTITY;
    if (entry->apply.transform_mode == SINEW_CHANNEL_POSITION) {
        float unit = metres_per_unit(pose, sinew_rig_parent(step->rig, bone), axis);
        *part_of(&change.translation, axis) = unit > 0 ? x / unit : 0;
    } else if (entry->apply.transform_mode == SINEW_CHANNEL_ROTATION) {
        change.rotation = sinew_quat_about(sinew_axis(axis), x * SINEW_RADIANS_PER_DEGREE);
    } else {
        *part_of(&change.scale, axis) = x;
    }
    sinew_transform composed = sinew_constraint_compose(step, pose, &entry->common, &change);
    sinew_transform goal = sinew_pose_locals(pose)[bone];
    *part_of(&goal.translation, axis) = *part_of(&composed.translation, axis);
    *part_of(&goal.scale, axis) = *part_of(&composed.scale, axis);
    goal.rotation = composed.rotation;
    sinew_constraint_apply(pose, &entry->common, entry->apply.transform_mode, &goal);
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const convert_settings *settings = step->settings;
    for (size_t i = 0; i < settings->constraints.count; i++) {
        const convert_entry *entry = &settings->constraints.items[i];
        sinew_reading reading = sinew_constraint_read(step, pose, &entry->common);
        if (reading.has[entry->reference.transform_mode]) {
            write_scalar(step, pose, entry,
                         remap(entry, read_scalar(pose, reading, &entry->reference)));
        }
    }
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const convert_settings *settings = step->settings;
    for (size_t i = 0; i < settings->constraints.count; i++) {
        sinew_constraint_draw(step, pose, &settings->constraints.items[i].common, i);
    }
}

const sinew_modifier_type sinew_convert_constraint_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "convert_constraint",
    .meaning = "Maps one number of a bone's local pose onto one of another's, as for a muscle "
               "that swells when a joint bends. Godot: ConvertTransformModifier3D.",
    .example = "{\"constraints\": [{\"reference_bone\": \"Head\", "
               "\"reference_transform_mode\": \"rotation\", \"reference_axis\": \"x\", "
               "\"reference_range_min\": -45, \"reference_range_max\": 45, "
               "\"apply_bone\": \"Tail0\", \"apply_transform_mode\": \"rotation\", "
               "\"apply_axis\": \"x\", \"apply_range_min\": 60, \"apply_range_max\": 0}]}",
    .rows = rows,
    .settings_size = sizeof(convert_settings),
    .build = build,
    .step = step,
    .draw = draw,
};
