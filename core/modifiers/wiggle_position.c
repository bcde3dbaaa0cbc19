/* Slides one bone on a spring, as WiggleBone's DMWBWigglePositionModifier3D does. */

#include "modifiers/shared/wiggle.h"
#include "modifiers/types.h"

typedef struct wiggle_state {
    sinew_vec3 point, velocity; /* In skeleton space. */
    sinew_vec3 offset;          /* From the pose to the point, along the bone's axes. */
} wiggle_state;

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

/* Returns the new offset from the pose, in skeleton space. */
static sinew_vec3 slide(const sinew_step *step, const sinew_affine *frame, float share,
                        sinew_vec3 *velocity)
{
    const sinew_wiggle_properties *properties = &((const sinew_wiggle *)step->settings)->properties;
    const sinew_wiggle_tuning *tuning = step->tuning;
    const wiggle_state *state = step->state;
    sinew_vec3 offset = sinew_affine_vector(frame, state->offset);
    sinew_vec3 travel =
        sinew_vec3_scale(sinew_velocity(step, state->point, sinew_vec3_add(frame->origin, offset)),
                         properties->linear_scale);
    sinew_vec3 force = sinew_vec3_scale(sinew_wiggle_force(step, frame), properties->force_scale);
    sinew_vec3 next = sinew_vec3_add_scaled(offset, travel, -SINEW_REFERENCE_TICK);
    *velocity =
        sinew_vec3_add_scaled(*velocity, sinew_vec3_sub(force, travel), SINEW_REFERENCE_TICK);
    sinew_oscillate(&tuning->spring, &next, velocity);
    *velocity = sinew_vec3_scale(*velocity, tuning->decay);
    return sinew_vec3_sanitise(share < 1 ? sinew_vec3_lerp(offset, next, share) : next);
}

static void advance(const sinew_substep *substep, sinew_pose *pose)
{
    const sinew_step *step = substep->step;
    const sinew_wiggle *wiggle = step->settings;
    wiggle_state *state = step->state;
    sinew_affine frame = sinew_affine_rigid(sinew_pose_global(pose, wiggle->bone));
    sinew_vec3 velocity =
        sinew_vec3_add(sinew_affine_vector(&step->carry, state->velocity), substep->force);
    sinew_vec3 offset = slide(step, &frame, substep->share, &velocity);
    if (sinew_vec3_length(offset) > wiggle->properties.limit) {
        sinew_vec3 outward = sinew_vec3_unit(offset);
        offset = sinew_vec3_scale(outward, wiggle->properties.limit);
        if (sinew_vec3_dot(velocity, outward) > 0) {
            velocity = sinew_vec3_flatten(velocity, outward);
        }
    }
    state->offset = sinew_vec3_sanitise(sinew_affine_unrotate(&frame, offset));
    state->velocity = sinew_vec3_sanitise(velocity);
    /* Worked out as the next step will, so that rounding is not taken for travel. */
    state->point = sinew_vec3_sanitise(sinew_affine_point(&frame, state->offset));
    sinew_shift_bone(pose, wiggle->bone, offset);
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
    .build = sinew_wiggle_build,
    .tune = sinew_wiggle_tune,
    .step = step,
    .draw = draw,
};
