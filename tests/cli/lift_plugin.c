/* The least plugin that has a setting, a readout and a notice. */

#include <sinew/modifier.h>

typedef struct lift_settings {
    sinew_bone bone;
    float height;
} lift_settings;

typedef struct lift_state {
    int32_t ticks;
} lift_state;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, lift_settings, bone), .required = true, .meaning = "What rises."},
    {SINEW_ROW(NUMBER, lift_settings, height), .unit = "m", .initial = {0.5}, .max = 2,
     .live = true, .meaning = "Up | away."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_INTEGERS(lift_state, ticks), .meaning = "Ticks so far."},
    {0},
};

static void lift_step(const sinew_step *step, sinew_pose *pose)
{
    const lift_settings *lift = step->settings;
    lift_state *state = step->state;
    sinew_vec3 translation = sinew_pose_locals(pose)[lift->bone].translation;
    translation.y += lift->height;
    sinew_pose_set_translation(pose, lift->bone, translation);
    if (state->ticks++ == 0) {
        sinew_step_notify(step, "lifted", (double)lift->height);
    }
}

static const sinew_modifier_type lift_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "lift",
    .meaning = "Raises a bone.",
    .example = "{\"bone\": \"Head\"}",
    .rows = rows,
    .settings_size = sizeof(lift_settings),
    .state_fields = state_fields,
    .state_size = sizeof(lift_state),
    .step = lift_step,
};

const sinew_modifier_type *const *sinew_plugin_types(void)
{
    static const sinew_modifier_type *const types[] = {&lift_type, NULL};
    return types;
}
