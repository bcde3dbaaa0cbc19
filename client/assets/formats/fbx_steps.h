/* An FBX node's transform has up to eleven steps: offsets, pivots, and rotations before and after
 * its own. Told to drop them, Assimp multiplies them together, but gets two things wrong. It
 * applies a post-rotation where it should undo it, and for a bone with a pivot it still gives a
 * channel for each step. So the steps are read as well, to put those right. */
#ifndef SINEW_ASSETS_FBX_STEPS_H
#define SINEW_ASSETS_FBX_STEPS_H

#include "formats/fbx_scene.h"

enum { SINEW_FBX_MOST_STEPS = 12 };

/* From the node itself outwards. */
typedef struct sinew_fbx_steps {
    size_t count;
    const char *names[SINEW_FBX_MOST_STEPS];
    sinew_transform pose[SINEW_FBX_MOST_STEPS];
    size_t post_rotation; /* The step that undoes it; 0 for none. */
} sinew_fbx_steps;

/* node is of the scene with steps. real_nodes indexes the scene without. */
sinew_fbx_steps sinew_fbx_steps_of(const struct aiNode *node, const json_t *real_nodes);

sinew_transform sinew_fbx_steps_product(const sinew_fbx_steps *steps);

/* Corrects a key of a channel that holds the node's whole transform. */
sinew_quat sinew_fbx_correct_rotation(const sinew_fbx_steps *steps, sinew_quat key);

#endif
