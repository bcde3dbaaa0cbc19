#include "walker.h"

enum { TEXT_SIZE = 60000 };

/* Depth first, with each bone's main child next. Centimetres from the parent. */
static const struct {
    const char *name;
    int parent;
    sinew_vec3 offset;
} bones[WALKER_BONES] = {
    {"Hips", -1, {0, 94, 0}},
    {"Spine", 0, {0, 12, -1}},
    {"Chest", 1, {0, 16, 1}},
    {"Neck", 2, {0, 20, -2}},
    {"Head", 3, {0, 10, 2}},
    {"Head_end", 4, {0, 16, 0}},
    {"LeftShoulder", 2, {4, 15, 0}},
    {"LeftUpperArm", 6, {12, 1, 0}},
    {"LeftLowerArm", 7, {26, 0, 0}},
    {"LeftHand", 8, {24, 0, 0}},
    {"LeftHand_end", 9, {10, 0, 0}},
    {"RightShoulder", 2, {-4, 15, 0}},
    {"RightUpperArm", 11, {-12, 1, 0}},
    {"RightLowerArm", 12, {-26, 0, 0}},
    {"RightHand", 13, {-24, 0, 0}},
    {"RightHand_end", 14, {-10, 0, 0}},
    {"LeftUpperLeg", 0, {9, -4, 0}},
    {"LeftLowerLeg", 16, {0, -42, 0}},
    {"LeftFoot", 17, {0, -40, 0}},
    {"LeftToes", 18, {0, -7, 13}},
    {"LeftToes_end", 19, {0, 0, 6}},
    {"RightUpperLeg", 0, {-9, -4, 0}},
    {"RightLowerLeg", 21, {0, -42, 0}},
    {"RightFoot", 22, {0, -40, 0}},
    {"RightToes", 23, {0, -7, 13}},
    {"RightToes_end", 24, {0, 0, 6}},
};

walker_file walker_plain(void)
{
    walker_file file = {
        .world = sinew_quat_identity(), .tipped = sinew_quat_identity(), .units_per_metre = 100};
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        file.rest[bone] = file.axes[bone] = sinew_quat_identity();
    }
    return file;
}

int walker_find(const char *name)
{
    int bone = 0;
    while (bone < WALKER_BONES - 1 && strcmp(bones[bone].name, name) != 0) {
        bone++;
    }
    assert_string_equal(bones[bone].name, name);
    return bone;
}

const char *walker_name(int bone)
{
    return bones[bone].name;
}

/* ---- The walk ---- */

static sinew_quat about(int axis, float degrees)
{
    return sinew_quat_about(sinew_axis(axis), degrees * SINEW_RADIANS_PER_DEGREE);
}

static sinew_vec3 offset_of(int bone)
{
    return sinew_vec3_scale(bones[bone].offset, 0.01f);
}

static float heading_at(int frame)
{
    return 30 + (float)frame / 2;
}

/* It walks along a curve, leaning a little, with a stride each second. */
void walker_pose(int frame, sinew_quat *locals)
{
    float phase = 2 * SINEW_PI * (float)frame / 30;
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        locals[bone] = sinew_quat_identity();
    }
    locals[0] = about(1, heading_at(frame) - 5 * sinf(phase));
    locals[walker_find("Spine")] = about(0, 5);
    locals[walker_find("Chest")] = about(1, 10 * sinf(phase));
    locals[walker_find("Head")] = sinew_quat_mul(about(0, -4), about(1, 12 * cosf(phase / 2)));
    for (int side = 0; side < 2; side++) {
        float sign = side == 0 ? 1 : -1, swing = sign * sinf(phase),
              lift = fmaxf(0, sign * cosf(phase));
        sinew_quat *arm = &locals[walker_find(side == 0 ? "LeftShoulder" : "RightShoulder")];
        sinew_quat *leg = &locals[walker_find(side == 0 ? "LeftUpperLeg" : "RightUpperLeg")];
        arm[0] = about(2, sign * (3 * swing - 3));
        arm[1] = sinew_quat_mul(about(0, 25 * swing), about(2, sign * -75));
        arm[2] = about(1, sign * (10 * swing - 25));
        leg[0] = about(0, -22 * swing - 20 * lift - 3);
        leg[1] = about(0, 6 + 50 * lift);
        leg[2] = about(0, 18 * swing - 10 * lift - 3);
    }
}

static void compose(const sinew_quat *locals, sinew_quat *globals, sinew_vec3 *from_hips)
{
    globals[0] = locals[0];
    from_hips[0] = (sinew_vec3){0, 0, 0};
    for (int bone = 1; bone < WALKER_BONES; bone++) {
        int parent = bones[bone].parent;
        globals[bone] = sinew_quat_mul(globals[parent], locals[bone]);
        from_hips[bone] =
            sinew_vec3_add(from_hips[parent], sinew_quat_rotate(globals[parent], offset_of(bone)));
    }
}

sinew_vec3 walker_joint(int frame, int bone)
{
    sinew_quat locals[WALKER_BONES], globals[WALKER_BONES];
    sinew_vec3 joints[WALKER_BONES];
    walker_pose(frame, locals);
    compose(locals, globals, joints);
    sinew_vec3 hips = {
        0, 0.08f - fminf(joints[walker_find("LeftFoot")].y, joints[walker_find("RightFoot")].y), 0};
    for (int earlier = 0; earlier < frame; earlier++) {
        hips = sinew_vec3_add(
            hips, sinew_quat_rotate(about(1, heading_at(earlier)), (sinew_vec3){0, 0, 0.04f}));
    }
    return sinew_vec3_add(hips, joints[bone]);
}

static bool is_end(int bone)
{
    return strstr(bones[bone].name, "_end") != NULL;
}

void walker_rest_along_x(walker_file *file)
{
    sinew_quat globals[WALKER_BONES];
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        int parent = bones[bone].parent;
        globals[bone] =
            is_end(bone) ? globals[parent] : sinew_quat_arc(offset_of(bone + 1), sinew_axis(0));
        file->rest[bone] = parent < 0
                               ? globals[bone]
                               : sinew_quat_mul(sinew_quat_inverse(globals[parent]), globals[bone]);
    }
}

/* ---- Files ---- */

/* A bone's local rotation in a file whose bones have these axes. */
static sinew_quat saved(const walker_file *file, const sinew_quat *axes, int bone, sinew_quat local)
{
    sinew_quat above = bone == 0 ? file->world : sinew_quat_inverse(axes[bones[bone].parent]);
    return sinew_quat_mul(sinew_quat_mul(above, local), axes[bone]);
}

static sinew_vec3 saved_hips(const walker_file *file, sinew_vec3 hips)
{
    hips.y -= file->sunk;
    return sinew_quat_rotate(file->world, hips);
}

static sinew_vec3 saved_offset(const walker_file *file, const sinew_quat *axes, int bone)
{
    return bone == 0 ? saved_hips(file, offset_of(0))
                     : sinew_quat_unrotate(axes[bones[bone].parent], offset_of(bone));
}

static void append_length(char *text, const walker_file *file, sinew_vec3 metres)
{
    sinew_vec3 v = sinew_vec3_scale(metres, file->units_per_metre);
    append(text, TEXT_SIZE, " %g %g %g", (double)v.x, (double)v.y, (double)v.z);
}

static void append_joint(char *text, const walker_file *file, const sinew_quat *axes, int bone)
{
    bool is_root = bone == 0 && file->far_away == 0;
    append(text, TEXT_SIZE, "%s %s {\nOFFSET",
           is_end(bone) ? "End"
           : is_root    ? "ROOT"
                        : "JOINT",
           is_end(bone) ? "Site" : bones[bone].name);
    sinew_vec3 offset = saved_offset(file, axes, bone);
    offset.z += bone == 0 ? file->far_away : 0;
    append_length(text, file, offset);
    if (!is_end(bone)) {
        append(text, TEXT_SIZE, "\nCHANNELS %s Zrotation Xrotation Yrotation\n",
               bone == 0 ? "6 Xposition Yposition Zposition" : "3");
    }
    for (int child = bone + 1; child < WALKER_BONES; child++) {
        if (bones[child].parent == bone) {
            append_joint(text, file, axes, child);
        }
    }
    append(text, TEXT_SIZE, " }\n");
}

/* Y is whatever Z and X leave, so that this holds in gimbal lock too. */
static void append_angles(char *text, sinew_quat q)
{
    sinew_vec3 y = sinew_quat_rotate(q, sinew_axis(1));
    float about_z = atan2f(-y.x, y.y) / SINEW_RADIANS_PER_DEGREE;
    float about_x = atan2f(y.z, hypotf(y.x, y.y)) / SINEW_RADIANS_PER_DEGREE;
    q = sinew_quat_mul(sinew_quat_inverse(sinew_quat_mul(about(2, about_z), about(0, about_x))), q);
    append(text, TEXT_SIZE, " %.3f %.3f %.3f", (double)about_z, (double)about_x,
           (double)(2 * atan2f(q.y, q.w) / SINEW_RADIANS_PER_DEGREE));
}

/* A BVH bone has no rotation at rest, so its axes are those of the world in the rest pose. */
void write_walker_bvh(const char *path, const walker_file *file)
{
    static char text[TEXT_SIZE];
    sinew_quat axes[WALKER_BONES], locals[WALKER_BONES];
    sinew_vec3 joints[WALKER_BONES];
    compose(file->rest, axes, joints);
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        axes[bone] = sinew_quat_inverse(sinew_quat_mul(file->world, axes[bone]));
    }
    snprintf(text, sizeof text, "HIERARCHY\n%s", file->far_away == 0 ? "" : "ROOT Origin {\n");
    append_joint(text, file, axes, 0);
    append(text, TEXT_SIZE, "%sMOTION\nFrames: %d\nFrame Time: %.9f\n",
           file->far_away == 0 ? "" : "}\n", WALKER_FRAMES, 1.0 / 30);
    for (int frame = 0; frame < WALKER_FRAMES; frame++) {
        walker_pose(frame, locals);
        locals[0] = sinew_quat_mul(file->tipped, locals[0]);
        sinew_vec3 hips = sinew_quat_rotate(file->tipped, walker_joint(frame, 0));
        hips.y += file->floating;
        append_length(text, file, saved_hips(file, hips));
        for (int bone = 0; bone < WALKER_BONES; bone++) {
            if (!is_end(bone)) {
                append_angles(text, saved(file, axes, bone, locals[bone]));
            }
        }
        append(text, TEXT_SIZE, "\n");
    }
    write_bytes(path, text, strlen(text));
}

static void append_node(char *json, const walker_file *file, int bone)
{
    sinew_vec3 t = saved_offset(file, file->axes, bone);
    sinew_quat q = saved(file, file->axes, bone, file->rest[bone]);
    append(
        json, TEXT_SIZE,
        "%s{'name': '%s', 'translation': [%g, %g, %g], 'rotation': [%g, %g, %g, %g], 'children': [",
        bone ? ", " : "", bones[bone].name, (double)t.x, (double)t.y, (double)t.z, (double)q.x,
        (double)q.y, (double)q.z, (double)q.w);
    for (int child = bone + 1; child < WALKER_BONES; child++) {
        if (bones[child].parent == bone) {
            append(json, TEXT_SIZE, "%s%d", child > bone + 1 ? ", " : "", child);
        }
    }
    append(json, TEXT_SIZE, "]}");
}

void write_walker_glb(const char *path, const walker_file *file)
{
    static char json[TEXT_SIZE];
    static struct {
        float times[WALKER_FRAMES];
        sinew_vec3 hips[WALKER_FRAMES];
        sinew_quat rotations[WALKER_BONES][WALKER_FRAMES];
    } keys;
    for (int frame = 0; frame < WALKER_FRAMES; frame++) {
        sinew_quat locals[WALKER_BONES];
        walker_pose(frame, locals);
        keys.times[frame] = (float)frame / 30;
        keys.hips[frame] = saved_hips(file, walker_joint(frame, 0));
        for (int bone = 0; bone < WALKER_BONES; bone++) {
            keys.rotations[bone][frame] = saved(file, file->axes, bone, locals[bone]);
        }
    }
    snprintf(json, sizeof json, "{'asset': {'version': '2.0'}, 'nodes': [");
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        append_node(json, file, bone);
    }
    append(json, TEXT_SIZE,
           "], 'buffers': [{'byteLength': %zu}], 'bufferViews': [{'buffer': 0, 'byteLength': "
           "%zu}], 'accessors': [",
           sizeof keys, sizeof keys);
    for (size_t i = 0, at = 0; i < 2 + WALKER_BONES; i++) {
        size_t width = i < 2 ? 1 + 2 * i : 4;
        append(json, TEXT_SIZE,
               "%s{'bufferView': 0, 'byteOffset': %zu, 'componentType': 5126, 'count': %d, 'type': "
               "'%s'}",
               i ? ", " : "", at, WALKER_FRAMES,
               i == 0   ? "SCALAR"
               : i == 1 ? "VEC3"
                        : "VEC4");
        at += width * sizeof keys.times;
    }
    append(json, TEXT_SIZE, "], 'animations': [{'samplers': [{'input': 0, 'output': 1}");
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        append(json, TEXT_SIZE, ", {'input': 0, 'output': %d}", 2 + bone);
    }
    append(json, TEXT_SIZE,
           "], 'channels': [{'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}");
    for (int bone = 0; bone < WALKER_BONES; bone++) {
        append(json, TEXT_SIZE, ", {'sampler': %d, 'target': {'node': %d, 'path': 'rotation'}}",
               1 + bone, bone);
    }
    append(json, TEXT_SIZE, "]}]}");
    write_glb(path, json, &keys, sizeof keys);
}
