/* Spreads pitch, yaw and roll over the spine, and turns the character in place.
 *
 * Headings are angles about the skeleton's up, from the way that it faces toward its left. The aim
 * has one, and the feet have one: the spine twists by the difference, and the root bone turns to
 * the feet's. Without turn in place, that is zero. */

#include <sinew/easing.h>

#include "modifiers/shared/motion.h"
#include "modifiers/types.h"

#define QUARTER_TURN 90.0f /* Degrees: the input that turns each bone by its whole angle. */
#define CATCH_UP_RATE 10.0f

enum { ROLL, YAW, PITCH, AXES, MAX_BONES = 64 };

static const char *const spine_roles[] = {"Spine", "Chest", "UpperChest", "Neck", "Head"};
enum { SPINE_ROLES = sizeof spine_roles / sizeof *spine_roles };

typedef struct look_bone {
    sinew_bone bone;
    float angle;
    bool has_angle;
} look_bone;

typedef SINEW_LIST_OF(look_bone) look_bones;

typedef struct look_settings {
    float pitch, yaw, roll;
    bool has_yaw;
    bool use_yaw_as_delta, use_yaw_turn_angle;
    look_bones pitch_bones, yaw_bones, roll_bones;
    bool has_pitch_bones, has_yaw_bones, has_roll_bones;
    sinew_bone root_bone;
    float turn_threshold, turn_time;
    bool moving, has_moving;
    float moving_speed;
} look_settings;

typedef struct look_plan {
    look_bone spine[SPINE_ROLES];
    size_t spine_count;
    sinew_bone root;
    sinew_vec3 forward;
} look_plan;

/* Angles are in degrees. */
typedef struct look_state {
    float aim;
    float yaw_offset; /* From the feet to the aim. Not wrapped, so that a fast spin cannot flip. */
    float turn;       /* The offset that the present turn removes. */
    float remaining;  /* The share of its time that is left. */
} look_state;

static const sinew_vec3 up = {0, 1, 0};

static const sinew_row bone_rows[] = {
    {SINEW_ROW(BONE, look_bone, bone), .required = true, .meaning = "A bone that turns."},
    {SINEW_ROW(NUMBER, look_bone, angle), SINEW_PRESENCE(look_bone, has_angle), .unit = "degrees",
     .min = -180, .max = 180, .live = true,
     .meaning = "Its turn at an input of 90. Bones without one share equally what is left of 90."},
    {0},
};

static const sinew_row rows[] = {
    {SINEW_ROW(NUMBER, look_settings, pitch), .unit = "degrees", .min = -180, .max = 180,
     .live = true, .meaning = "Positive looks down. The bones follow up to 90 either way."},
    {SINEW_ROW(NUMBER, look_settings, yaw), SINEW_PRESENCE(look_settings, has_yaw),
     .unit = "degrees", .min = -1e6, .max = 1e6, .live = true,
     .meaning = "The heading of the aim in the world, from +z toward +x. Without one, the aim is "
                "the way that the root faces."},
    {SINEW_ROW(NUMBER, look_settings, roll), .unit = "degrees", .min = -180, .max = 180,
     .live = true, .meaning = "Positive leans to the character's right."},
    {SINEW_ROW(BOOL, look_settings, use_yaw_as_delta), .live = true,
     .meaning = "Takes yaw as what the heading gains each 1/60 s, from the way that the root "
                "first faces."},
    {SINEW_LIST_ROW(look_settings, pitch_bones, bone_rows),
     SINEW_PRESENCE(look_settings, has_pitch_bones), .max = MAX_BONES,
     .meaning = "The bones that share the pitch. If not given, those that the rig has of Spine, "
                "Chest, UpperChest, Neck and Head."},
    {SINEW_LIST_ROW(look_settings, yaw_bones, bone_rows),
     SINEW_PRESENCE(look_settings, has_yaw_bones), .max = MAX_BONES,
     .meaning = "Likewise for the yaw."},
    {SINEW_LIST_ROW(look_settings, roll_bones, bone_rows),
     SINEW_PRESENCE(look_settings, has_roll_bones), .max = MAX_BONES,
     .meaning = "Likewise for the roll."},
    {SINEW_ROW(BOOL, look_settings, use_yaw_turn_angle), .live = true,
     .meaning = "Turn in place: the feet keep their heading in the world, however the root turns, "
                "until the aim is turn_threshold away."},
    {SINEW_ROW(BONE, look_settings, root_bone),
     .meaning = "The bone that turns to keep the feet still. If not given, the topmost above the "
                "first yaw bone."},
    {SINEW_ROW(NUMBER, look_settings, turn_threshold), .unit = "degrees", .initial = {70}, .min = 1,
     .max = 180, .live = true,
     .meaning = "Past this the body turns to the aim, and sends the notice turn_left or turn_right "
                "with the size of the turn in degrees."},
    {SINEW_ROW(NUMBER, look_settings, turn_time), .unit = "s", .initial = {0.4}, .max = 60,
     .live = true, .meaning = "How long a turn takes."},
    {SINEW_ROW(BOOL, look_settings, moving), SINEW_PRESENCE(look_settings, has_moving),
     .live = true,
     .meaning = "While it is true the body eases to the aim, and makes no turns. If not given, "
                "moving_speed decides; give it for a character that rides on something."},
    {SINEW_ROW(NUMBER, look_settings, moving_speed), .unit = "m/s", .initial = {0.1}, .max = 1000,
     .live = true, .meaning = "The root's level speed above which the character is moving."},
    {0},
};

static const sinew_state_field state_fields[] = {
    {SINEW_FLOATS(look_state, aim)},
    {SINEW_FLOATS(look_state, yaw_offset),
     .meaning = "Degrees from the way that the feet point to the aim; positive to the left."},
    {SINEW_FLOATS(look_state, turn)},
    {SINEW_FLOATS(look_state, remaining)},
    {0},
};

static look_bones bones_of(const look_settings *look, const look_plan *plan, int axis)
{
    look_bones spine = {plan->spine, plan->spine_count};
    switch (axis) {
    case ROLL:
        return look->has_roll_bones ? look->roll_bones : spine;
    case YAW:
        return look->has_yaw_bones ? look->yaw_bones : spine;
    default:
        return look->has_pitch_bones ? look->pitch_bones : spine;
    }
}

/* The first yaw bone, else any that turns. */
static sinew_bone first_bone(const look_settings *look, const look_plan *plan)
{
    for (int i = 0; i < AXES; i++) {
        look_bones bones = bones_of(look, plan, (YAW + i) % AXES);
        if (bones.count > 0) {
            return bones.items[0].bone;
        }
    }
    return SINEW_NO_BONE;
}

/* A bone that hangs below the one before it climbs no farther than to that. */
static size_t count_climbs(const sinew_rig *rig, const look_settings *look, const look_plan *plan)
{
    size_t climbs = 1;
    for (int axis = 0; axis < AXES; axis++) {
        look_bones bones = bones_of(look, plan, axis);
        for (size_t i = 0; i < bones.count; i++) {
            climbs +=
                i == 0 || !sinew_rig_descends(rig, bones.items[i].bone, bones.items[i - 1].bone);
        }
    }
    return climbs;
}

static sinew_status build(sinew_build *build)
{
    const look_settings *look = build->settings;
    look_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    build->plan = plan;
    build->state_key = 0; /* Headings outlive a change of bones. */
    plan->forward = sinew_quat_rotate(sinew_rig_facing(build->rig), sinew_axis(2));
    for (size_t i = 0; i < SPINE_ROLES; i++) {
        sinew_bone bone = sinew_rig_find(build->rig, spine_roles[i]);
        if (bone != SINEW_NO_BONE) {
            plan->spine[plan->spine_count++].bone = bone;
        }
    }
    size_t turns = 1;
    for (int axis = 0; axis < AXES; axis++) {
        turns += bones_of(look, plan, axis).count;
    }
    build->cost = (sinew_build_cost){.tick = 0.15 + 0.06 * (double)turns,
                                     .climbs = count_climbs(build->rig, look, plan),
                                     .moves = turns};
    plan->root = look->root_bone;
    for (sinew_bone above = first_bone(look, plan);
         above != SINEW_NO_BONE && look->root_bone == SINEW_NO_BONE;
         above = sinew_rig_parent(build->rig, above)) {
        plan->root = above;
    }
    if (plan->root == SINEW_NO_BONE) {
        return sinew_fail(build->error, SINEW_INVALID, "yaw_bones", "%s",
                          plan->spine_count ? "must hold a bone, as the other two lists are empty"
                                            : "is required, as the rig has no Spine or Head");
    }
    return SINEW_OK;
}

static float wrapped(float degrees)
{
    return sinew_wrap_angle(degrees * SINEW_RADIANS_PER_DEGREE) / SINEW_RADIANS_PER_DEGREE;
}

static sinew_quat about(sinew_vec3 axis, float degrees)
{
    return sinew_quat_about(axis, degrees * SINEW_RADIANS_PER_DEGREE);
}

static float heading_of(const look_plan *plan, sinew_vec3 direction)
{
    return sinew_vec3_angle_about(plan->forward, direction, up) / SINEW_RADIANS_PER_DEGREE;
}

/* before is the last tick's aim, as it lies now. */
static float find_aim(const sinew_step *step, float before)
{
    const look_settings *look = step->settings;
    if (!look->has_yaw) {
        return 0;
    }
    if (look->use_yaw_as_delta) {
        bool mirrored = (step->root.scale.x < 0) != (step->root.scale.z < 0);
        float gain = look->yaw * (step->seconds / SINEW_REFERENCE_TICK);
        return wrapped(before + (mirrored ? -gain : gain));
    }
    sinew_vec3 world = sinew_quat_rotate(about(up, look->yaw), sinew_axis(2));
    return heading_of(step->plan, sinew_step_vector(step, world));
}

static bool is_moving(const sinew_step *step)
{
    const look_settings *look = step->settings;
    float speed = sinew_vec3_length(sinew_vec3_flatten(sinew_root_velocity(step), up));
    return look->has_moving ? look->moving : speed > look->moving_speed;
}

static float turned_share(float remaining)
{
    return sinew_easing(SINEW_TRANSITION_SINE, SINEW_EASE_IN_OUT, 1 - remaining);
}

/* Lets the feet make up some of the offset. */
static void turn_in_place(const sinew_step *step, look_state *state)
{
    const look_settings *look = step->settings;
    if (is_moving(step)) {
        state->remaining = 0;
        state->yaw_offset *= 1 - sinew_ease_share(CATCH_UP_RATE, step->seconds);
        return;
    }
    if (state->remaining == 0 && fabsf(state->yaw_offset) > look->turn_threshold) {
        state->turn = state->yaw_offset;
        state->remaining = 1;
        sinew_step_notify(step, state->turn > 0 ? "turn_left" : "turn_right",
                          (double)fabsf(state->turn));
    }
    float before = turned_share(state->remaining);
    state->remaining =
        look->turn_time > 0 ? sinew_max(0, state->remaining - step->seconds / look->turn_time) : 0;
    state->yaw_offset -= state->turn * (turned_share(state->remaining) - before);
}

static void follow_aim(const sinew_step *step, look_state *state)
{
    const look_settings *look = step->settings;
    const look_plan *plan = step->plan;
    float drift =
        step->first ? 0 : heading_of(plan, sinew_affine_vector(&step->carry, plan->forward));
    float before = state->aim + drift;
    state->aim = sinew_sanitise(find_aim(step, before));
    if (look->use_yaw_turn_angle) {
        state->yaw_offset += wrapped(state->aim - before);
        turn_in_place(step, state);
        state->yaw_offset = sinew_sanitise(state->yaw_offset);
    } else {
        state->yaw_offset = state->aim;
        state->remaining = 0;
    }
}

/* Returns the sum of the bones' turns. Turns about one axis commute, so any order will do. */
static float spread(sinew_pose *pose, look_bones bones, sinew_vec3 axis, float input)
{
    float left = QUARTER_TURN, sharers = 0, sum = 0;
    for (size_t i = 0; i < bones.count; i++) {
        left -= bones.items[i].has_angle ? bones.items[i].angle : 0;
        sharers += bones.items[i].has_angle ? 0.0f : 1.0f;
    }
    float share = sinew_clamp(input / QUARTER_TURN, -1, 1);
    for (size_t i = 0; share != 0 && i < bones.count; i++) {
        const look_bone *item = &bones.items[i];
        float angle = share * (item->has_angle ? item->angle : left / sharers);
        sinew_pose_turn(pose, item->bone, about(axis, angle));
        sum += angle;
    }
    return sum;
}

static void step(const sinew_step *step, sinew_pose *pose)
{
    const look_settings *look = step->settings;
    const look_plan *plan = step->plan;
    look_state *state = step->state;
    follow_aim(step, state);

    sinew_vec3 forward = plan->forward;
    if (state->aim != state->yaw_offset) {
        /* About the skeleton's origin, as the root itself turns. */
        sinew_quat feet = about(up, state->aim - state->yaw_offset);
        sinew_vec3 origin = sinew_pose_global(pose, plan->root)->origin;
        sinew_shift_bone(pose, plan->root, sinew_vec3_sub(sinew_quat_rotate(feet, origin), origin));
        sinew_pose_turn(pose, plan->root, feet);
        forward = sinew_quat_rotate(feet, forward);
    }
    spread(pose, bones_of(look, plan, ROLL), forward, look->roll);
    float twist = spread(pose, bones_of(look, plan, YAW), up, state->yaw_offset);
    /* Across the twisted chest: about the hips' axis, a pitch would tilt the head sideways. */
    sinew_vec3 left = sinew_vec3_cross(up, sinew_quat_rotate(about(up, twist), forward));
    spread(pose, bones_of(look, plan, PITCH), left, look->pitch);
}

static void draw_heading(const sinew_step *step, const char *role, float heading)
{
    const look_plan *plan = step->plan;
    sinew_vec3 end = sinew_vec3_scale(sinew_quat_rotate(about(up, heading), plan->forward), 0.5f);
    sinew_step_draw(step, &(sinew_shape){SINEW_GIZMO_LINE, role, .to = end});
}

static void draw(const sinew_step *step, sinew_pose *pose)
{
    (void)pose;
    const look_settings *look = step->settings;
    const look_state *state = step->state;
    draw_heading(step, "target", state->aim);
    if (look->use_yaw_turn_angle) {
        draw_heading(step, "limit", state->aim - state->yaw_offset + look->turn_threshold);
        draw_heading(step, "limit", state->aim - state->yaw_offset - look->turn_threshold);
    }
}

const sinew_modifier_type sinew_look_type = {
    .version = SINEW_MODIFIER_VERSION,
    .name = "look",
    .meaning = "Spreads a player's pitch, yaw and lean over the spine, and can turn the character "
               "in place, telling the game when it does. CAS: Look Modifier.",
    .example = "{\"pitch\": -20, \"yaw\": 45, \"use_yaw_turn_angle\": true, "
               "\"yaw_bones\": [{\"bone\": \"Spine\", \"angle\": 20}, {\"bone\": \"Neck\"}, "
               "{\"bone\": \"Head\"}]}",
    .rows = rows,
    .settings_size = sizeof(look_settings),
    .state_fields = state_fields,
    .state_size = sizeof(look_state),
    .build = build,
    .step = step,
    .draw = draw,
};
