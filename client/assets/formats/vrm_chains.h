/* From VRM's springs, which list joints, to the chains of a spring_chain modifier. */
#ifndef SINEW_ASSETS_VRM_CHAINS_H
#define SINEW_ASSETS_VRM_CHAINS_H

#include "formats/vrm_colliders.h"

/* What the joints of one spring share. */
typedef struct sinew_vrm_spring {
    sinew_bone centre;
    sinew_collider_set colliders;
} sinew_vrm_spring;

/* In metres and degrees. It has no padding, so that memcmp compares two. */
typedef struct sinew_vrm_physics {
    float radius, stiffness, drag, gravity;
    sinew_vec3 gravity_direction;
    int32_t limit; /* An index into SINEW_LIMIT_NAMES. */
    float angle, pitch, yaw;
    sinew_quat limit_rotation;
} sinew_vrm_physics;

#define SINEW_LIMIT_NAMES "none cone hinge spherical"
enum { SINEW_LIMIT_NONE, SINEW_LIMIT_CONE, SINEW_LIMIT_HINGE, SINEW_LIMIT_SPHERICAL };

typedef struct sinew_vrm_joint {
    const sinew_vrm_spring *spring; /* NULL for a bone that does not swing. */
    sinew_bone tail;                /* Below it. SINEW_NO_BONE for a leaf of VRM 0.x. */
    sinew_vrm_physics physics;
} sinew_vrm_joint;

/* Adds the modifier to the model's stack, if any bone swings. joints has an entry for each bone. */
void sinew_vrm_write_chains(const sinew_gltf *gltf, const sinew_vrm_joint *joints,
                            json_t *colliders);

#endif
