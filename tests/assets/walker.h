/* One walk of our own, and the many ways in which a tool might save it. The world motion is the
 * same in all of them. */
#ifndef SINEW_TESTS_WALKER_H
#define SINEW_TESTS_WALKER_H

#include "scratch.h"

enum { WALKER_BONES = 26, WALKER_FRAMES = 61 }; /* 30 frames a second. */

typedef struct walker_file {
    /* Each bone's local turn from the T-pose to the file's rest. */
    sinew_quat rest[WALKER_BONES];
    /* glTF alone: how each bone's own axes are turned. */
    sinew_quat axes[WALKER_BONES];
    /* The whole scene, rest and motion, is turned by this. */
    sinew_quat world;
    /* BVH alone. */
    float units_per_metre;
    float sunk;        /* Metres that the whole scene is lowered. */
    float floating;    /* Metres that the motion alone is raised. */
    sinew_quat tipped; /* The motion alone is turned by this. */
    float far_away;    /* If not 0, the hips hang this many metres from a root of their own. */
} walker_file;

/* In a T-pose, and in centimetres. */
walker_file walker_plain(void);

/* Bones are named for their roles, and ends as in "Head_end". */
int walker_find(const char *name);
const char *walker_name(int bone);

/* A frame's local rotations, and where it puts a joint. */
void walker_pose(int frame, sinew_quat *locals);
sinew_vec3 walker_joint(int frame, int bone);

/* Rests the file with each bone along X, as some motion capture systems do. */
void walker_rest_along_x(walker_file *file);

void write_walker_bvh(const char *path, const walker_file *file);
void write_walker_glb(const char *path, const walker_file *file);

#endif
