/* An FBX file's takes. */
#ifndef SINEW_ASSETS_FBX_ANIMATION_H
#define SINEW_ASSETS_FBX_ANIMATION_H

#include "formats/fbx/fbx_scene.h"
#include "model/model.h"

/* Lists those that have curves, and gives the rig the channels of the one that the model asks for,
 * if it asks. The rig must be in the arena of the model's animation. */
void sinew_fbx_read_takes(sinew_fbx_scene *scene, sinew_fbx_rig *rig, sinew_model *model);

#endif
