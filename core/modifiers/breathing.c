/* Swells and shrinks one bone. */

#include "math/algebra.h"
#include "modifiers/shared/rows.h"
#include "modifiers/types.h"

typedef struct breathing_settings {
    sinew_bone bone;
    float breath_rate, breath_scale;
} breathing_settings;

/* A phase and not a time, so that a change of rate does not jump. */
typedef struct breathing_state {
    float phase; /* Radians. */
} breathing_state;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, breathing_settings, bone),
     .meaning = "The bone that swells; its children inherit the scale. Chest, if not given."},
    {SINEW_ROW(NUMBER, breathing_settings, breath_rate), .unit = "Hz", .initial = {0.25}, .max = 5,
     .live = true, .meaning = "Breaths a second."},
    {SINEW_ROW(NUMBER, breathing_settings, breath_scale), .initial = {0.02}, .max = 0.5,
     .live = true,
     .meaning = "The share by which the bone grows and shrinks along its y axis. Its x takes half "
                "of that, and its z 0.3."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(breathing_state, phase)},
    {0},
};

static sinew_status build(sinew_build *build)
{
    const breathing_settings *breathing = build->settings;
    build->cost = (sinew_build_cost){.tick = 0.05, .moves = 1};
    return sinew_plan_bone(build, breathing->bone, "bone", "Chest");
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const breathing_settings *breathing = step->settings;
    const sinew_bone *bone = step->plan;
    breathing_state *state = step->state;
    state->phase =
        sinew_wrap_angle(state->phase + 2 * SINEW_PI * breathing->breath_rate * step->seconds);
    float swell = breathing->breath_scale * sinew_sin(state->phase);
    sinew_vec3 factor = {1 + 0.5f * swell, 1 + swell, 1 + 0.3f * swell};
    sinew_pose_set_scale(pose, *bone, sinew_vec3_mul(sinew_pose_locals(pose)[*bone].scale, factor));
}

const sinew_modifier_type sinew_breathing_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "breathing",
    .meaning = "Swells and shrinks the chest on a sine wave. Bind its rate and depth to exertion: "
               "a change of rate never makes it jump.",
    .example = "{\"breath_rate\": 0.5, \"breath_scale\": 0.04}",
    .rows = rows,
    .settings_size = sizeof(breathing_settings),
    .state_fields = state_fields,
    .state_size = sizeof(breathing_state),
    .build = build,
    .step = step,
};
