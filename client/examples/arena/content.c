/* The built-in mannequin, with a profile for each weapon, and the level. */
#include "arena.h"
#include "course.h"

#include <sinew/math.h>

#include <math.h>
#include <string.h>

#define COUNTED(array) (array), (sizeof(array) / sizeof((array)[0]))
#define RUN_SPEED 2.75 /* Metres a second. */

const sinew_point spawn_points[BOTS][2] = {{{-6, 0, -5}, {-6, 0, 5}}, {{6, 0, -5}, {6, 0, 5}}};

/* The variable "aim" has the pitch in degrees as its y. */
static const sinew_setting aim[] = {
    {"additive", SINEW_BOOL(true)},
    {"from_bone", SINEW_TEXT("Chest")},
    {"motions.0.name", SINEW_TEXT("aim")},
    {"motions.0.clips.0.clip", SINEW_TEXT("aim_level")},
    {"motions.0.clips.1.clip", SINEW_TEXT("aim_up")},
    {"motions.0.clips.1.at", SINEW_VECTOR(0, 60, 0)},
    {"motions.0.clips.2.clip", SINEW_TEXT("aim_down")},
    {"motions.0.clips.2.at", SINEW_VECTOR(0, -60, 0)},
};
static const sinew_binding at_aim[] = {{"position", "aim"}};

/* A player may reload by itself, since that motion is open. */
static const sinew_setting hands[] = {
    {"additive", SINEW_BOOL(true)},           {"from_bone", SINEW_TEXT("Chest")},
    {"motions.0.name", SINEW_TEXT("ready")},  {"motions.0.clips.0.clip", SINEW_TEXT("aim_level")},
    {"motions.1.name", SINEW_TEXT("reload")}, {"motions.1.clips.0.clip", SINEW_TEXT("reload")},
    {"motions.1.next", SINEW_TEXT("ready")},  {"motions.1.open", SINEW_BOOL(true)},
};

static const sinew_setting right_arm[] = {
    {"bone", SINEW_TEXT("RightUpperArm")},
    {"forward_axis", SINEW_TEXT("-x")},
};
static const sinew_setting left_arm[] = {
    {"bone", SINEW_TEXT("LeftUpperArm")},
    {"forward_axis", SINEW_TEXT("+x")},
};
static const sinew_binding at_gaze[] = {{"target", "gaze"}};

static const sinew_setting physics[] = {{"level_mask", SINEW_NUMBER(LAYER_LEVEL)}};

static const sinew_setting hair[] = {
    {"chains.0.root_bone", SINEW_TEXT("Hair1")},
    {"chains.0.end_bone", SINEW_TEXT("Hair5")},
};

static const sinew_variable_def variables[] = {
    {sizeof(sinew_variable_def), "gaze", SINEW_VECTOR(0, 1.6, 0)},
    {sizeof(sinew_variable_def), "aim", SINEW_VECTOR(0, 0, 0)},
};

enum { RIFLE_MODIFIERS = 8, BARREL_ARM = 3 };

static sinew_profile_def armed(const char *name, const sinew_modifier_def *stack, size_t count)
{
    sinew_profile_def profile = sinew_mannequin_profile; /* For its hitboxes. */
    profile.name = name;
    profile.variables = variables;
    profile.variable_count = sizeof variables / sizeof *variables;
    profile.stack = stack;
    profile.modifier_count = count;
    return profile;
}

/* A modifier with the same name, type and bones in both stacks keeps its state through a swap. */
static void make_profiles(sinew_profile_def *rifle, sinew_profile_def *pistol)
{
    static sinew_modifier_def rifle_stack[RIFLE_MODIFIERS], pistol_stack[RIFLE_MODIFIERS - 1];
    const size_t size = sizeof(sinew_modifier_def);
    const sinew_modifier_def stack[RIFLE_MODIFIERS] = {
        sinew_mannequin_body,
        {size, "aim", "animate", COUNTED(aim), COUNTED(at_aim)},
        {size, "trigger_arm", "look_at", COUNTED(right_arm), COUNTED(at_gaze)},
        [BARREL_ARM] = {size, "barrel_arm", "look_at", COUNTED(left_arm), COUNTED(at_gaze)},
        {size, "hands", "animate", COUNTED(hands)},
        {size, "feet", "foot_ik"},
        {size, "ragdoll", "ragdoll", COUNTED(physics)},
        {size, "hair", "spring_chain", COUNTED(hair)},
    };
    memcpy(rifle_stack, stack, sizeof stack);
    for (size_t i = 0; i < RIFLE_MODIFIERS - 1; i++) {
        pistol_stack[i] = stack[i + (i >= BARREL_ARM)];
    }
    *rifle = armed("rifle", COUNTED(rifle_stack));
    *pistol = armed("pistol", COUNTED(pistol_stack));
}

/* Each lap has a ramp and stairs, and a wall on either side of the player's gives cover. */
static void make_level(sinew_piece_def pieces[PIECES])
{
    static sinew_course course;
    sinew_course_make(&course);
    const size_t size = sizeof *pieces;
    const sinew_piece_def level[PIECES] = {
        {size, "floor", {0, -0.5, 0}, .box = {24, 1, 20}},
        {size, "north wall", {0, 1, -5}, .box = {0.3f, 2, 0.8f}},
        {size, "south wall", {0, 1, 5}, .box = {0.3f, 2, 0.8f}},
        {size, "middle course", .mesh = &course.mesh},
        {size, "north-west course", spawn_points[0][0], .mesh = &course.mesh},
        {size, "south-west course", spawn_points[0][1], .mesh = &course.mesh},
        {size, "north-east course", spawn_points[1][0], .mesh = &course.mesh},
        {size, "south-east course", spawn_points[1][1], .mesh = &course.mesh},
    };
    for (size_t i = 0; i < PIECES; i++) {
        pieces[i] = level[i];
        pieces[i].layers = LAYER_LEVEL;
    }
}

void get_definitions(sinew_command commands[DEFINITIONS])
{
    static sinew_mannequin_clips clips;
    static sinew_profile_def rifle, pistol;
    static sinew_piece_def pieces[PIECES];
    if (!rifle.name) {
        check(sinew_mannequin_clips_make(&clips, &failure));
        make_profiles(&rifle, &pistol);
        make_level(pieces);
    }
    memcpy(commands, clips.puts, sizeof clips.puts);
    commands += SINEW_MANNEQUIN_CLIPS;
    commands[0] = (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig};
    commands[1] = (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &rifle};
    commands[2] = (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &pistol};
    for (size_t i = 0; i < PIECES; i++) {
        commands[3 + i] = (sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &pieces[i]};
    }
}

sinew_compact_table *make_table(void)
{
    sinew_rig *rig;
    sinew_compact_table *table;
    check(sinew_rig_create(&sinew_mannequin_rig, &rig, &failure));
    sinew_compact_table_def def = {sizeof def, rig};
    check(sinew_compact_table_create(&def, &table, &failure));
    sinew_rig_destroy(rig);
    return table;
}

const char *name_of(sinew_character_id character)
{
    return character == RED ? "Red" : character == BLUE ? "Blue" : "Player";
}

sinew_frame run_round(sinew_point centre, sinew_character_id character, int64_t tick)
{
    float angle = (float)fmod(seconds_at(tick) * RUN_SPEED / SINEW_LAP_RADIUS + 2.25 * character,
                              2 * (double)SINEW_PI);
    sinew_point place = {-SINEW_LAP_RADIUS * (double)sinew_cos(angle), 0,
                         SINEW_LAP_RADIUS * (double)sinew_sin(angle)};
    place = (sinew_point){centre.x + place.x, centre.y + sinew_course_height(place),
                          centre.z + place.z};
    return (sinew_frame){
        .size = sizeof(sinew_frame),
        .character = character,
        .by_tick = true,
        .tick = tick,
        .root_parts = SINEW_PART_TRANSLATION | SINEW_PART_ROTATION,
        .root = {place, sinew_quat_about(sinew_axis(1), angle), {1, 1, 1}},
    };
}
