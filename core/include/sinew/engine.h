/* Conversions between Sinew's space and those of game engines. Each is the one that the engine's
 * own glTF importer makes, so a rig that both have read from one file has the same bones in both.
 *
 *            Hand   Up  A model faces  Unit  Our (x, y, z) is its
 *   Sinew    right  +Y  +Z             m
 *   Godot    right  +Y  +Z             m     (x, y, z)
 *   Unity    left   +Y  +Z             m     (-x, y, z)
 *   Unreal   left   +Z  +Y             cm    (x, z, y) * 100
 *
 * Local and world values convert alike. Only Unreal's lengths are ever rounded. */
#ifndef SINEW_ENGINE_H
#define SINEW_ENGINE_H

#include "base.h"

SINEW_BEGIN_DECLARATIONS

/* Any other value changes nothing. */
typedef enum sinew_conversion {
    SINEW_FROM_GODOT = 1,
    SINEW_TO_GODOT = 2,
    SINEW_FROM_UNITY = 3,
    SINEW_TO_UNITY = 4,
    SINEW_FROM_UNREAL = 5,
    SINEW_TO_UNREAL = 6,
} sinew_conversion;

/* A place in the world, such as a target or a shot's origin. */
SINEW_API sinew_point sinew_convert_point(sinew_conversion conversion, sinew_point point);

/* An offset, a velocity or a force: whatever is measured in the engine's unit of length. */
SINEW_API sinew_vec3 sinew_convert_vector(sinew_conversion conversion, sinew_vec3 vector);

/* A direction or a normal, which keeps its length. */
SINEW_API sinew_vec3 sinew_convert_direction(sinew_conversion conversion, sinew_vec3 direction);

/* An axis of rotation, an angular velocity or a torque. A change of hand reverses it. */
SINEW_API sinew_vec3 sinew_convert_axis(sinew_conversion conversion, sinew_vec3 axis);

SINEW_API sinew_quat sinew_convert_rotation(sinew_conversion conversion, sinew_quat rotation);

/* A character's root. */
SINEW_API sinew_placement sinew_convert_placement(sinew_conversion conversion,
                                                  const sinew_placement *placement);

/* A pose. to may be from. */
SINEW_API void sinew_convert_transforms(sinew_conversion conversion, const sinew_transform *from,
                                        sinew_transform *to, size_t count);

SINEW_END_DECLARATIONS

#endif
