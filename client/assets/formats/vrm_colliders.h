/* The colliders of VRM springs, and the groups in which springs name them. */
#ifndef SINEW_ASSETS_VRM_COLLIDERS_H
#define SINEW_ASSETS_VRM_COLLIDERS_H

#include "formats/gltf.h"

/* Indices into the list of colliders, in order. One that is there twice pushes twice. */
typedef struct sinew_collider_set {
    uint8_t members[SINEW_MAX_COLLIDERS];
    size_t count;
} sinew_collider_set;

typedef struct sinew_vrm_colliders {
    json_t *list; /* As spring_chain takes them. The caller releases it. */
    sinew_collider_set *groups;
    size_t group_count;
} sinew_vrm_colliders;

/* Each takes the file's whole spring extension; old says that it is that of VRM 0.x. */
void sinew_vrm_include_colliders(sinew_gltf *gltf, const sinew_field *extension, bool old);
sinew_vrm_colliders sinew_vrm_read_colliders(const sinew_gltf *gltf, const sinew_field *extension,
                                             bool old);

/* All that is in a spring's list of groups. */
sinew_collider_set sinew_vrm_colliders_of(const sinew_vrm_colliders *colliders, sinew_field groups);

#endif
