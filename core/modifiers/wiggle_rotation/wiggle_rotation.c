/* Swings one bone's +Y axis on a spring, as WiggleBone's DMWBWiggleRotationModifier3D does. */

#include "modifiers/types.h"
#include "modifiers/wiggle_rotation/step.h"

#define HANDLE_LENGTH 0.15f /* Metres. */

static const sinew_row property_rows[] = {
    SINEW_WIGGLE_FREQUENCY_ROW,
    {"angular_damp", SINEW_ROW_NUMBER, offsetof(sinew_wiggle_properties, damp), .unit = "1/s",
     .initial = {5}, .max = 1000, .live = true, .meaning = "How fast the swing dies away."},
    {SINEW_ROW(NUMBER, sinew_wiggle_properties, force_scale), .unit = "degrees/m", .initial = {180},
     .max = 1e6, .live = true, .meaning = "How much forces and force impulses turn the bone."},
    {SINEW_ROW(NUMBER, sinew_wiggle_properties, linear_scale), .unit = "degrees/m",
     .initial = {360}, .max = 1e6, .live = true,
     .meaning = "How much the bone's travel turns it. It acts as air does: a steady speed holds a "
                "steady lean."},
    {"swing_span", SINEW_ROW_NUMBER, offsetof(sinew_wiggle_properties, limit), .unit = "degrees",
     .initial = {60}, .max = 180, .live = true,
     .meaning = "The most that the bone leaves its pose by. Near 180 it spins about its length, so "
                "pose it the way that it should hang."},
    SINEW_WIGGLE_GRAVITY_ROW,
    {0},
};

static const sinew_row rows[] = {SINEW_WIGGLE_ROWS(property_rows), {0}};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(wiggle_state, direction)},
    {SINEW_FLOATS(wiggle_state, spin)},
    {SINEW_FLOATS(wiggle_state, origin)},
    {SINEW_FLOATS(wiggle_state, animated)},
    {0},
};

static sinew_status build(sinew_build *build)
{
    return sinew_wiggle_build(
        build, SINEW_CROWD_CHOICE(sinew_wiggle_rotation_advance, sinew_build_simd(build)));
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    sinew_wiggle_step(step, pose, sinew_wiggle_rotation_advance_scalar);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const sinew_wiggle *wiggle = step->settings;
    const wiggle_state *state = step->state;
    sinew_affine frame = sinew_affine_rigid(sinew_pose_global(pose, wiggle->bone));
    sinew_vec3 tip = sinew_vec3_add_scaled(frame.origin, frame.y, HANDLE_LENGTH);
    sinew_vec3 middle = sinew_vec3_add_scaled(frame.origin, state->animated, HANDLE_LENGTH);
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL, frame.origin, tip});
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_POINT, "handle", NULL, tip, tip});
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_CONE, "limit", "properties.swing_span",
                                         frame.origin, middle, .angle = wiggle->properties.limit});
}

const sinew_modifier_type sinew_wiggle_rotation_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "wiggle_rotation",
    .meaning = "Swings one bone's +Y axis on a spring around its animated pose, without twisting "
               "it. Takes force and torque impulses.  WiggleBone: DMWBWiggleRotationModifier3D.",
    .example = "{\"bone\": \"Ear\", \"force_global\": [10, 0, 0], "
               "\"properties\": {\"spring_freq\": 2, \"swing_span\": 45}}",
    .rows = rows,
    .settings_size = sizeof(sinew_wiggle),
    .state_fields = state_fields,
    .state_size = sizeof(wiggle_state),
    .cues = SINEW_CUE_IMPULSE,
    .build = build,
    .tune = sinew_wiggle_tune,
    .step = step,
    .draw = draw,
};
