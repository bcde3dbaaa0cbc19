/* glTF 2.0, which VRM and VRM Animation extend. This reads its nodes as a rig. */
#ifndef SINEW_ASSETS_GLTF_H
#define SINEW_ASSETS_GLTF_H

#include "base/field.h"
#include "base/file.h"
#include "model/model.h"

enum { SINEW_NO_NODE = -1 };

typedef struct sinew_gltf_node {
    int32_t parent;
    int32_t first_child;
    bool in_rig;
    sinew_bone bone; /* Once the rig is made. */
} sinew_gltf_node;

typedef struct sinew_gltf {
    sinew_reader *reader;
    sinew_field top;
    sinew_file_bytes binary; /* A GLB's own buffer. */
    sinew_model *model;
    sinew_gltf_node *nodes;
    size_t node_count;
    int32_t *order;             /* Every node, parents first. */
    json_t *unknown_extensions; /* The set of those that are required, or NULL. */
} sinew_gltf;

void sinew_gltf_import(sinew_reader *reader, json_t *json, sinew_file_bytes binary,
                       sinew_model *model);

/* Reads the tree of nodes. If that works, the caller must release unknown_extensions. */
bool sinew_gltf_open(sinew_gltf *gltf);

/* False if the node's transform is given by its translation, rotation and scale instead. */
bool sinew_gltf_read_matrix(const sinew_field *node, double matrix[16]);

/* The item of a top-level list, such as "accessors", that an index refers to. The index is
 * required; list receives what the item refers to as its parent. */
sinew_field sinew_gltf_follow(const sinew_gltf *gltf, sinew_field index, const char *key,
                              sinew_field *list);

/* These take a node's index, which may be absent or -1. */
int32_t sinew_gltf_node_at(const sinew_gltf *gltf, sinew_field index);
sinew_bone sinew_gltf_bone_at(const sinew_gltf *gltf, sinew_field index);
void sinew_gltf_include(sinew_gltf *gltf, sinew_field index); /* Puts it in the rig. */

#endif
