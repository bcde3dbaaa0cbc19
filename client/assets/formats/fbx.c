#include "formats/fbx.h"

#include "base/json_build.h"
#include "formats/fbx_animation.h"

#include <sinew/math.h>

#include <stdio.h>
#include <string.h>

typedef struct fbx {
    sinew_reader *reader;
    const struct aiScene *scene;
    sinew_model *model;
    sinew_fbx_node *nodes;
    size_t node_count;
    json_t *nodes_by_name, *bones_by_name;
    sinew_fbx_steps *steps; /* For each bone. */
} fbx;

static double global_setting(const fbx *file, const char *name, double fallback)
{
    const struct aiMetadata *settings = file->scene->mMetaData;
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, name) == 0) {
            return entry->mType == AI_INT32    ? *(const int32_t *)entry->mData
                   : entry->mType == AI_FLOAT  ? (double)*(const float *)entry->mData
                   : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                               : fallback;
        }
    }
    return fallback;
}

static double declared_unit(const fbx *file)
{
    double centimetres = global_setting(file, "UnitScaleFactor", 1);
    if (!(centimetres >= 1e-4 && centimetres <= 1e8)) {
        sinew_reader_fail(file->reader, SINEW_INVALID, "UnitScaleFactor",
                          "%g cm is no unit; give one yourself", centimetres);
    }
    return sinew_round_digits(centimetres / 100, 7);
}

/* What takes the file's axes to ours. The scene's root is no help: only newer releases of Assimp
 * put this there, and the unit with it. */
static sinew_transform upright(const fbx *file)
{
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    sinew_vec3 columns[3] = {0};
    for (int32_t ours = 0; ours < 3; ours++) {
        double theirs = global_setting(file, names[ours][0], ours);
        float sign = global_setting(file, names[ours][1], 1) < 0 ? -1 : 1;
        if (theirs >= 0 && theirs <= 2) {
            columns[(int)theirs] = sinew_vec3_scale(sinew_axis(ours), sign);
        }
    }
    sinew_affine turn = {columns[0], columns[1], columns[2]};
    if (sinew_affine_determinant(&turn) == 0) {
        sinew_reader_warn(file->reader, "its up, front and side are not three axes, so +Y is up");
        turn = sinew_affine_identity();
    }
    return sinew_affine_split(&turn);
}

static void mark(const fbx *file, const struct aiString *name, bool *marks, bool value)
{
    int64_t node = sinew_fbx_index_find_owner(file->nodes_by_name, name->data);
    if (node >= 0) {
        marks[node] = value;
    }
}

/* A clip without a skin must give the same rig as its avatar, so the skin has no say in this. */
static void choose_bones(const fbx *file, bool *in_rig)
{
    const struct aiScene *scene = file->scene;
    for (size_t i = 1; i < file->node_count; i++) {
        in_rig[i] = file->nodes[i].node->mNumMeshes == 0;
    }
    for (unsigned i = 0; i < scene->mNumCameras; i++) {
        mark(file, &scene->mCameras[i]->mName, in_rig, false);
    }
    for (unsigned i = 0; i < scene->mNumLights; i++) {
        mark(file, &scene->mLights[i]->mName, in_rig, false);
    }
    for (unsigned i = 0; i < scene->mNumAnimations; i++) {
        for (unsigned k = 0; k < scene->mAnimations[i]->mNumChannels; k++) {
            mark(file, &scene->mAnimations[i]->mChannels[k]->mNodeName, in_rig, true);
        }
    }
    for (size_t i = file->node_count; i-- > 1;) {
        in_rig[file->nodes[i].parent] |= in_rig[i];
    }
    if (!in_rig[0]) {
        sinew_reader_warn(file->reader, "it has no skeleton or animation, so every node is a bone");
        memset(in_rig, true, file->node_count);
    }
}

/* Returns the bone, or SINEW_NO_BONE on failure. */
static sinew_bone add_bone(const fbx *file, size_t node, sinew_bone parent, sinew_transform rest)
{
    char numbered[32];
    snprintf(numbered, sizeof numbered, "node_%zu", node);
    const char *name = file->nodes[node].node->mName.data;
    sinew_bone_def *bone =
        sinew_model_add_bone(file->reader, file->model, *name ? name : numbered, node, parent);
    if (!bone) {
        return SINEW_NO_BONE;
    }
    bone->rest = rest;
    return (sinew_bone)file->model->bone_count - 1;
}

static void add_bones(const fbx *file)
{
    bool *in_rig = sinew_reader_allocate(file->reader, file->node_count, sizeof *in_rig);
    sinew_bone *bones = sinew_reader_allocate(file->reader, file->node_count, sizeof *bones);
    if (!in_rig || !bones) {
        return;
    }
    choose_bones(file, in_rig);
    sinew_transform turn = upright(file);
    bool turns = sinew_quat_angle(turn.rotation) != 0 || turn.scale.x != 1;
    bones[0] = turns ? add_bone(file, 0, SINEW_NO_BONE, turn) : SINEW_NO_BONE;
    for (size_t i = 1; i < file->node_count && sinew_reader_ok(file->reader); i++) {
        const struct aiNode *node = file->nodes[i].node;
        if (in_rig[i]) {
            sinew_affine rest = sinew_fbx_matrix(node);
            bones[i] = add_bone(file, i, bones[file->nodes[i].parent], sinew_affine_split(&rest));
            sinew_fbx_index_add(file->reader, file->bones_by_name, node->mName.data,
                                (size_t)bones[i]);
        }
    }
}

static void add_steps(fbx *file, const struct aiScene *with_steps)
{
    size_t count;
    const sinew_fbx_node *nodes = sinew_fbx_list_nodes(file->reader, with_steps, &count);
    file->steps = sinew_reader_allocate(file->reader, file->model->bone_count, sizeof *file->steps);
    for (size_t i = 1; file->steps && i < count; i++) {
        int64_t bone = sinew_fbx_index_find(file->bones_by_name, nodes[i].node->mName.data);
        if (bone < 0 || file->steps[bone].count > 0) {
            continue;
        }
        file->steps[bone] = sinew_fbx_steps_of(nodes[i].node, file->nodes_by_name);
        if (file->steps[bone].post_rotation) {
            file->model->bones[bone].rest = sinew_fbx_steps_product(&file->steps[bone]);
        }
    }
}

static void read_rig(fbx *file, const struct aiScene *with_steps)
{
    file->nodes = sinew_fbx_list_nodes(file->reader, file->scene, &file->node_count);
    if (file->node_count == 1) {
        sinew_reader_fail(file->reader, SINEW_INVALID, NULL, "the file has no nodes");
    }
    for (size_t i = 1; i < file->node_count; i++) {
        sinew_fbx_index_add(file->reader, file->nodes_by_name, file->nodes[i].node->mName.data, i);
    }
    add_bones(file);
    add_steps(file, with_steps);
    if (file->model->unit == 0) {
        file->model->unit = declared_unit(file);
    }
    sinew_model_make_rig(file->reader, file->model, NULL);
}

void sinew_fbx_import(sinew_reader *reader, sinew_file_bytes bytes, sinew_model *model)
{
    /* With the steps kept, a pre-rotation would be in its own node and in the bone's keys too. */
    const struct aiScene *scene = sinew_fbx_parse(reader, bytes, false);
    const struct aiScene *with_steps = sinew_fbx_parse(reader, bytes, true);
    fbx file = {reader, scene, model, .nodes_by_name = json_object(),
                .bones_by_name = json_object()};
    if (scene && with_steps) {
        read_rig(&file, with_steps);
        sinew_fbx whole = {reader, model, scene, file.bones_by_name, file.steps};
        sinew_fbx_list_animations(&whole);
        if (model->wants_animation) {
            sinew_fbx_read_animation(&whole);
        }
    }
    json_decref(file.nodes_by_name);
    json_decref(file.bones_by_name);
    aiReleaseImport(with_steps);
    aiReleaseImport(scene);
}
