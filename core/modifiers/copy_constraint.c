/* Copies chosen channels and axes of one bone's local pose to another. */

#include "math/algebra.h"
#include "modifiers/shared/constraint.h"
#include "modifiers/types.h"

typedef struct copy_entry {
    sinew_constraint common;
    bool channels[SINEW_CHANNELS];
    bool axes[3], inverts[3];
} copy_entry;

typedef struct copy_settings {
    SINEW_LIST_OF(copy_entry) constraints;
} copy_settings;

#define FLAG(name, member) name, SINEW_ROW_BOOL, offsetof(copy_entry, member), .live = true

static const sinew_row entry_rows[] = {
    SINEW_CONSTRAINT_ROWS(sinew_anchor_rows),
    {FLAG("copy_position", channels[SINEW_CHANNEL_POSITION]), .initial = {1},
     .meaning = "Whether the translation is copied."},
    {FLAG("copy_rotation", channels[SINEW_CHANNEL_ROTATION]), .initial = {1},
     .meaning = "Whether the rotation is."},
    {FLAG("copy_scale", channels[SINEW_CHANNEL_SCALE]), .initial = {1},
     .meaning = "Whether the scale is."},
    {FLAG("axis_x", axes[0]), .initial = {1},
     .meaning = "Whether x is read. Of a rotation, one axis keeps the twist about it, and two "
                "drop the twist about the third."},
    {FLAG("axis_y", axes[1]), .initial = {1}, .meaning = "Likewise for y."},
    {FLAG("axis_z", axes[2]), .initial = {1}, .meaning = "Likewise for z."},
    {FLAG("invert_x", inverts[0]),
     .meaning = "Negates x of the translation and the rotation, and takes the scale's reciprocal."},
    {FLAG("invert_y", inverts[1]), .meaning = "Likewise for y."},
    {FLAG("invert_z", inverts[2]), .meaning = "Likewise for z."},
    SINEW_TRANSFER_ROWS,
    {0},
};

static const sinew_row rows[] = {
    {SINEW_LIST_ROW(copy_settings, constraints, entry_rows), .required = true,
     .max = SINEW_MAX_CONSTRAINTS, .meaning = "The entries, which run in order."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const copy_settings *settings = build->settings;
    build->cost = sinew_constraint_cost(settings->constraints.count);
    return SINEW_OK;
}

/* The part of q that turns about a unit axis; the identity for a zero one. */
static sinew_quat twist_of(sinew_quat q, sinew_vec3 axis)
{
    return sinew_vec3_is_zero(axis)
               ? sinew_quat_identity()
               : sinew_quat_unit((sinew_quat){q.x * axis.x, q.y * axis.y, q.z * axis.z, q.w});
}

static sinew_quat masked_rotation(const copy_entry *entry, sinew_quat q)
{
    sinew_vec3 kept = {entry->axes[0], entry->axes[1], entry->axes[2]};
    if (kept.x + kept.y + kept.z < 2) {
        return twist_of(q, kept);
    }
    sinew_vec3 dropped = sinew_vec3_sub((sinew_vec3){1, 1, 1}, kept);
    return sinew_quat_mul(q, sinew_quat_inverse(twist_of(q, dropped)));
}

static void filter_axis(const copy_entry *entry, int axis, float *translation, float *rotation,
                        float *scale)
{
    if (!entry->axes[axis]) {
        *translation = 0;
        *scale = 1;
    }
    if (entry->inverts[axis]) {
        *translation = -*translation;
        *rotation = -*rotation;
        *scale = fabsf(*scale) > 1e-30f ? 1 / *scale : *scale;
    }
}

static void copy(const sinew_step *step, sinew_pose *pose, const copy_entry *entry)
{
    sinew_reading reading = sinew_constraint_read(step, pose, &entry->common);
    sinew_transform *t = &reading.value;
    t->rotation = masked_rotation(entry, t->rotation);
    filter_axis(entry, 0, &t->translation.x, &t->rotation.x, &t->scale.x);
    filter_axis(entry, 1, &t->translation.y, &t->rotation.y, &t->scale.y);
    filter_axis(entry, 2, &t->translation.z, &t->rotation.z, &t->scale.z);
    sinew_transform goal = sinew_constraint_compose(step, pose, &entry->common, t);
    for (int channel = 0; channel < SINEW_CHANNELS; channel++) {
        if (entry->channels[channel] && reading.has[channel]) {
            sinew_constraint_apply(pose, &entry->common, channel, &goal);
        }
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const copy_settings *settings = step->settings;
    for (size_t i = 0; i < settings->constraints.count; i++) {
        copy(step, pose, &settings->constraints.items[i]);
    }
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const copy_settings *settings = step->settings;
    for (size_t i = 0; i < settings->constraints.count; i++) {
        sinew_constraint_draw(step, pose, &settings->constraints.items[i].common, i);
    }
}

const sinew_modifier_type sinew_copy_constraint_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "copy_constraint",
    .meaning = "Copies chosen channels and axes of one bone's local pose to another. For a copy "
               "in skeleton space, see copy_bone. Godot: CopyTransformModifier3D.",
    .example = "{\"constraints\": [{\"apply_bone\": \"Tail0\", \"reference_bone\": \"Head\", "
               "\"invert_y\": true}, {\"apply_bone\": \"Prop\", "
               "\"reference_node\": {\"translation\": [0.3, 1.2, 0.4]}}]}",
    .rows = rows,
    .settings_size = sizeof(copy_settings),
    .build = build,
    .step = step,
    .draw = draw,
};
