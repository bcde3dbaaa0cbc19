/* A run of bones from a root down to an end, as Godot's chain modifiers describe one. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_BONE_CHAIN_H
#define SINEW_CORE_MODIFIERS_SHARED_BONE_CHAIN_H

#include <sinew/modifier.h>

/* The rows below expect this at the start of the type's settings. */
typedef struct sinew_chain_settings {
    sinew_bone root_bone, end_bone;
    bool extend_end_bone;
    int32_t end_bone_direction;
    float end_bone_length;
    bool mutable_bone_axes;
} sinew_chain_settings;

/* clang-format off */
#define SINEW_CHAIN_AXIS_ROWS                                                                      \
    {SINEW_ROW(CHOICE, sinew_chain_settings, end_bone_direction),                                  \
     .choices = "from_parent " SINEW_DIRECTION_NAMES,                                              \
     .meaning = "The way that the extension points, along the end bone's axes. from_parent "       \
                "continues the line from its parent."},                                            \
    {SINEW_ROW(BOOL, sinew_chain_settings, mutable_bone_axes), .initial = {1}, .live = true,       \
     .meaning = "Measures the bones with their animated translations, not those of the rest pose."}

#define SINEW_CHAIN_LENGTH_ROW                                                                     \
    {SINEW_ROW(NUMBER, sinew_chain_settings, end_bone_length), .unit = "m", .max = 1000,           \
     .live = true, .meaning = "The length of the extension."}

#define SINEW_CHAIN_BONE_ROWS                                                                      \
    {SINEW_ROW(BONE, sinew_chain_settings, root_bone), .required = true,                           \
     .meaning = "The first bone of the chain."},                                                   \
    {SINEW_ROW(BONE, sinew_chain_settings, end_bone), .required = true,                            \
     .meaning = "The bone at whose origin the chain ends."},                                       \
    {SINEW_ROW(BOOL, sinew_chain_settings, extend_end_bone),                                       \
     .meaning = "Makes the end bone turn too: the chain then ends at the tip of an extension."}
/* clang-format on */

enum { SINEW_MAX_JOINTS = 256 };

/* The bones that turn, root first. The end bone is one only if it is extended. */
typedef struct sinew_chain {
    const sinew_bone *bones;
    size_t count;
} sinew_chain;

/* One of those bones on one tick. */
typedef struct sinew_joint {
    sinew_transform local;
    sinew_vec3 tail; /* To the next joint or the tip: scaled by local, but not yet rotated. */
} sinew_joint;

/* Refuses, at field, a bone that is neither ancestor nor below it. */
sinew_status sinew_chain_check(const sinew_build *build, sinew_bone ancestor, sinew_bone bone,
                               const char *field);

/* Lists the bones, and refuses a chain with too few or too many. */
sinew_status sinew_chain_build(sinew_build *build, const sinew_chain_settings *settings,
                               size_t least, size_t most, sinew_chain *chain);

/* The translation that the chain takes a bone to have. */
static inline sinew_vec3 sinew_chain_translation(const sinew_step *step, const sinew_pose *pose,
                                                 const sinew_chain_settings *chain, sinew_bone bone)
{
    return (chain->mutable_bone_axes ? sinew_pose_locals(pose) : sinew_rig_rest(step->rig))[bone]
        .translation;
}

/* The tip of the extension of a bone, in that bone's space. */
sinew_vec3 sinew_chain_extension(const sinew_step *step, sinew_pose *pose,
                                 const sinew_chain_settings *chain, sinew_bone bone);

/* Reads the chain's joints from the pose, and writes their rotations back. */
void sinew_chain_read(const sinew_step *step, sinew_pose *pose,
                      const sinew_chain_settings *settings, const sinew_chain *chain,
                      sinew_joint *joints);
void sinew_chain_write(sinew_pose *pose, const sinew_chain *chain, const sinew_joint *joints);

/* The unit axis along a joint. One without length borrows that of the nearest before it. */
sinew_vec3 sinew_joint_axis(const sinew_joint *joints, size_t index);

/* Rolls each joint about its length, without carrying the next. Angles go the way that they would
 * for the last joint, whatever mirrors lie between. */
void sinew_joints_roll(sinew_joint *joints, const float *angles, size_t count);

/* Draws the chain, and returns its tip. */
sinew_vec3 sinew_chain_draw(const sinew_step *step, sinew_pose *pose,
                            const sinew_chain_settings *settings, const sinew_chain *chain);

#endif
