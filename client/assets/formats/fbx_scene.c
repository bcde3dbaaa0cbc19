#include "formats/fbx_scene.h"

#include <assimp/config.h>

#include <string.h>

const struct aiScene *sinew_fbx_parse(sinew_reader *reader, sinew_file_bytes file, bool keeps_steps)
{
    if (!sinew_reader_ok(reader)) {
        return NULL;
    }
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, keeps_steps);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_MATERIALS, false);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_TEXTURES, false);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_WEIGHTS, false);
    /* From memory, so that it can open no other file. */
    const struct aiScene *scene = aiImportFileFromMemoryWithProperties(
        (const char *)file.data, (unsigned)file.size, 0, "fbx", options);
    aiReleasePropertyStore(options);
    if (!scene) {
        const char *cause = aiGetErrorString();
        sinew_reader_fail(reader, SINEW_INVALID, NULL, "this FBX file cannot be read: %.*s",
                          (int)strcspn(cause, "\n"), cause);
    }
    return scene;
}

/* Assimp has itself recursed this deep. */
static size_t count_nodes(const struct aiNode *node)
{
    size_t count = 1;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        count += count_nodes(node->mChildren[i]);
    }
    return count;
}

static void list_subtree(sinew_fbx_node top, sinew_fbx_node *nodes, size_t *count)
{
    size_t index = (*count)++;
    nodes[index] = top;
    for (unsigned i = 0; i < top.node->mNumChildren; i++) {
        list_subtree((sinew_fbx_node){top.node->mChildren[i], index}, nodes, count);
    }
}

sinew_fbx_node *sinew_fbx_list_nodes(sinew_reader *reader, const struct aiScene *scene,
                                     size_t *count)
{
    *count = 0;
    sinew_fbx_node *nodes =
        sinew_reader_allocate(reader, count_nodes(scene->mRootNode), sizeof *nodes);
    if (nodes) {
        list_subtree((sinew_fbx_node){scene->mRootNode, 0}, nodes, count);
    }
    return nodes;
}

sinew_affine sinew_fbx_matrix(const struct aiNode *node)
{
    const struct aiMatrix4x4 *m = &node->mTransformation;
    return (sinew_affine){
        {m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}};
}

void sinew_fbx_index_add(sinew_reader *reader, json_t *index, const char *name, size_t number)
{
    /* A name need not be UTF-8. */
    if (!json_object_get(index, name) &&
        json_object_set_new_nocheck(index, name, json_integer((json_int_t)number)) != 0) {
        sinew_reader_check_allocation(reader, NULL);
    }
}

static int64_t find(const json_t *index, const char *name, size_t length)
{
    const json_t *number = json_object_getn(index, name, length);
    return number ? json_integer_value(number) : -1;
}

int64_t sinew_fbx_index_find(const json_t *index, const char *name)
{
    return find(index, name, strlen(name));
}

int64_t sinew_fbx_index_find_owner(const json_t *index, const char *name)
{
    const char *mark = strstr(name, SINEW_FBX_STEP_MARK);
    int64_t itself = sinew_fbx_index_find(index, name);
    return itself < 0 && mark ? find(index, name, (size_t)(mark - name)) : itself;
}
