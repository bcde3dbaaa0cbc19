/* Each change of axes is a mirror or nothing, and so is its own inverse. Only the unit has a
 * direction. */

#include <sinew/engine.h>

static bool mirrors_x(sinew_conversion conversion)
{
    return conversion == SINEW_FROM_UNITY || conversion == SINEW_TO_UNITY;
}

static bool swaps_y_and_z(sinew_conversion conversion)
{
    return conversion == SINEW_FROM_UNREAL || conversion == SINEW_TO_UNREAL;
}

static double convert_length(sinew_conversion conversion, double length)
{
    return conversion == SINEW_FROM_UNREAL ? length / 100
           : conversion == SINEW_TO_UNREAL ? length * 100
                                           : length;
}

static sinew_vec3 convert_scale(sinew_conversion conversion, sinew_vec3 scale)
{
    return swaps_y_and_z(conversion) ? (sinew_vec3){scale.x, scale.z, scale.y} : scale;
}

sinew_point sinew_convert_point(sinew_conversion conversion, sinew_point point)
{
    bool swaps = swaps_y_and_z(conversion);
    return (sinew_point){convert_length(conversion, mirrors_x(conversion) ? -point.x : point.x),
                         convert_length(conversion, swaps ? point.z : point.y),
                         convert_length(conversion, swaps ? point.y : point.z)};
}

sinew_vec3 sinew_convert_vector(sinew_conversion conversion, sinew_vec3 vector)
{
    sinew_point point = {(double)vector.x, (double)vector.y, (double)vector.z};
    point = sinew_convert_point(conversion, point);
    return (sinew_vec3){(float)point.x, (float)point.y, (float)point.z};
}

sinew_vec3 sinew_convert_direction(sinew_conversion conversion, sinew_vec3 direction)
{
    direction.x = mirrors_x(conversion) ? -direction.x : direction.x;
    return convert_scale(conversion, direction);
}

sinew_vec3 sinew_convert_axis(sinew_conversion conversion, sinew_vec3 axis)
{
    sinew_vec3 v = sinew_convert_direction(conversion, axis);
    return mirrors_x(conversion) || swaps_y_and_z(conversion) ? (sinew_vec3){-v.x, -v.y, -v.z} : v;
}

sinew_quat sinew_convert_rotation(sinew_conversion conversion, sinew_quat rotation)
{
    sinew_vec3 v = sinew_convert_axis(conversion, (sinew_vec3){rotation.x, rotation.y, rotation.z});
    return (sinew_quat){v.x, v.y, v.z, rotation.w};
}

sinew_placement sinew_convert_placement(sinew_conversion conversion,
                                        const sinew_placement *placement)
{
    return (sinew_placement){sinew_convert_point(conversion, placement->translation),
                             sinew_convert_rotation(conversion, placement->rotation),
                             convert_scale(conversion, placement->scale)};
}

void sinew_convert_transforms(sinew_conversion conversion, const sinew_transform *from,
                              sinew_transform *to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] = (sinew_transform){sinew_convert_vector(conversion, from[i].translation),
                                  sinew_convert_rotation(conversion, from[i].rotation),
                                  convert_scale(conversion, from[i].scale)};
    }
}
