/* One humanoid of our own in a T-pose, facing +Z, written as a clip and as an avatar. */
#ifndef SINEW_TESTS_OWN_FILES_H
#define SINEW_TESTS_OWN_FILES_H

/* A BVH file in centimetres, with a motion capture tool's bone names. Its hips are 0.95 m up. In
 * one second they go 0.5 m forward, while the left thigh rises to level and the right arm drops. */
void write_test_clip(const char *path);

/* A VRM 1.0 file of 0.8 times that size, whose bones are named for their roles. A spring, "hair.1"
 * to "hair.3", sticks out level behind its head in steps of 0.1 m, and has no stiffness. */
void write_test_avatar(const char *path);

#endif
