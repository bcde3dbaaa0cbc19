/* Reads a curve's keys, as FBX 7 or FBX 6 stores them. */
#ifndef SINEW_ASSETS_FBX_KEYS_H
#define SINEW_ASSETS_FBX_KEYS_H

#include "formats/fbx/fbx_scene.h"
#include "model/animation.h"

/* Reads it once, into the animation's arena. NULL for object 0, for a curve without keys, and on
 * failure. */
const sinew_fbx_curve *sinew_fbx_read_curve(sinew_fbx_scene *scene, sinew_fbx_index object,
                                            sinew_animation *animation);

#endif
