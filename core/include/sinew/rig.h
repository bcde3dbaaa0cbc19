/* A rig: named bones, their hierarchy and their rest pose. Immutable, so threads may share it. */
#ifndef SINEW_RIG_H
#define SINEW_RIG_H

#include "base.h"

SINEW_BEGIN_DECLARATIONS

typedef struct sinew_rig sinew_rig;

typedef struct sinew_bone_def {
    const char *name;
    sinew_bone parent;    /* SINEW_NO_BONE for a root. A parent may come after its children. */
    sinew_transform rest; /* In the parent's space. */
} sinew_bone_def;

/* Says which bone plays a role of the humanoid profile. */
typedef struct sinew_humanoid_bone {
    const char *role; /* "Hips", "LeftUpperArm", ... */
    const char *bone;
} sinew_humanoid_bone;

typedef struct sinew_rig_def {
    size_t size;
    const char *name; /* What profiles call it. sinew_rig_create() does not need one. */
    const sinew_bone_def *bones;
    size_t bone_count;
    const sinew_humanoid_bone *humanoid;
    size_t humanoid_count;
} sinew_rig_def;

/* Builds a rig outside any world, to look bones up and to convert poses. Copies def. */
SINEW_API sinew_status sinew_rig_create(const sinew_rig_def *def, sinew_rig **rig,
                                        sinew_error *error);
SINEW_API void sinew_rig_destroy(sinew_rig *rig);

/* The rig as it was defined, with unit rotations. Valid as long as the rig. */
SINEW_API const sinew_rig_def *sinew_rig_definition(const sinew_rig *rig);

SINEW_API size_t sinew_rig_bone_count(const sinew_rig *rig);

/* The bone of that name, else the one that plays that humanoid role, else SINEW_NO_BONE. */
SINEW_API sinew_bone sinew_rig_find(const sinew_rig *rig, const char *name);

/* The same, but a miss is SINEW_NOT_FOUND, with the nearest name in the message. */
SINEW_API sinew_status sinew_rig_require(const sinew_rig *rig, const char *name, sinew_bone *bone,
                                         sinew_error *error);

/* These take a bone of the rig, never SINEW_NO_BONE. */
SINEW_API const char *sinew_rig_bone_name(const sinew_rig *rig, sinew_bone bone);
SINEW_API sinew_bone sinew_rig_parent(const sinew_rig *rig, sinew_bone bone);
/* Whether bone is ancestor itself or hangs below it. */
SINEW_API bool sinew_rig_descends(const sinew_rig *rig, sinew_bone bone, sinew_bone ancestor);
/* The bone, then all that hangs below it, depth first. */
SINEW_API const sinew_bone *sinew_rig_subtree(const sinew_rig *rig, sinew_bone bone, size_t *count);

/* Every bone, depth first, so that parents come before their children. */
SINEW_API const sinew_bone *sinew_rig_order(const sinew_rig *rig);

/* The rest pose, one entry a bone: in each parent's space, and in skeleton space. */
SINEW_API const sinew_transform *sinew_rig_rest(const sinew_rig *rig);
SINEW_API const sinew_affine *sinew_rig_rest_in_skeleton(const sinew_rig *rig);

/* The way that the rest pose faces, as a turn about +Y from +Z: a half turn for a VRM 0.x avatar.
 * It is measured from the humanoid's legs or arms, and is the identity without them. */
SINEW_API sinew_quat sinew_rig_facing(const sinew_rig *rig);

/* Turns a pose of local transforms into skeleton-space matrices. Both hold one entry a bone. */
SINEW_API void sinew_rig_to_skeleton(const sinew_rig *rig, const sinew_transform *locals,
                                     sinew_affine *skeleton);

/* The world transform of a skeleton-space matrix under a root. Shear is dropped. */
SINEW_API sinew_placement sinew_place(const sinew_placement *root, const sinew_affine *skeleton);

/* The humanoid profile has this many roles, numbered from 0 with parents first. */
enum { SINEW_HUMANOID_ROLES = 56 };

typedef struct sinew_humanoid_role {
    const char *name;
    int parent; /* -1 for "Root". */
    int next;   /* The role that this one points at, or -1. */
    bool required;
} sinew_humanoid_role;

SINEW_API const sinew_humanoid_role *sinew_humanoid_roles(void);

/* The number of the role of that name, or -1. */
SINEW_API int sinew_humanoid_find(const char *name);

/* The bone that plays a role, or SINEW_NO_BONE; and the role that a bone plays, or -1. */
SINEW_API sinew_bone sinew_rig_role_bone(const sinew_rig *rig, int role);
SINEW_API int sinew_rig_bone_role(const sinew_rig *rig, sinew_bone bone);

/* Brings a pose of local transforms within the ranges of a humanoid's joints. Returns the first
 * bone that it turned, or SINEW_NO_BONE; the others keep their bits. before may be NULL; otherwise
 * a joint that is as it was there is left so. */
SINEW_API sinew_bone sinew_rig_limit_joints(const sinew_rig *rig, sinew_transform *locals,
                                            const sinew_transform *before);

SINEW_END_DECLARATIONS

#endif
