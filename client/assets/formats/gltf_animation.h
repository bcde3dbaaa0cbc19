/* A glTF file's animations. */
#ifndef SINEW_ASSETS_GLTF_ANIMATION_H
#define SINEW_ASSETS_GLTF_ANIMATION_H

#include "formats/gltf.h"

/* Puts in the rig each node that any of them moves. */
void sinew_gltf_include_animated(sinew_gltf *gltf);

void sinew_gltf_list_animations(const sinew_gltf *gltf);

/* Reads the one that the model asks for. */
void sinew_gltf_read_animation(const sinew_gltf *gltf);

#endif
