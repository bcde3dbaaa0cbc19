/* The built-in mannequin, with a profile for each weapon. */
#include "arena.h"

#define COUNTED(array) (array), (sizeof(array) / sizeof((array)[0]))
#define RUN_PACE 2.5 /* Times the mannequin's walk. */

static const sinew_setting right_arm[] = {
    {"bone", SINEW_TEXT("RightUpperArm")},
    {"forward_axis", SINEW_TEXT("-x")},
};
static const sinew_setting left_arm[] = {
    {"bone", SINEW_TEXT("LeftUpperArm")},
    {"forward_axis", SINEW_TEXT("+x")},
};
static const sinew_binding at_gaze[] = {{"target", "gaze"}};

static const sinew_setting flinch[] = {{"parents", SINEW_NUMBER(2)}};

static const sinew_setting hair[] = {
    {"chains.0.root_bone", SINEW_TEXT("Hair1")},
    {"chains.0.end_bone", SINEW_TEXT("Hair5")},
};

/* A modifier with the same name, type and bones in both stacks keeps its state through a swap. */
static const sinew_modifier_def rifle_stack[] = {
    {sizeof(sinew_modifier_def), "trigger_arm", "look_at", COUNTED(right_arm), COUNTED(at_gaze)},
    {sizeof(sinew_modifier_def), "barrel_arm", "look_at", COUNTED(left_arm), COUNTED(at_gaze)},
    {sizeof(sinew_modifier_def), "flinch", "hit_reaction", COUNTED(flinch)},
    {sizeof(sinew_modifier_def), "hair", "spring_chain", COUNTED(hair)},
};
static const sinew_modifier_def pistol_stack[] = {
    {sizeof(sinew_modifier_def), "trigger_arm", "look_at", COUNTED(right_arm), COUNTED(at_gaze)},
    {sizeof(sinew_modifier_def), "flinch", "hit_reaction", COUNTED(flinch)},
    {sizeof(sinew_modifier_def), "hair", "spring_chain", COUNTED(hair)},
};

static sinew_profile_def armed(const char *name, const sinew_modifier_def *stack, size_t count)
{
    sinew_profile_def profile = sinew_mannequin_profile; /* For its hitboxes and its "gaze". */
    profile.name = name;
    profile.stack = stack;
    profile.modifier_count = count;
    return profile;
}

void get_definitions(sinew_command commands[DEFINITIONS])
{
    static sinew_profile_def rifle, pistol;
    rifle = armed("rifle", COUNTED(rifle_stack));
    pistol = armed("pistol", COUNTED(pistol_stack));
    commands[0] = (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &sinew_mannequin_rig};
    commands[1] = (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &rifle};
    commands[2] = (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &pistol};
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

sinew_frame run_round(sinew_point centre, sinew_character_id character, int64_t tick,
                      sinew_mannequin_pose *stride)
{
    sinew_frame frame = sinew_mannequin_walk(RUN_PACE * seconds_at(tick), 4.3 * character, stride);
    frame.character = character;
    frame.by_tick = true;
    frame.tick = tick;
    frame.root.translation.x += centre.x;
    frame.root.translation.z += centre.z;
    return frame;
}
