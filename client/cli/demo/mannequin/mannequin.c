#include "demo/mannequin/mannequin.h"

#define COUNTED(array) (array), (sizeof(array) / sizeof((array)[0]))

/* clang-format off */
#define BONE(name, parent, x, y, z) {name, (parent), {{(x), (y), (z)}, {0, 0, 0, 1}, {1, 1, 1}}}

/* out is 1 on the left and -1 on the right. */
#define ARM(side, first, out)                                                                      \
    BONE(side "Shoulder", SINEW_MANNEQUIN_CHEST, 0.04f * (out), 0.17f, 0),                         \
    BONE(side "UpperArm", (first), 0.14f * (out), 0, 0),                                           \
    BONE(side "LowerArm", (first) + 1, 0.28f * (out), 0, 0),                                       \
    BONE(side "Hand", (first) + 2, 0.25f * (out), 0, 0)

#define LEG(side, first, out)                                                                      \
    BONE(side "UpperLeg", SINEW_MANNEQUIN_HIPS, 0.09f * (out), -0.05f, 0),                         \
    BONE(side "LowerLeg", (first), 0, -0.42f, 0),                                                  \
    BONE(side "Foot", (first) + 1, 0, -0.4f, 0),                                                   \
    BONE(side "Toes", (first) + 2, 0, -0.06f, 0.13f)

static const sinew_bone_def bones[SINEW_MANNEQUIN_BONES] = {
    BONE("Hips", SINEW_NO_BONE, 0, 0.95f, 0),
    BONE("Spine", SINEW_MANNEQUIN_HIPS, 0, 0.1f, 0),
    BONE("Chest", SINEW_MANNEQUIN_SPINE, 0, 0.18f, 0),
    BONE("Neck", SINEW_MANNEQUIN_CHEST, 0, 0.22f, 0),
    BONE("Head", SINEW_MANNEQUIN_NECK, 0, 0.09f, 0),
    ARM("Left", SINEW_MANNEQUIN_LEFT_ARM, 1),
    ARM("Right", SINEW_MANNEQUIN_RIGHT_ARM, -1),
    LEG("Left", SINEW_MANNEQUIN_LEFT_LEG, 1),
    LEG("Right", SINEW_MANNEQUIN_RIGHT_LEG, -1),
    BONE("Hair1", SINEW_MANNEQUIN_HEAD, 0, 0.17f, -0.09f),
    BONE("Hair2", SINEW_MANNEQUIN_HAIR, 0, -0.04f, -0.09f),
    BONE("Hair3", SINEW_MANNEQUIN_HAIR + 1, 0, -0.1f, -0.03f),
    BONE("Hair4", SINEW_MANNEQUIN_HAIR + 2, 0, -0.11f, 0),
    BONE("Hair5", SINEW_MANNEQUIN_HAIR + 3, 0, -0.11f, 0),
    BONE("Tail1", SINEW_MANNEQUIN_HIPS, 0, -0.02f, -0.12f),
    BONE("Tail2", SINEW_MANNEQUIN_TAIL, 0, -0.03f, -0.14f),
    BONE("Tail3", SINEW_MANNEQUIN_TAIL + 1, 0, 0, -0.14f),
    BONE("Tail4", SINEW_MANNEQUIN_TAIL + 2, 0, 0.03f, -0.14f),
    BONE("Tail5", SINEW_MANNEQUIN_TAIL + 3, 0, 0.06f, -0.12f),
};

#define ROLE(name) {name, name}
#define LIMB_ROLES(side)                                                                           \
    ROLE(side "Shoulder"), ROLE(side "UpperArm"), ROLE(side "LowerArm"), ROLE(side "Hand"),        \
    ROLE(side "UpperLeg"), ROLE(side "LowerLeg"), ROLE(side "Foot"), ROLE(side "Toes")

static const sinew_humanoid_bone humanoid[] = {
    ROLE("Hips"), ROLE("Spine"), ROLE("Chest"), ROLE("Neck"), ROLE("Head"),
    LIMB_ROLES("Left"), LIMB_ROLES("Right"),
};

#define HITBOX(name, bone, ...) {sizeof(sinew_hitbox_def), name, bone, __VA_ARGS__}
#define LIMB_HITBOXES(name, side, out)                                                             \
    HITBOX(name "_arm", side "UpperArm", {0, 0, 0}, {0.28f * (out), 0, 0}, 0.05f),                 \
    HITBOX(name "_forearm", side "LowerArm", {0, 0, 0}, {0.33f * (out), 0, 0}, 0.045f),            \
    HITBOX(name "_thigh", side "UpperLeg", {0, 0, 0}, {0, -0.42f, 0}, 0.08f),                      \
    HITBOX(name "_shin", side "LowerLeg", {0, 0, 0}, {0, -0.42f, 0}, 0.06f)

static const sinew_hitbox_def hitboxes[] = {
    HITBOX("head", "Head", {0, 0.06f, 0}, {0, 0.11f, 0}, 0.1f),
    HITBOX("chest", "Chest", {0, 0.02f, 0}, {0, 0.08f, 0}, 0.15f),
    HITBOX("belly", "Spine", {0, -0.08f, 0}, {0, 0.08f, 0}, 0.14f),
    LIMB_HITBOXES("left", "Left", 1),
    LIMB_HITBOXES("right", "Right", -1),
    HITBOX("neck", "Neck", {0, 0, 0}, {0, 0.04f, 0}, 0.05f),
};
/* clang-format on */

const sinew_rig_def sinew_mannequin_rig = {sizeof(sinew_rig_def), "mannequin", COUNTED(bones),
                                           COUNTED(humanoid)};

static const sinew_variable_def variables[] = {
    {sizeof(sinew_variable_def), "gaze", SINEW_VECTOR(0, 1.6, 0)},
};

static const sinew_setting gaze[] = {
    {"bone", SINEW_TEXT("Head")},
    {"use_angle_limitation", SINEW_BOOL(true)},
    {"primary_limit_angle", SINEW_NUMBER(100)},
    {"secondary_limit_angle", SINEW_NUMBER(60)},
};

static const sinew_binding gaze_bindings[] = {{"target", "gaze"}};

static const sinew_setting flinch[] = {{"bone", SINEW_TEXT("Spine")}};

static const sinew_setting springs[] = {
    {"chains.0.root_bone", SINEW_TEXT("Hair1")},
    {"chains.0.end_bone", SINEW_TEXT("Hair5")},
    {"chains.0.stiffness", SINEW_NUMBER(0.8)},
    {"chains.0.drag", SINEW_NUMBER(0.15)},
    {"chains.0.gravity", SINEW_NUMBER(0.5)},
    {"chains.1.root_bone", SINEW_TEXT("Tail1")},
    {"chains.1.end_bone", SINEW_TEXT("Tail5")},
    {"chains.1.stiffness", SINEW_NUMBER(0.8)},
    {"chains.1.drag", SINEW_NUMBER(0.125)},
    {"chains.1.gravity", SINEW_NUMBER(0.5)},
    {"colliders.0.name", SINEW_TEXT("head")},
    {"colliders.0.bone", SINEW_TEXT("Head")},
    {"colliders.0.position_offset", SINEW_VECTOR(0, 0.09, 0)},
    {"colliders.0.sphere.radius", SINEW_NUMBER(0.1)},
    {"colliders.1.name", SINEW_TEXT("trunk")},
    {"colliders.1.bone", SINEW_TEXT("Spine")},
    {"colliders.1.position_offset", SINEW_VECTOR(0, 0.1, 0)},
    {"colliders.1.capsule.radius", SINEW_NUMBER(0.12)},
    {"colliders.1.capsule.height", SINEW_NUMBER(0.64)},
};

/* The springs come last, so that the hair whips with a flinch. */
static const sinew_modifier_def stack[] = {
    {sizeof(sinew_modifier_def), "gaze", "look_at", COUNTED(gaze), COUNTED(gaze_bindings)},
    {sizeof(sinew_modifier_def), "flinch", "hit_reaction", COUNTED(flinch)},
    {sizeof(sinew_modifier_def), "springs", "spring_chain", COUNTED(springs)},
};

const sinew_profile_def sinew_mannequin_profile = {
    .size = sizeof(sinew_profile_def),
    .name = "mannequin",
    .rig = "mannequin",
    .variables = COUNTED(variables),
    .stack = COUNTED(stack),
    .hitboxes = COUNTED(hitboxes),
};
