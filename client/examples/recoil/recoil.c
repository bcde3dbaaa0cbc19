/* A weapon's recoil, as a plugin. docs/plugins.md explains it.
 *
 * A shot throws the bone backward, and a critically damped spring brings it home:
 * x'' + 2k x' + k^2 x = 0. From rest with speed v, x peaks at v / (k e) after 1 / k seconds. */

#include <sinew/math.h>
#include <sinew/modifier.h>

#define EULERS_NUMBER 2.71828182846f
#define AT_REST 1e-7f /* Metres. */

typedef struct recoil_settings {
    sinew_bone bone;
    float kick, climb, recovery_speed;
} recoil_settings;

/* Made once, and shared by every character. In skeleton space. */
typedef struct recoil_plan {
    sinew_vec3 backward, right;
} recoil_plan;

/* Made again whenever a live setting changes. */
typedef struct recoil_tuning {
    float decay;
} recoil_tuning;

typedef struct recoil_state {
    sinew_vec3 offset, velocity;
    float shots;
} recoil_state;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, recoil_settings, bone), .required = true,
     .meaning = "The weapon, or the hand that holds it."},
    {SINEW_ROW(NUMBER, recoil_settings, kick), .unit = "m", .initial = {0.05}, .max = 1,
     .live = true, .meaning = "How far one shot throws it back."},
    {SINEW_ROW(NUMBER, recoil_settings, climb), .unit = "degrees/m", .initial = {200}, .max = 3600,
     .live = true, .meaning = "How far the muzzle rises as it goes back."},
    {SINEW_ROW(NUMBER, recoil_settings, recovery_speed), .unit = "1/s", .initial = {20}, .min = 0.1,
     .max = 1000, .live = true, .meaning = "The kick peaks one over this after the shot."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(recoil_state, offset)},
    {SINEW_FLOATS(recoil_state, velocity)},
    {SINEW_FLOATS(recoil_state, shots), .meaning = "Shots since the weapon was last at rest."},
    {0},
};

static sinew_status build(sinew_build *build)
{
    recoil_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    sinew_quat facing = sinew_rig_facing(build->rig);
    plan->backward = sinew_quat_rotate(facing, (sinew_vec3){0, 0, -1});
    plan->right = sinew_quat_rotate(facing, (sinew_vec3){-1, 0, 0});
    build->plan = plan;
    build->tuning_size = sizeof(recoil_tuning);
    build->cost = (sinew_build_cost){.tick = 0.15, .climbs = 1, .moves = 1, .cue = 0.05};
    return SINEW_OK;
}

static void tune(const void *settings, const void *plan, float seconds, void *tuning)
{
    (void)plan;
    const recoil_settings *recoil = settings;
    *(recoil_tuning *)tuning = (recoil_tuning){sinew_exp(-recoil->recovery_speed * seconds)};
}

static void take_cues(const sinew_step *step, recoil_state *state)
{
    const recoil_settings *recoil = step->settings;
    const recoil_plan *plan = step->plan;
    float speed = recoil->kick * recoil->recovery_speed * EULERS_NUMBER;
    sinew_cue cue;
    for (size_t cursor = 0; sinew_step_next_cue(step, &cursor, &cue);) {
        if (cue.kind == SINEW_CUE_PLAY) {
            state->velocity = sinew_vec3_add_scaled(state->velocity, plan->backward, speed);
            state->shots++;
        } else {
            state->velocity = sinew_vec3_add(state->velocity, cue.force);
        }
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const recoil_settings *recoil = step->settings;
    const recoil_plan *plan = step->plan;
    const recoil_tuning *tuning = step->tuning;
    recoil_state *state = step->state;
    take_cues(step, state);

    /* The exact solution over one tick, so the tick rate changes nothing. */
    float k = recoil->recovery_speed;
    sinew_vec3 drift =
        sinew_vec3_scale(sinew_vec3_add_scaled(state->velocity, state->offset, k), step->seconds);
    state->offset = sinew_vec3_scale(sinew_vec3_add(state->offset, drift), tuning->decay);
    state->velocity =
        sinew_vec3_scale(sinew_vec3_add_scaled(state->velocity, drift, -k), tuning->decay);
    if (sinew_vec3_length(state->offset) + sinew_vec3_length(state->velocity) / k < AT_REST) {
        *state = (recoil_state){.shots = 0};
        return;
    }

    sinew_vec3 origin = sinew_pose_global(pose, recoil->bone)->origin;
    float rise = recoil->climb * sinew_vec3_dot(state->offset, plan->backward);
    sinew_pose_set_global_origin(pose, recoil->bone, sinew_vec3_add(origin, state->offset));
    sinew_pose_turn(pose, recoil->bone,
                    sinew_quat_about(plan->right, rise * SINEW_RADIANS_PER_DEGREE));
}

/* A line from where the animation has the bone to where it is. */
static void draw(const sinew_step *step, sinew_pose *pose)
{
    const recoil_settings *recoil = step->settings;
    const recoil_state *state = step->state;
    sinew_vec3 at = sinew_pose_global(pose, recoil->bone)->origin;
    sinew_step_draw(step, &(sinew_shape){.shape = SINEW_GIZMO_LINE,
                                         .role = "chain",
                                         .from = sinew_vec3_sub(at, state->offset),
                                         .to = at});
}

static const sinew_modifier_type recoil_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "recoil",
    .meaning = "Throws a weapon back and tips it up. A play event is one shot; an impulse pushes "
               "it any way.",
    .example = "{\"bone\": \"RightHand\", \"kick\": 0.08}",
    .rows = rows,
    .settings_size = sizeof(recoil_settings),
    .state_fields = state_fields,
    .state_size = sizeof(recoil_state),
    .cues = SINEW_CUE_PLAY | SINEW_CUE_IMPULSE,
    .build = build,
    .tune = tune,
    .step = step,
    .draw = draw,
};

const sinew_modifier_type *const *sinew_plugin_types(void)
{
    static const sinew_modifier_type *const types[] = {&recoil_type, NULL};
    return types;
}
