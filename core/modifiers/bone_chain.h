/* A run of bones from a root down to an end, as Godot's chain modifiers describe one. */
#ifndef SINEW_CORE_MODIFIERS_BONE_CHAIN_H
#define SINEW_CORE_MODIFIERS_BONE_CHAIN_H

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
/* clang-format on */

/* Refuses, at field, a bone that is neither ancestor nor below it. */
sinew_status sinew_chain_check(const sinew_build *build, sinew_bone ancestor, sinew_bone bone,
                               const char *field);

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

#endif
