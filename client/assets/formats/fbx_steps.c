#include "formats/fbx_steps.h"

#include <sinew/math.h>

#include <string.h>

static void add_step(sinew_fbx_steps *steps, const struct aiNode *node)
{
    sinew_affine matrix = sinew_fbx_matrix(node);
    steps->names[steps->count] = node->mName.data;
    steps->pose[steps->count++] = sinew_affine_split(&matrix);
}

sinew_fbx_steps sinew_fbx_steps_of(const struct aiNode *node, const json_t *real_nodes)
{
    sinew_fbx_steps steps = {0};
    add_step(&steps, node);
    int64_t owner = sinew_fbx_index_find(real_nodes, node->mName.data);
    for (node = node->mParent; node && steps.count < SINEW_FBX_MOST_STEPS; node = node->mParent) {
        const char *name = node->mName.data;
        if (sinew_fbx_index_find(real_nodes, name) >= 0 ||
            sinew_fbx_index_find_owner(real_nodes, name) != owner) {
            break;
        }
        if (strstr(name, SINEW_FBX_STEP_MARK "PostRotation")) {
            steps.post_rotation = steps.count;
        }
        /* The geometric steps move the node's mesh alone. */
        if (!strstr(name, SINEW_FBX_STEP_MARK "Geometric")) {
            add_step(&steps, node);
        }
    }
    return steps;
}

sinew_transform sinew_fbx_steps_product(const sinew_fbx_steps *steps)
{
    sinew_affine product = sinew_affine_from(&steps->pose[0]);
    for (size_t i = 1; i < steps->count; i++) {
        sinew_affine matrix = sinew_affine_from(&steps->pose[i]);
        product = sinew_affine_mul(&matrix, &product);
    }
    return sinew_affine_split(&product);
}

sinew_quat sinew_fbx_correct_rotation(const sinew_fbx_steps *steps, sinew_quat key)
{
    if (!steps->post_rotation) {
        return key;
    }
    sinew_quat back = steps->pose[steps->post_rotation].rotation;
    return sinew_quat_mul(key, sinew_quat_mul(back, back));
}
