/* A plugin for the tests, with state, a notice and a gizmo: a bone trails its animated position. */
#include <sinew/math.h>
#include <sinew/modifier.h>

typedef struct trail_settings {
    sinew_bone bone;
    float lag;
} trail_settings;

typedef struct trail_state {
    sinew_vec3 position;
} trail_state;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, trail_settings, bone), .required = true, .meaning = "The bone that trails."},
    {SINEW_ROW(NUMBER, trail_settings, lag), .unit = "s", .initial = {0.25}, .max = 10,
     .live = true, .meaning = "How far."},
    {0},
};

static const sinew_state_field state_fields[] = {{SINEW_FLOATS(trail_state, position)}, {0}};

static void trail_step(const sinew_step *step, sinew_pose *pose)
{
    const trail_settings *trail = step->settings;
    trail_state *state = step->state;
    sinew_vec3 goal = sinew_pose_locals(pose)[trail->bone].translation;
    float blend = step->seconds / (trail->lag + step->seconds);
    state->position = step->first ? goal : sinew_vec3_lerp(state->position, goal, blend);
    sinew_pose_set_translation(pose, trail->bone, state->position);
    if (step->first) {
        sinew_step_notify(step, "started", 0.1);
    }
}

static void trail_draw(const sinew_step *step, sinew_pose *pose)
{
    const trail_settings *trail = step->settings;
    sinew_vec3 origin = sinew_pose_global(pose, trail->bone)->origin;
    for (int i = 0; i < 40; i++) {
        sinew_step_draw(
            step, &(sinew_shape){SINEW_GIZMO_SPHERE, "handle", "lag", origin, .radius = (float)i});
    }
}

static const sinew_modifier_type trail_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "trail",
    .meaning = "Trails.",
    .rows = rows,
    .settings_size = sizeof(trail_settings),
    .state_fields = state_fields,
    .state_size = sizeof(trail_state),
    .step = trail_step,
    .draw = trail_draw,
};

const sinew_modifier_type *const *sinew_plugin_types(void)
{
    static const sinew_modifier_type *const types[] = {&trail_type, NULL};
    return types;
}
