/* How a blow that lands near a joint reaches the bone on the joint's other side. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_BLOW_H
#define SINEW_CORE_MODIFIERS_SHARED_BLOW_H

#include "rig/body.h"

/* 1 for a blow at the joint of a bone with that role, falling smoothly to 0 at about a hand's
 * length from it. offset is from the joint to where it lands, in lengths of a leg, and way is its
 * unit direction. A blow lands on the skin and a joint lies under that, so some of the offset along
 * the blow does not count. */
static inline float sinew_blow_nearness(sinew_vec3 offset, sinew_vec3 way, int role)
{
    bool is_broad = role == ROLE_LEFT_ARM + ARM_UPPER || role == ROLE_RIGHT_ARM + ARM_UPPER ||
                    role == ROLE_LEFT_LEG + LEG_UPPER || role == ROLE_RIGHT_LEG + LEG_UPPER;
    const float depth = 0.15f, near = is_broad ? 0.1f : 0.05f, far = near + 0.14f;
    float along = sinew_clamp(sinew_vec3_dot(offset, way), -depth, depth);
    float apart = sinew_vec3_length(sinew_vec3_add_scaled(offset, way, -along));
    float t = apart < far ? sinew_min((far - apart) / (far - near), 1) : 0;
    return t * t * (3 - 2 * t);
}

#endif
