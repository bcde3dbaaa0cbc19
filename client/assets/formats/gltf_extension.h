/* The extensions without which, a glTF file says, it cannot be read. */
#ifndef SINEW_ASSETS_GLTF_EXTENSION_H
#define SINEW_ASSETS_GLTF_EXTENSION_H

#include "formats/gltf.h"

/* Finds those that we neither read nor know to leave bones alone, and warns of them. */
void sinew_gltf_find_unknown_extensions(sinew_gltf *gltf);

/* Fails if one of those extends this part of an animation or a mesh, which would be misread. */
void sinew_gltf_check_extensions(const sinew_gltf *gltf, const sinew_field *part);

#endif
