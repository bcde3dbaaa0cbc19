#include "own_files.h"

#include "scratch.h"

enum { HEAD = 4, RIGHT_ARM = 8, LEFT_THIGH = 11, HAIR_BONES = 3, TEXT_SIZE = 8000 };

/* Depth first, as BVH lists them. */
static const struct {
    const char *role, *name_in_clip;
    int parent;
    int x, y, z; /* Centimetres from its parent. */
} bones[] = {
    {"hips", "Hips", -1, 0, 95, 0},
    {"spine", "Spine", 0, 0, 15, 0},
    {"chest", "Spine1", 1, 0, 15, 0},
    {"neck", "Neck", 2, 0, 20, 0},
    {"head", "Head", 3, 0, 10, 0},
    {"leftUpperArm", "LeftArm", 2, 15, 15, 0},
    {"leftLowerArm", "LeftForeArm", 5, 25, 0, 0},
    {"leftHand", "LeftHand", 6, 25, 0, 0},
    {"rightUpperArm", "RightArm", 2, -15, 15, 0},
    {"rightLowerArm", "RightForeArm", 8, -25, 0, 0},
    {"rightHand", "RightHand", 9, -25, 0, 0},
    {"leftUpperLeg", "LeftUpLeg", 0, 10, -5, 0},
    {"leftLowerLeg", "LeftLeg", 11, 0, -40, 0},
    {"leftFoot", "LeftFoot", 12, 0, -40, 0},
    {"rightUpperLeg", "RightUpLeg", 0, -10, -5, 0},
    {"rightLowerLeg", "RightLeg", 14, 0, -40, 0},
    {"rightFoot", "RightFoot", 15, 0, -40, 0},
};

enum { BONES = COUNT(bones) };

static void append_joint(char *text, int bone)
{
    bool is_root = bones[bone].parent < 0;
    append(text, TEXT_SIZE,
           "%s %s\n{\nOFFSET %d %d %d\nCHANNELS %s Zrotation Xrotation Yrotation\n",
           is_root ? "ROOT" : "JOINT", bones[bone].name_in_clip, bones[bone].x, bones[bone].y,
           bones[bone].z, is_root ? "6 Xposition Yposition Zposition" : "3");
    for (int child = bone + 1; child < BONES; child++) {
        if (bones[child].parent == bone) {
            append_joint(text, child);
        }
    }
    append(text, TEXT_SIZE, "}\n");
}

void write_test_clip(const char *path)
{
    char text[TEXT_SIZE] = "HIERARCHY\n";
    append_joint(text, 0);
    append(text, sizeof text, "MOTION\nFrames: 3\nFrame Time: 0.5\n");
    for (int frame = 0; frame < 3; frame++) {
        append(text, sizeof text, "0 %d %d", bones[0].y, 25 * frame);
        for (int bone = 0; bone < BONES; bone++) {
            append(text, sizeof text, " %d %d 0", bone == RIGHT_ARM ? 45 * frame : 0,
                   bone == LEFT_THIGH ? -45 * frame : 0);
        }
        append(text, sizeof text, "\n");
    }
    write_text(path, "%s", text);
}

static void append_node(char *json, int bone)
{
    const double metres = 0.008;
    append(json, TEXT_SIZE, "{'name': '%s', 'translation': [%g, %g, %g], 'children': [",
           bones[bone].role, metres * bones[bone].x, metres * bones[bone].y,
           metres * bones[bone].z);
    const char *comma = "";
    for (int child = bone + 1; child <= BONES; child++) {
        if ((child == BONES ? HEAD : bones[child].parent) == bone) {
            append(json, TEXT_SIZE, "%s%d", comma, child);
            comma = ", ";
        }
    }
    append(json, TEXT_SIZE, "]}, ");
}

void write_test_avatar(const char *path)
{
    char json[TEXT_SIZE] = "{'asset': {'version': '2.0'}, 'nodes': [";
    for (int bone = 0; bone < BONES; bone++) {
        append_node(json, bone);
    }
    append(json, sizeof json,
           "{'name': 'hair.1', 'translation': [0, 0, -0.1], 'children': [%d]},"
           "{'name': 'hair.2', 'translation': [0, 0, -0.1], 'children': [%d]},"
           "{'name': 'hair.3', 'translation': [0, 0, -0.1]}],"
           "'extensions': {'VRMC_vrm': {'specVersion': '1.0', 'humanoid': {'humanBones': {",
           BONES + 1, BONES + 2);
    for (int bone = 0; bone < BONES; bone++) {
        append(json, sizeof json, "%s'%s': {'node': %d}", bone ? ", " : "", bones[bone].role, bone);
    }
    append(json, sizeof json, "}}}, 'VRMC_springBone': {'springs': [{'joints': [");
    for (int i = 0; i < HAIR_BONES; i++) {
        append(json, sizeof json, "%s{'node': %d, 'stiffness': 0, 'gravityPower': 1}",
               i ? ", " : "", BONES + i);
    }
    append(json, sizeof json, "]}]}}}");
    write_glb(path, json, "\0\0\0", 4);
}
