/* Lengths that the library's guesses and "sinew inspect" must agree on. */
#ifndef SINEW_ASSETS_MEASURE_H
#define SINEW_ASSETS_MEASURE_H

#include <sinew/math.h>
#include <sinew/rig.h>

static inline float sinew_segment_distance(sinew_vec3 from, sinew_vec3 to, sinew_vec3 point)
{
    sinew_vec3 span = sinew_vec3_sub(to, from), offset = sinew_vec3_sub(point, from);
    float square = sinew_vec3_dot(span, span);
    float share = square > 0 ? sinew_clamp(sinew_vec3_dot(offset, span) / square, 0, 1) : 0;
    return sinew_vec3_length(sinew_vec3_add_scaled(offset, span, -share));
}

/* The sides of the box round some points, which lie so many bytes apart. */
static inline sinew_vec3 sinew_box_round(const sinew_vec3 *points, size_t count, size_t stride)
{
    sinew_vec3 low = *points, high = low;
    for (size_t i = 1; i < count; i++) {
        sinew_vec3 p = *(const sinew_vec3 *)(const void *)((const char *)points + i * stride);
        low = (sinew_vec3){sinew_min(low.x, p.x), sinew_min(low.y, p.y), sinew_min(low.z, p.z)};
        high = (sinew_vec3){sinew_max(high.x, p.x), sinew_max(high.y, p.y), sinew_max(high.z, p.z)};
    }
    return sinew_vec3_sub(high, low);
}

/* The same for the bones at rest. */
static inline sinew_vec3 sinew_rest_box(const sinew_rig *rig)
{
    const sinew_affine *rest = sinew_rig_rest_in_skeleton(rig);
    return sinew_box_round(&rest->origin, sinew_rig_bone_count(rig), sizeof *rest);
}

/* Its longest side. */
static inline float sinew_rest_size(const sinew_rig *rig)
{
    sinew_vec3 sides = sinew_rest_box(rig);
    return sinew_max(sides.x, sinew_max(sides.y, sides.z));
}

#endif
