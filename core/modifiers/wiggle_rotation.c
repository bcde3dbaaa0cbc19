/* Swings one bone's +Y axis on a spring, as WiggleBone's DMWBWiggleRotationModifier3D does. */

#include "modifiers/shared/wiggle.h"
#include "modifiers/types.h"

#define RIM_SLACK 1e-4f     /* Radians. */
#define HANDLE_LENGTH 0.15f /* Metres. */

/* In skeleton space. */
typedef struct wiggle_state {
    sinew_vec3 direction;
    sinew_vec3 spin; /* Radians a second. */
    sinew_vec3 origin;
    sinew_vec3 animated; /* The direction that it springs back to. */
} wiggle_state;

/* A turn away from the animated direction. */
typedef struct swing {
    sinew_vec3 axis;
    float angle;
} swing;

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

/* Adds this step's impulses, forces and travel to the spin. */
static void push(const sinew_substep *substep, const sinew_affine *frame, wiggle_state *state)
{
    const sinew_step *step = substep->step;
    const sinew_wiggle_properties *properties = &((const sinew_wiggle *)step->settings)->properties;
    sinew_vec3 impulse = sinew_vec3_add_scaled(substep->force, sinew_wiggle_force(step, frame),
                                               SINEW_REFERENCE_TICK);
    state->spin = sinew_vec3_add(state->spin, substep->torque);
    sinew_vec3 shove = sinew_vec3_add_scaled(sinew_vec3_scale(impulse, properties->force_scale),
                                             sinew_velocity(step, state->origin, frame->origin),
                                             -properties->linear_scale * SINEW_REFERENCE_TICK);
    state->spin = sinew_vec3_sanitise(sinew_vec3_add_scaled(
        state->spin, sinew_vec3_cross(state->direction, shove), SINEW_RADIANS_PER_DEGREE));
}

static swing swing_to(const sinew_affine *frame, sinew_vec3 direction)
{
    sinew_vec3 axis = sinew_vec3_unit(sinew_vec3_cross(frame->y, direction));
    return (swing){sinew_vec3_is_zero(axis) ? frame->x : axis,
                   sinew_vec3_angle(frame->y, direction)};
}

static sinew_vec3 swung(const sinew_affine *frame, swing by)
{
    return sinew_quat_rotate(sinew_quat_about(by.axis, by.angle), frame->y);
}

static swing spring_back(const sinew_step *step, const sinew_affine *frame, float share,
                         wiggle_state *state)
{
    const sinew_wiggle *wiggle = step->settings;
    const sinew_wiggle_tuning *tuning = step->tuning;
    if (wiggle->properties.spring_freq == 0) {
        sinew_quat turn = sinew_quat_from_vector(sinew_vec3_scale(state->spin, step->seconds));
        state->direction = sinew_quat_rotate(turn, state->direction);
        return swing_to(frame, state->direction);
    }
    swing now = swing_to(frame, state->direction);
    sinew_vec3 before = sinew_vec3_scale(now.axis, now.angle), turn = before;
    sinew_oscillate(&tuning->spring, &turn, &state->spin);
    turn = share < 1 ? sinew_vec3_lerp(before, turn, share) : turn;
    now = (swing){sinew_vec3_unit(turn), sinew_vec3_length(turn)};
    state->direction = swung(frame, now);
    return now;
}

/* Of a spin that leads outward, only the part that slides along the rim is left. */
static void hold_at_rim(const sinew_affine *frame, swing rim, wiggle_state *state)
{
    state->direction = swung(frame, rim);
    if (sinew_vec3_dot(state->spin, rim.axis) > 0) {
        float along = sinew_vec3_dot(sinew_vec3_cross(state->spin, state->direction), rim.axis);
        state->spin = sinew_vec3_scale(sinew_vec3_cross(state->direction, rim.axis), along);
    }
}

static void advance(const sinew_substep *substep, sinew_pose *pose)
{
    const sinew_step *step = substep->step;
    const sinew_wiggle *wiggle = step->settings;
    const sinew_wiggle_tuning *tuning = step->tuning;
    wiggle_state *state = step->state;
    sinew_affine frame = sinew_affine_rigid(sinew_pose_global(pose, wiggle->bone));
    state->direction = step->first ? frame.y : sinew_affine_vector(&step->carry, state->direction);
    state->spin = sinew_affine_vector(&step->carry, state->spin);

    push(substep, &frame, state);
    swing now = spring_back(step, &frame, substep->share, state);
    float span = wiggle->properties.limit * SINEW_RADIANS_PER_DEGREE;
    if (now.angle > span + RIM_SLACK) {
        hold_at_rim(&frame, (swing){now.axis, span}, state);
    }
    state->direction = sinew_vec3_unit(sinew_vec3_sanitise(state->direction));
    state->spin = sinew_vec3_sanitise(
        sinew_vec3_scale(sinew_vec3_flatten(state->spin, state->direction), tuning->decay));
    state->origin = sinew_vec3_sanitise(frame.origin);
    state->animated = frame.y;

    bool reversed = sinew_vec3_dot(frame.y, state->direction) < -0.99999f;
    sinew_pose_turn(pose, wiggle->bone,
                    reversed ? sinew_quat_about(frame.x, SINEW_PI)
                             : sinew_quat_arc(frame.y, state->direction));
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    sinew_substeps_run(step, pose, step->plan, advance, NULL);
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
    .build = sinew_wiggle_build,
    .tune = sinew_wiggle_tune,
    .step = step,
    .draw = draw,
};
