/* The built-in modifier types, in the order of the manual. Each is defined in its own file. */
#ifndef SINEW_CORE_MODIFIERS_TYPES_H
#define SINEW_CORE_MODIFIERS_TYPES_H

#include <sinew/modifier.h>

/* clang-format off */
#define SINEW_BUILT_IN_TYPES(TYPE)                                                                 \
    TYPE(retarget)                                                                                 \
    TYPE(look_at)                                                                                  \
    TYPE(aim_at)                                                                                   \
    TYPE(look)                                                                                     \
    TYPE(two_bone_ik)                                                                              \
    TYPE(full_body_ik)                                                                             \
    TYPE(foot_ik)                                                                                  \
    TYPE(fabrik_ik)                                                                                \
    TYPE(ccd_ik)                                                                                   \
    TYPE(jacobian_ik)                                                                              \
    TYPE(spline_ik)                                                                                \
    TYPE(aim_constraint)                                                                           \
    TYPE(copy_constraint)                                                                          \
    TYPE(convert_constraint)                                                                       \
    TYPE(node_constraint)                                                                          \
    TYPE(twist_disperser)                                                                          \
    TYPE(angular_velocity_limit)                                                                   \
    TYPE(copy_bone)                                                                                \
    TYPE(modify_bone)                                                                              \
    TYPE(dynamic_bone)                                                                             \
    TYPE(spring_chain)                                                                             \
    TYPE(spring_tree)                                                                              \
    TYPE(wiggle_rotation)                                                                          \
    TYPE(wiggle_position)                                                                          \
    TYPE(breathing)                                                                                \
    TYPE(weapon_sway)                                                                              \
    TYPE(step)                                                                                     \
    TYPE(hit_reaction)
/* clang-format on */

#define SINEW_DECLARE_TYPE(name) extern const sinew_modifier_type sinew_##name##_type;
SINEW_BUILT_IN_TYPES(SINEW_DECLARE_TYPE)

#endif
