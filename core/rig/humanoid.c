/* The humanoid profile: Godot's 56 roles, which are VRM 1.0's and a root. */

#include <sinew/rig.h>

#include <string.h>

enum { ROOT, HIPS, SPINE, CHEST, UPPER_CHEST, NECK, HEAD };
enum { LEFT_ARM = 10, RIGHT_ARM = 29, LEFT_LEG = 48, RIGHT_LEG = 52 };

/* clang-format off */
#define DIGIT(name, first, second, at, hand)                                                       \
    {name first, (hand), (at) + 1, false},                                                         \
    {name second, (at), (at) + 2, false},                                                          \
    {name "Distal", (at) + 1, -1, false}

#define ARM(side, at)                                                                              \
    {side "Shoulder", UPPER_CHEST, (at) + 1, true},                                                \
    {side "UpperArm", (at), (at) + 2, true},                                                       \
    {side "LowerArm", (at) + 1, (at) + 3, true},                                                   \
    {side "Hand", (at) + 2, (at) + 10, true},                                                      \
    DIGIT(side "Thumb", "Metacarpal", "Proximal", (at) + 4, (at) + 3),                             \
    DIGIT(side "Index", "Proximal", "Intermediate", (at) + 7, (at) + 3),                           \
    DIGIT(side "Middle", "Proximal", "Intermediate", (at) + 10, (at) + 3),                         \
    DIGIT(side "Ring", "Proximal", "Intermediate", (at) + 13, (at) + 3),                           \
    DIGIT(side "Little", "Proximal", "Intermediate", (at) + 16, (at) + 3)

#define LEG(side, at)                                                                              \
    {side "UpperLeg", HIPS, (at) + 1, true},                                                       \
    {side "LowerLeg", (at), (at) + 2, true},                                                       \
    {side "Foot", (at) + 1, (at) + 3, true},                                                       \
    {side "Toes", (at) + 2, -1, false}

static const sinew_humanoid_role roles[SINEW_HUMANOID_ROLES] = {
    {"Root", -1, HIPS, false},
    {"Hips", ROOT, SPINE, true},
    {"Spine", HIPS, CHEST, true},
    {"Chest", SPINE, UPPER_CHEST, false},
    {"UpperChest", CHEST, NECK, false},
    {"Neck", UPPER_CHEST, HEAD, false},
    {"Head", NECK, -1, true},
    {"LeftEye", HEAD, -1, false},
    {"RightEye", HEAD, -1, false},
    {"Jaw", HEAD, -1, false},
    ARM("Left", LEFT_ARM),
    ARM("Right", RIGHT_ARM),
    LEG("Left", LEFT_LEG),
    LEG("Right", RIGHT_LEG),
};
/* clang-format on */

const sinew_humanoid_role *sinew_humanoid_roles(void)
{
    return roles;
}

int sinew_humanoid_find(const char *name)
{
    for (int role = 0; name && role < SINEW_HUMANOID_ROLES; role++) {
        if (strcmp(roles[role].name, name) == 0) {
            return role;
        }
    }
    return -1;
}
