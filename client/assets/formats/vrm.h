/* The VRM extensions of glTF, versions 0.x and 1.0. Each part first names the nodes that it needs
 * in the rig, and is read once the rig is made. A specVersion is never required. */
#ifndef SINEW_ASSETS_VRM_H
#define SINEW_ASSETS_VRM_H

#include "formats/gltf.h"

void sinew_vrm_include_humanoid(sinew_gltf *gltf);
/* Fills in a bone for each role. False if the file maps none. */
bool sinew_vrm_read_humanoid(const sinew_gltf *gltf, sinew_bone *roles);

/* Reading adds an entry to the model's stack, if the file has any. */
void sinew_vrm_include_look_at(sinew_gltf *gltf);
void sinew_vrm_read_look_at(const sinew_gltf *gltf);
void sinew_vrm_include_constraints(sinew_gltf *gltf);
void sinew_vrm_read_constraints(const sinew_gltf *gltf);

/* This one must be the first to include nodes, as it takes in all that hangs below them. */
void sinew_vrm_include_springs(sinew_gltf *gltf);
void sinew_vrm_read_springs(const sinew_gltf *gltf);

/* ---- Shared by those ---- */

/* Appends an entry to the model's stack, and returns its object of settings. */
json_t *sinew_vrm_add_modifier(const sinew_gltf *gltf, const char *name, const char *type);

/* A number that is held to a range, with a warning. */
float sinew_vrm_clamped(sinew_field field, float fallback, float min, float max);

/* [x, y, z], or {"x", "y", "z"} as VRM 0.x has it. */
sinew_vec3 sinew_vrm_vector(sinew_field field, sinew_vec3 fallback);

#endif
