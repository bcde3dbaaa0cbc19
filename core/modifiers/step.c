/* Holds both feet where they stood in the world, then steps them to their animated places one after
 * the other. */

#include "modifiers/shared/motion.h"
#include "modifiers/shared/rows.h"
#include "modifiers/types.h"

#define STEP_SECONDS 0.5f
#define USUAL_LIFT 0.05f  /* Metres. */
#define DEEPEST_DIP 0.25f /* Of the pelvis, as a share of its height above a foot. */
#define LEAST_SPEED 0.01f /* Metres, or radians, a second: any less picks no foot. */

enum { LEFT, RIGHT, FEET };

/* Curves over time, along the character's axes. */
typedef struct motion {
    sinew_curve x, y, z;
    sinew_vec3 scale;
} motion;

typedef struct step_settings {
    sinew_bone pelvis, left_foot, right_foot;
    float play_rate, cooldown;
    int32_t lead_foot;
    bool force_lead_foot;
    float max_stride, max_offset_angle, leg_stretch_factor;
    motion lead_foot_motion, following_foot_motion, pelvis_motion;
} step_settings;

/* In skeleton space. */
typedef struct stance {
    sinew_vec3 origin;
    sinew_quat rotation;
} stance;

typedef struct step_state {
    stance shown[FEET], held[FEET];       /* On the last tick, and when the step began. */
    sinew_vec3 shown_pelvis, held_pelvis; /* Its offsets, likewise. */
    float remaining;
    float cooldown_left;
    int32_t right_leads;
} step_state;

static const sinew_row motion_rows[] = {
    {SINEW_ROW(CURVE, motion, x), .unit = "m", .min = -10, .max = 10,
     .meaning = "To the character's left. Each curve must end at 0."},
    {SINEW_ROW(CURVE, motion, y), .unit = "m", .min = -10, .max = 10,
     .meaning = "Up. For a foot, if not given, half a sine wave 0.05 high."},
    {SINEW_ROW(CURVE, motion, z), .unit = "m", .min = -10, .max = 10, .meaning = "Forward."},
    {SINEW_ROW(VECTOR, motion, scale), .initial = {1, 1, 1}, .min = -100, .max = 100, .live = true,
     .meaning = "Multiplies each curve."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(BONE, step_settings, pelvis), .meaning = "Hips, if not given."},
    {SINEW_ROW(BONE, step_settings, left_foot), .required = true,
     .meaning = "The left foot's proxy, which IK later in the stack reaches for."},
    {SINEW_ROW(BONE, step_settings, right_foot), .required = true,
     .meaning = "The right foot's proxy."},
    {SINEW_ROW(NUMBER, step_settings, play_rate), .initial = {1}, .min = 0.01, .max = 100,
     .live = true, .meaning = "At 1, the two feet take half a second in all."},
    {SINEW_ROW(NUMBER, step_settings, cooldown), .unit = "s", .initial = {0.35}, .max = 60,
     .live = true,
     .meaning = "For this long after a step starts, play is ignored. A later one starts again from "
                "where the feet are, and a foot that is in the air leads."},
    {SINEW_ROW(CHOICE, step_settings, lead_foot), .choices = "left right",
     .meaning = "The foot that goes first, unless the root is moving or turning to one side: then "
                "it is that side's."},
    {SINEW_ROW(BOOL, step_settings, force_lead_foot), .live = true,
     .meaning = "lead_foot always goes first."},
    {SINEW_ROW(NUMBER, step_settings, max_stride), .unit = "m", .initial = {0.35}, .max = 100,
     .live = true, .meaning = "A foot any further from its animated place is dragged along."},
    {SINEW_ROW(NUMBER, step_settings, max_offset_angle), .unit = "degrees", .initial = {45},
     .max = 180, .live = true, .meaning = "Likewise for its rotation."},
    {SINEW_ROW(NUMBER, step_settings, leg_stretch_factor), .initial = {1}, .min = 1, .max = 10,
     .live = true,
     .meaning = "The pelvis dips, by up to a quarter of its height, so that no foot is further "
                "from it than this times the animated distance."},
    {SINEW_ROW(GROUP, step_settings, lead_foot_motion), .rows = motion_rows,
     .meaning = "Added to the first foot, over the first half of the step."},
    {SINEW_ROW(GROUP, step_settings, following_foot_motion), .rows = motion_rows,
     .meaning = "Added to the other foot, over the second half."},
    {SINEW_ROW(GROUP, step_settings, pelvis_motion), .rows = motion_rows,
     .meaning = "Added to the pelvis, over the whole step."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(step_state, shown)},
    {SINEW_FLOATS(step_state, held)},
    {SINEW_FLOATS(step_state, shown_pelvis)},
    {SINEW_FLOATS(step_state, held_pelvis)},
    {SINEW_FLOATS(step_state, remaining),
     .meaning = "The share of the step that is left; 0 outside one."},
    {SINEW_FLOATS(step_state, cooldown_left), .meaning = "Seconds until it can be played again."},
    {SINEW_INTEGERS(step_state, right_leads)},
    {0},
};

static sinew_status check_motion(sinew_build *build, const motion *m, const char *field)
{
    const sinew_curve curves[] = {m->x, m->y, m->z};
    const char *const names[] = {"x", "y", "z"};
    for (int i = 0; i < 3; i++) {
        if (curves[i].count > 0 && sinew_curve_at(curves[i], 1) != 0) {
            sinew_fail(build->error, SINEW_INVALID, names[i], "must end at 0");
            return sinew_fail_within(build->error, SINEW_INVALID, "%s", field);
        }
    }
    return SINEW_OK;
}

static sinew_status check_foot(sinew_build *build, sinew_bone foot, sinew_bone other,
                               const char *field)
{
    const sinew_bone *pelvis = build->plan;
    if (sinew_rig_descends(build->rig, *pelvis, foot) ||
        sinew_rig_descends(build->rig, other, foot)) {
        return sinew_fail(build->error, SINEW_INVALID, field,
                          "must not be, or carry, the pelvis or the other foot");
    }
    return SINEW_OK;
}

static sinew_status build(sinew_build *build)
{
    const step_settings *settings = build->settings;
    build->cost = (sinew_build_cost){.tick = 0.5, .climbs = 3, .moves = 3};
    sinew_status status = sinew_plan_bone(build, settings->pelvis, "pelvis", "Hips");
    if (status == SINEW_OK) {
        status = check_foot(build, settings->left_foot, settings->right_foot, "left_foot");
    }
    if (status == SINEW_OK) {
        status = check_foot(build, settings->right_foot, settings->left_foot, "right_foot");
    }
    if (status == SINEW_OK) {
        status = check_motion(build, &settings->lead_foot_motion, "lead_foot_motion");
    }
    if (status == SINEW_OK) {
        status = check_motion(build, &settings->following_foot_motion, "following_foot_motion");
    }
    if (status == SINEW_OK) {
        status = check_motion(build, &settings->pelvis_motion, "pelvis_motion");
    }
    return status;
}

static sinew_bone foot_bone(const step_settings *settings, int side)
{
    return side == LEFT ? settings->left_foot : settings->right_foot;
}

static stance stance_of(sinew_pose *pose, sinew_bone bone)
{
    const sinew_affine *global = sinew_pose_global(pose, bone);
    return (stance){sinew_vec3_sanitise(global->origin), sinew_affine_rotation(global)};
}

static bool right_should_lead(const sinew_step *step)
{
    const step_settings *settings = step->settings;
    const step_state *state = step->state;
    if (settings->force_lead_foot) {
        return settings->lead_foot == RIGHT;
    }
    if (state->remaining > 0) {
        return (state->remaining > 0.5f) == (state->right_leads != 0);
    }
    /* Of the root, and failing that of a point one metre ahead of it, which a turn moves. */
    sinew_quat facing = sinew_rig_facing(step->rig);
    sinew_vec3 left = sinew_quat_rotate(facing, sinew_axis(0));
    sinew_vec3 ahead = sinew_quat_rotate(facing, sinew_axis(2));
    float leftward = sinew_vec3_dot(sinew_root_velocity(step), left);
    if (fabsf(leftward) < LEAST_SPEED) {
        leftward = sinew_vec3_dot(sinew_velocity(step, ahead, ahead), left);
    }
    return fabsf(leftward) < LEAST_SPEED ? settings->lead_foot == RIGHT : leftward < 0;
}

/* The feet are taken as last shown, since a new stance usually arrives with its cue. */
static void begin(const sinew_step *step, step_state *state)
{
    const step_settings *settings = step->settings;
    state->right_leads = right_should_lead(step);
    state->held[LEFT] = state->shown[LEFT];
    state->held[RIGHT] = state->shown[RIGHT];
    state->held_pelvis = state->shown_pelvis;
    state->remaining = 1;
    state->cooldown_left = settings->cooldown;
}

/* Keeps a foot still in the world, as far as the limits allow. */
static void hold(const sinew_step *step, stance *held, stance animated)
{
    const step_settings *settings = step->settings;
    if (!step->first) {
        held->origin = sinew_affine_point(&step->carry, held->origin);
        held->rotation = sinew_quat_mul(sinew_affine_rotation(&step->carry), held->rotation);
    }
    sinew_vec3 stride = sinew_vec3_sanitise(sinew_vec3_sub(held->origin, animated.origin));
    sinew_vec3 turn =
        sinew_quat_to_vector(sinew_quat_mul(held->rotation, sinew_quat_inverse(animated.rotation)));
    turn = sinew_vec3_limit(turn, settings->max_offset_angle * SINEW_RADIANS_PER_DEGREE);
    held->origin = sinew_vec3_add(animated.origin, sinew_vec3_limit(stride, settings->max_stride));
    held->rotation = sinew_quat_mul(sinew_quat_from_vector(turn), animated.rotation);
}

static float smoothstep(float t)
{
    return t * t * (3 - 2 * t);
}

static float curve_or(sinew_curve curve, float t, float otherwise)
{
    return curve.count > 0 ? sinew_curve_at(curve, t) : otherwise;
}

static sinew_vec3 motion_at(const sinew_step *step, const motion *m, float t, float usual_lift)
{
    if (t <= 0 || t >= 1) {
        return (sinew_vec3){0, 0, 0};
    }
    sinew_vec3 offset = {curve_or(m->x, t, 0),
                         curve_or(m->y, t, usual_lift * sinew_sin(SINEW_PI * t)),
                         curve_or(m->z, t, 0)};
    return sinew_quat_rotate(sinew_rig_facing(step->rig), sinew_vec3_mul(offset, m->scale));
}

static stance foot_on_its_way(const sinew_step *step, int side, stance animated)
{
    const step_settings *settings = step->settings;
    const step_state *state = step->state;
    bool leads = (side == RIGHT) == (state->right_leads != 0);
    float t = sinew_clamp((leads ? 2.0f : 1.0f) - 2 * state->remaining, 0, 1);
    const motion *m = leads ? &settings->lead_foot_motion : &settings->following_foot_motion;
    sinew_vec3 origin = sinew_vec3_lerp(state->held[side].origin, animated.origin, smoothstep(t));
    return (stance){sinew_vec3_add(origin, motion_at(step, m, t, USUAL_LIFT)),
                    sinew_quat_slerp(state->held[side].rotation, animated.rotation, smoothstep(t))};
}

/* How far the pelvis must sink to be within reach of a foot. */
static float dip_for(sinew_vec3 foot_to_pelvis, float reach)
{
    float level = foot_to_pelvis.x * foot_to_pelvis.x + foot_to_pelvis.z * foot_to_pelvis.z;
    float dip = foot_to_pelvis.y - sinew_sqrt(sinew_max(0, reach * reach - level));
    return sinew_max(sinew_min(dip, DEEPEST_DIP * foot_to_pelvis.y), 0);
}

static sinew_vec3 pelvis_offset(const sinew_step *step, sinew_vec3 pelvis, const stance *animated)
{
    const step_settings *settings = step->settings;
    const step_state *state = step->state;
    float t = 1 - state->remaining, dip = 0;
    /* What a step that was cut short had added fades away. */
    sinew_vec3 offset = sinew_vec3_add_scaled(motion_at(step, &settings->pelvis_motion, t, 0),
                                              state->held_pelvis, 1 - smoothstep(t));
    for (int side = LEFT; side < FEET; side++) {
        float leg = sinew_vec3_length(sinew_vec3_sub(pelvis, animated[side].origin));
        sinew_vec3 now = sinew_vec3_sub(sinew_vec3_add(pelvis, offset), state->shown[side].origin);
        dip = sinew_max(dip, dip_for(now, leg * settings->leg_stretch_factor));
    }
    offset.y -= dip;
    return sinew_vec3_sanitise(offset);
}

static void move_bones(const sinew_step *step, sinew_pose *pose, const stance *animated)
{
    const sinew_bone *pelvis = step->plan;
    step_state *state = step->state;
    for (int side = LEFT; side < FEET; side++) {
        hold(step, &state->held[side], animated[side]);
        state->shown[side] = foot_on_its_way(step, side, animated[side]);
    }
    state->shown_pelvis = pelvis_offset(step, sinew_pose_global(pose, *pelvis)->origin, animated);
    sinew_shift_bone(pose, *pelvis, state->shown_pelvis);
    for (int side = LEFT; side < FEET; side++) {
        sinew_bone foot = foot_bone(step->settings, side);
        sinew_pose_set_global_origin(pose, foot, state->shown[side].origin);
        sinew_pose_set_global_rotation(pose, foot, state->shown[side].rotation);
    }
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const step_settings *settings = step->settings;
    step_state *state = step->state;
    const stance animated[FEET] = {stance_of(pose, settings->left_foot),
                                   stance_of(pose, settings->right_foot)};
    if (step->first) {
        state->shown[LEFT] = animated[LEFT];
        state->shown[RIGHT] = animated[RIGHT];
    }
    state->cooldown_left = sinew_max(0, state->cooldown_left - step->seconds);
    sinew_cue cue;
    size_t cursor = 0;
    if (state->cooldown_left == 0 && sinew_step_next_cue(step, &cursor, &cue)) {
        begin(step, state);
    }
    state->remaining =
        sinew_max(0, state->remaining - step->seconds * settings->play_rate / STEP_SECONDS);
    if (state->remaining > 0) {
        move_bones(step, pose, animated);
    } else {
        state->shown[LEFT] = animated[LEFT];
        state->shown[RIGHT] = animated[RIGHT];
        state->shown_pelvis = (sinew_vec3){0, 0, 0};
    }
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    const step_state *state = step->state;
    for (int side = LEFT; side < FEET; side++) {
        sinew_vec3 at = sinew_pose_global(pose, foot_bone(step->settings, side))->origin;
        sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_POINT, "target", NULL, at, at});
        if (state->remaining > 0) {
            sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, "chain", NULL,
                                                 state->held[side].origin, at});
        }
    }
}

const sinew_modifier_type sinew_step_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "step",
    .meaning = "Hides foot sliding when a stance changes or the character turns. A play event, "
               "which a state can send, pins both feet in the world; then they step to their "
               "animated places one after the other. CAS: Step Modifier.",
    .example = "{\"left_foot\": \"LeftFootProxy\", \"right_foot\": \"RightFootProxy\", "
               "\"pelvis_motion\": {\"y\": [[0, 0], [0.5, -0.02], [1, 0]]}}",
    .rows = rows,
    .settings_size = sizeof(step_settings),
    .state_fields = state_fields,
    .state_size = sizeof(step_state),
    .cues = SINEW_CUE_PLAY,
    .build = build,
    .step = step,
    .draw = draw,
};
