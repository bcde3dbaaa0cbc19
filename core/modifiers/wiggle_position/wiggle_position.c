/* Slides one bone on a spring, as WiggleBone's DMWBWigglePositionModifier3D does. */

#include "modifiers/types.h"
#include "modifiers/wiggle_position/step.h"

static const sinew_row property_rows[] = {
    SINEW_WIGGLE_FREQUENCY_ROW,
    {"linear_damp", SINEW_ROW_NUMBER, offsetof(sinew_wiggle_properties, damp), .unit = "1/s",
     .initial = {5}, .max = 1000, .live = true, .meaning = "How fast the motion dies away."},
    {SINEW_ROW(NUMBER, sinew_wiggle_properties, force_scale), .initial = {25}, .max = 1e4,
     .live = true, .meaning = "Multiplies gravity and the constant forces, but not impulses."},
    {SINEW_ROW(NUMBER, sinew_wiggle_properties, linear_scale), .initial = {1}, .max = 100,
     .live = true,
     .meaning = "How much of its own travel the bone feels: at 1 it is left behind in the world, "
                "and at 0 it is carried along."},
    {"max_distance", SINEW_ROW_NUMBER, offsetof(sinew_wiggle_properties, limit), .unit = "m",
     .initial = {0.1}, .max = 1000, .live = true,
     .meaning = "The most that the bone leaves its pose by."},
    SINEW_WIGGLE_GRAVITY_ROW,
    {0},
};

static const sinew_row rows[] = {SINEW_WIGGLE_ROWS(property_rows), {0}};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(wiggle_state, point)},
    {SINEW_FLOATS(wiggle_state, velocity)},
    {SINEW_FLOATS(wiggle_state, offset)},
    {0},
};

static sinew_status build(sinew_build *build)
{
    return sinew_wiggle_build(
        build, SINEW_CROWD_CHOICE(sinew_wiggle_position_advance, sinew_build_simd(build)));
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    sinew_wiggle_step(step, pose, sinew_wiggle_position_advance_scalar);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const sinew_wiggle *wiggle = step->settings;
    const wiggle_state *state = step->state;
    sinew_affine frame = sinew_affine_rigid(sinew_pose_global(pose, wiggle->bone));
    sinew_vec3 at = frame.origin;
    sinew_vec3 middle = sinew_vec3_sub(at, sinew_affine_vector(&frame, state->offset));
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_POINT, "handle", NULL, at, at});
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_SPHERE, "limit", "properties.max_distance",
                                         middle, middle, wiggle->properties.limit});
}

const sinew_modifier_type sinew_wiggle_position_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "wiggle_position",
    .meaning = "Slides one bone on a spring around its animated place, without turning it. Takes "
               "force impulses.  WiggleBone: DMWBWigglePositionModifier3D.",
    .example = "{\"bone\": \"Ear\", "
               "\"properties\": {\"gravity\": [0, -0.3, 0], \"max_distance\": 0.05}}",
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
