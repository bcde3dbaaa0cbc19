/* The humanoid profile: Godot's 56 roles, which are VRM 1.0's and a root. */

#include "rig/body.h"

#include <string.h>

/* clang-format off */
#define DIGIT(name, first, second, at, hand)                                                       \
    {name first, (hand), (at) + 1, false},                                                         \
    {name second, (at), (at) + 2, false},                                                          \
    {name "Distal", (at) + 1, -1, false}

#define ARM(side, at)                                                                              \
    {side "Shoulder", ROLE_UPPER_CHEST, (at) + 1, true},                                           \
    {side "UpperArm", (at), (at) + 2, true},                                                       \
    {side "LowerArm", (at) + 1, (at) + 3, true},                                                   \
    {side "Hand", (at) + 2, (at) + 10, true},                                                      \
    DIGIT(side "Thumb", "Metacarpal", "Proximal", (at) + 4, (at) + 3),                             \
    DIGIT(side "Index", "Proximal", "Intermediate", (at) + 7, (at) + 3),                           \
    DIGIT(side "Middle", "Proximal", "Intermediate", (at) + 10, (at) + 3),                         \
    DIGIT(side "Ring", "Proximal", "Intermediate", (at) + 13, (at) + 3),                           \
    DIGIT(side "Little", "Proximal", "Intermediate", (at) + 16, (at) + 3)

#define LEG(side, at)                                                                              \
    {side "UpperLeg", ROLE_HIPS, (at) + 1, true},                                                  \
    {side "LowerLeg", (at), (at) + 2, true},                                                       \
    {side "Foot", (at) + 1, (at) + 3, true},                                                       \
    {side "Toes", (at) + 2, -1, false}

static const sinew_humanoid_role roles[SINEW_HUMANOID_ROLES] = {
    {"Root", -1, ROLE_HIPS, false},
    {"Hips", ROLE_ROOT, ROLE_SPINE, true},
    {"Spine", ROLE_HIPS, ROLE_CHEST, true},
    {"Chest", ROLE_SPINE, ROLE_UPPER_CHEST, false},
    {"UpperChest", ROLE_CHEST, ROLE_NECK, false},
    {"Neck", ROLE_UPPER_CHEST, ROLE_HEAD, false},
    {"Head", ROLE_NECK, -1, true},
    {"LeftEye", ROLE_HEAD, -1, false},
    {"RightEye", ROLE_HEAD, -1, false},
    {"Jaw", ROLE_HEAD, -1, false},
    ARM("Left", ROLE_LEFT_ARM),
    ARM("Right", ROLE_RIGHT_ARM),
    LEG("Left", ROLE_LEFT_LEG),
    LEG("Right", ROLE_RIGHT_LEG),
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
