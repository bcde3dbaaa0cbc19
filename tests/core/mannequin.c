#include "mannequin.h"

/* clang-format off */
#define BONE(name, parent, x, y, z) {(name), (parent), {{(x), (y), (z)}, {0, 0, 0, 1}, {1, 1, 1}}}
#define ROLE(name) {(name), (name)}

static const sinew_bone_def bones[MANNEQUIN_BONES] = {
    [0] = BONE("Root", SINEW_NO_BONE, 0, 0, 0),
    [1] = BONE("Hips", 0, 0, 1, 0),
    [2] = BONE("Spine", 1, 0, 0.1f, 0),
    [3] = BONE("Chest", 2, 0, 0.2f, 0),
    [4] = BONE("Neck", 3, 0, 0.2f, 0),
    [5] = BONE("Head", 4, 0, 0.1f, 0),
    [6] = BONE("LeftShoulder", 3, 0.05f, 0.15f, 0),
    [7] = BONE("LeftUpperArm", 6, 0.15f, 0, 0),
    [8] = BONE("LeftLowerArm", 7, 0.3f, 0, 0),
    [9] = BONE("LeftHand", 8, 0.25f, 0, 0),
    [10] = BONE("LeftUpperLeg", 1, 0.1f, -0.05f, 0),
    [11] = BONE("LeftLowerLeg", 10, 0, -0.45f, 0),
    [12] = BONE("LeftFoot", 11, 0, -0.4f, 0),
    [13] = BONE("LeftToes", 12, 0, -0.1f, 0.15f),
    [14] = BONE("RightShoulder", 3, -0.05f, 0.15f, 0),
    [15] = BONE("RightUpperArm", 14, -0.15f, 0, 0),
    [16] = BONE("RightLowerArm", 15, -0.3f, 0, 0),
    [17] = BONE("RightHand", 16, -0.25f, 0, 0),
    [18] = BONE("RightUpperLeg", 1, -0.1f, -0.05f, 0),
    [19] = BONE("RightLowerLeg", 18, 0, -0.45f, 0),
    [20] = BONE("RightFoot", 19, 0, -0.4f, 0),
    [21] = BONE("RightToes", 20, 0, -0.1f, 0.15f),
    [22] = BONE("Tail0", 1, 0, 0, -0.1f),
    [23] = BONE("Tail1", 22, 0, 0, -0.1f),
    [24] = BONE("Tail2", 23, 0, 0, -0.1f),
    [25] = BONE("Tail3", 24, 0, 0, -0.1f),
    [26] = BONE("Tail4", 25, 0, 0, -0.1f),
    [27] = BONE("Hair0", 5, 0, 0.1f, -0.1f),
    [28] = BONE("Hair1", 27, 0, -0.1f, 0),
    [29] = BONE("Hair2", 28, 0, -0.1f, 0),
    [30] = BONE("Hair3", 29, 0, -0.1f, 0),
    [31] = BONE("Ear", 5, 0.05f, 0.1f, 0),
    [32] = BONE("EarTip", 31, 0, 0.1f, 0),
    [33] = BONE("LeftFootProxy", 0, 0.1f, 0.1f, 0),
    [34] = BONE("RightFootProxy", 0, -0.1f, 0.1f, 0),
    [35] = BONE("Prop", 0, 0, 1, 0.3f),
};
/* clang-format on */

static const sinew_humanoid_bone humanoid[] = {
    ROLE("Root"),          ROLE("Hips"),      ROLE("Spine"),         ROLE("Chest"),
    ROLE("Neck"),          ROLE("Head"),      ROLE("LeftShoulder"),  ROLE("LeftUpperArm"),
    ROLE("LeftLowerArm"),  ROLE("LeftHand"),  ROLE("LeftUpperLeg"),  ROLE("LeftLowerLeg"),
    ROLE("LeftFoot"),      ROLE("LeftToes"),  ROLE("RightShoulder"), ROLE("RightUpperArm"),
    ROLE("RightLowerArm"), ROLE("RightHand"), ROLE("RightUpperLeg"), ROLE("RightLowerLeg"),
    ROLE("RightFoot"),     ROLE("RightToes"),
};

const sinew_rig_def mannequin = {
    sizeof mannequin, "mannequin", bones,
    MANNEQUIN_BONES,  humanoid,    sizeof humanoid / sizeof *humanoid,
};
