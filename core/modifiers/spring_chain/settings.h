/* spring_chain's settings, as its tables fill them. */
#ifndef SINEW_CORE_MODIFIERS_SPRING_CHAIN_SETTINGS_H
#define SINEW_CORE_MODIFIERS_SPRING_CHAIN_SETTINGS_H

#include "modifiers/shared/rows.h"

enum { SPRING_ANY_AXIS = 0, SPRING_CUSTOM_AXIS = 4 };
enum { SPRING_FROM_PARENT = 0, SPRING_CUSTOM_DIRECTION = 7 };
enum { SPRING_WORLD_ORIGIN, SPRING_CENTER_NODE, SPRING_CENTER_BONE };
enum { SPRING_TOWARD_POSE, SPRING_TOWARD_REST };
enum { SPRING_NO_LIMIT, SPRING_CONE, SPRING_HINGE, SPRING_SPHERICAL };

typedef struct spring_limit {
    int32_t shape;
    float angle, pitch, yaw;
    sinew_quat rotation;
} spring_limit;

/* What a chain sets for all its joints, or a joint for itself. */
typedef struct spring_joint {
    float radius, stiffness, drag, gravity;
    sinew_vec3 gravity_direction;
    int32_t rotation_axis;
    sinew_vec3 rotation_axis_vector;
    spring_limit limit;
} spring_joint;

typedef const char *spring_name;

typedef struct spring_chain {
    spring_joint joint; /* First, so that one macro makes the rows of both. */
    int32_t preset;
    sinew_bone root_bone, end_bone;
    bool extend_end_bone;
    int32_t end_bone_direction;
    sinew_vec3 end_bone_vector;
    float end_bone_length;
    int32_t center_from;
    sinew_anchor center_node;
    sinew_bone center_bone;
    int32_t stiffness_toward;
    sinew_curve radius_curve, stiffness_curve, drag_curve, gravity_curve;
    float wind;
    bool individual_config;
    SINEW_LIST_OF(spring_joint) joints;
    bool collide_along_bones;
    bool has_colliders;
    SINEW_LIST_OF(spring_name) colliders;
    SINEW_LIST_OF(spring_name) exclude_colliders;
} spring_chain;

typedef struct spring_solid {
    float radius, height;
    bool inside;
} spring_solid;

typedef struct spring_collider {
    const char *name;
    bool enabled;
    sinew_bone bone;
    sinew_point position_offset;
    sinew_quat rotation_offset;
    spring_solid sphere, capsule;
    char plane;
    bool is_sphere, is_capsule, is_plane;
} spring_collider;

typedef struct spring_ring {
    SINEW_LIST_OF(sinew_bone) chains;
    bool closed;
    float stretch;
} spring_ring;

typedef struct spring_settings {
    SINEW_LIST_OF(spring_chain) chains;
    SINEW_LIST_OF(spring_collider) colliders;
    SINEW_LIST_OF(spring_ring) links;
    sinew_vec3 external_force;
    bool mutable_bone_axes;
    float max_root_speed;
    bool has_max_root_speed;
    float warm_up;
    int32_t level_mask;
} spring_settings;

extern const sinew_row sinew_spring_rows[];

static inline const spring_joint *spring_joint_of(const spring_chain *chain, size_t depth)
{
    return chain->individual_config ? &chain->joints.items[depth] : &chain->joint;
}

#endif
