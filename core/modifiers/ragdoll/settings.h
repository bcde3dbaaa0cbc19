/* A ragdoll's settings. */
#ifndef SINEW_CORE_MODIFIERS_RAGDOLL_SETTINGS_H
#define SINEW_CORE_MODIFIERS_RAGDOLL_SETTINGS_H

#include <sinew/settings.h>

enum { RAGDOLL_MAX_BODIES = 32 };

typedef struct ragdoll_limb_settings {
    sinew_bone bone;
    float strength;
} ragdoll_limb_settings;

typedef struct ragdoll_body_settings {
    sinew_bone bone;
    sinew_vec3 from, to;
    float radius, mass;
    float swing, twist;
    sinew_vec3 hinge;
    float min_angle, max_angle;
    bool has_to, has_radius, has_mass, has_hinge;
    bool foot;
} ragdoll_body_settings;

typedef struct ragdoll_settings {
    float strength;
    SINEW_LIST_OF(ragdoll_limb_settings) limbs;
    float recovery_speed;
    float friction;
    sinew_vec3 gravity;
    int32_t level_mask;
    float max_fall;
    SINEW_LIST_OF(ragdoll_body_settings) bodies;
} ragdoll_settings;

extern const sinew_row sinew_ragdoll_rows[];

#endif
