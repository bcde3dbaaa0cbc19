/* An FBX file as Assimp reads it. */
#ifndef SINEW_ASSETS_FBX_SCENE_H
#define SINEW_ASSETS_FBX_SCENE_H

#include "base/file.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <jansson.h>

/* In the name of a node that Assimp makes for one step of another's transform: a pivot, say. */
#define SINEW_FBX_STEP_MARK "_$AssimpFbx$_"

/* With keeps_steps, such nodes stand above the one that they belong to. Without, it has their
 * product. Free the scene with aiReleaseImport(). NULL on failure. */
const struct aiScene *sinew_fbx_parse(sinew_reader *reader, sinew_file_bytes file,
                                      bool keeps_steps);

typedef struct sinew_fbx_node {
    const struct aiNode *node;
    size_t parent; /* Its index; the root's is its own, 0. */
} sinew_fbx_node;

/* Every node, depth first from the scene's root. count is 0 on failure. */
sinew_fbx_node *sinew_fbx_list_nodes(sinew_reader *reader, const struct aiScene *scene,
                                     size_t *count);

sinew_affine sinew_fbx_matrix(const struct aiNode *node);

/* Assimp refers to nodes by name. An index is a JSON object of numbers, in which the first use of a
 * name counts. A name that it lacks gives -1. */
void sinew_fbx_index_add(sinew_reader *reader, json_t *index, const char *name, size_t number);
int64_t sinew_fbx_index_find(const json_t *index, const char *name);
/* The same, but a step that it lacks stands for the node that the step belongs to. */
int64_t sinew_fbx_index_find_owner(const json_t *index, const char *name);

#endif
