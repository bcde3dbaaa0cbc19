/* Makes a hand trail behind the character's motion. */

#include "modifiers/shared/motion.h"
#include "modifiers/shared/rows.h"
#include "modifiers/types.h"

typedef struct sway_settings {
    sinew_bone hand_bone;
    float sway_amount, sway_speed;
} sway_settings;

typedef struct sway_state {
    sinew_vec3 offset; /* In skeleton space, and turning with the character. */
} sway_state;

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, sway_settings, hand_bone),
     .meaning = "The bone that trails. RightHand, if not given. To keep the arm's length, name a "
                "proxy bone that two_bone_ik then reaches for."},
    {SINEW_ROW(NUMBER, sway_settings, sway_amount), .unit = "s", .initial = {0.01}, .max = 1,
     .live = true,
     .meaning = "The hand trails by as far as the character goes in this time. Rising and falling "
                "both lower it, by half as much."},
    {SINEW_ROW(NUMBER, sway_settings, sway_speed), .unit = "1/s", .initial = {2}, .max = 1000,
     .live = true, .meaning = "How fast the hand eases there and back; 0 is at once."},
    {0},
};

static const sinew_state_field state_fields[] = {{SINEW_FLOATS(sway_state, offset)}, {0}};

static sinew_status build(sinew_build *build)
{
    const sway_settings *sway = build->settings;
    build->cost = (sinew_build_cost){.tick = 0.12, .climbs = 1, .moves = 1};
    return sinew_plan_bone(build, sway->hand_bone, "hand_bone", "RightHand");
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const sway_settings *sway = step->settings;
    const sinew_bone *hand = step->plan;
    sway_state *state = step->state;
    sinew_vec3 velocity = sinew_root_velocity(step);
    velocity.y = fabsf(velocity.y) / 2;
    sinew_vec3 goal = sinew_vec3_scale(velocity, -sway->sway_amount);
    float share = sinew_ease_share(sway->sway_speed, step->seconds);
    state->offset = sinew_vec3_sanitise(sinew_vec3_lerp(state->offset, goal, share));
    sinew_shift_bone(pose, *hand, state->offset);
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const sinew_bone *hand = step->plan;
    const sway_state *state = step->state;
    sinew_vec3 at = sinew_pose_global(pose, *hand)->origin;
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "target", NULL, at,
                                         sinew_vec3_sub(at, state->offset)});
}

const sinew_modifier_type sinew_weapon_sway_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "weapon_sway",
    .meaning = "Makes a hand, and what it holds, trail behind the motion of the root.",
    .example = "{\"hand_bone\": \"RightHand\", \"sway_amount\": 0.02, \"sway_speed\": 6}",
    .rows = rows,
    .settings_size = sizeof(sway_settings),
    .state_fields = state_fields,
    .state_size = sizeof(sway_state),
    .build = build,
    .step = step,
    .draw = draw,
};
