/* How FBX nodes, their curves and the layers of a take make one transform for each bone. */
#ifndef SINEW_ASSETS_FBX_POSE_H
#define SINEW_ASSETS_FBX_POSE_H

#include "formats/fbx/fbx_curve.h"

#include <sinew/math.h>

/* The properties that a node's transform is made of. Curves may drive any of them. Its geometric
 * transform is not among them, since that moves its mesh alone. */
typedef enum sinew_fbx_vector {
    SINEW_FBX_TRANSLATION,
    SINEW_FBX_ROTATION, /* Euler angles in degrees, as are the next two. */
    SINEW_FBX_PRE_ROTATION,
    SINEW_FBX_POST_ROTATION,
    SINEW_FBX_SCALING,
    SINEW_FBX_ROTATION_OFFSET,
    SINEW_FBX_ROTATION_PIVOT,
    SINEW_FBX_SCALING_OFFSET,
    SINEW_FBX_SCALING_PIVOT,
    SINEW_FBX_VECTORS,
} sinew_fbx_vector;

const char *sinew_fbx_vector_name(sinew_fbx_vector vector);

/* These three are numbered as in the file. */
enum { SINEW_FBX_ORDER_XYZ = 0, SINEW_FBX_ORDERS = 6 };

typedef enum sinew_fbx_inheritance {
    SINEW_FBX_SCALE_OWN_AXES,    /* The parent's scale acts along the child's axes: no shear. */
    SINEW_FBX_SCALE_PARENT_AXES, /* As matrices multiply, and as a rig has it. */
    SINEW_FBX_SCALE_NOT_PARENTS, /* Maya's segment scale compensation. */
} sinew_fbx_inheritance;

typedef enum sinew_fbx_blend {
    SINEW_FBX_ADD,
    SINEW_FBX_REPLACE,
    SINEW_FBX_MIX,
} sinew_fbx_blend;

typedef struct sinew_fbx_layer {
    sinew_fbx_blend blend;
    bool composes_rotations, multiplies_scales; /* Else they blend as plain numbers. */
    float percent;
    const sinew_fbx_curve *percent_curve; /* Or NULL. */
} sinew_fbx_layer;

/* What one layer does to one vector. */
typedef struct sinew_fbx_channel {
    sinew_fbx_vector vector;
    sinew_fbx_layer layer;
    const sinew_fbx_curve *curves[3];
    float values[3]; /* Where there is no curve. */
} sinew_fbx_channel;

typedef struct sinew_fbx_node {
    const struct sinew_fbx_node *parent; /* Comes earlier. NULL at the top. */
    sinew_vec3 vectors[SINEW_FBX_VECTORS];
    bool is_rotation_active; /* Else its order, pre-rotation and post-rotation do not count. */
    int order;
    sinew_fbx_inheritance inheritance;
    const sinew_fbx_channel *channels; /* The lowest layer's first. */
    size_t channel_count;

    /* What its children need of the pose that is being made. */
    sinew_vec3 inherited_scale, whole_scale;
    bool has_shear;
    sinew_affine shear; /* What its bone's transform cannot hold. */
} sinew_fbx_node;

typedef struct sinew_fbx_rig {
    sinew_fbx_node *nodes;
    size_t node_count;
    size_t first_bone;            /* That of the first node. The others follow in order. */
    double start, length, second; /* In the file's units of time. The ends of a take hold. */
} sinew_fbx_rig;

/* An animation's evaluate(), for a sinew_fbx_rig. Without channels it gives the rest pose. */
void sinew_fbx_evaluate(void *rig, double seconds, double unit, sinew_transform *pose);

#endif
