#include "modifiers/shared/motion.h"

void sinew_shift_bone(sinew_pose *pose, sinew_bone bone, sinew_vec3 offset)
{
    /* The way through skeleton space rounds, and a bone at rest should keep its very bits. */
    if (!sinew_vec3_is_zero(offset)) {
        sinew_vec3 origin = sinew_pose_global(pose, bone)->origin;
        sinew_pose_set_global_origin(pose, bone, sinew_vec3_add(origin, offset));
    }
}

void sinew_place_bone(sinew_pose *pose, const sinew_rig *rig, sinew_bone bone, sinew_affine place)
{
    sinew_affine inverse;
    if (sinew_affine_invert(sinew_pose_global(pose, sinew_rig_parent(rig, bone)), &inverse)) {
        sinew_affine local = sinew_affine_mul(&inverse, &place);
        sinew_pose_set(pose, bone, sinew_affine_split(&local));
    }
}

/* With a = drag / 2 and w^2 = stiffness - a^2, every solution is a mix of even = e^-at cos wt and
 * odd = e^-at sin(wt) / w. Past critical damping those become cosh and sinh, and close to it their
 * common series avoids dividing by w. */
sinew_oscillator sinew_oscillator_make(float stiffness, float drag, float seconds)
{
    float a = drag / 2, square = stiffness - a * a;
    float w = sinew_sqrt(fabsf(square)), z = square * seconds * seconds;
    float decay = sinew_exp(-a * seconds), even, odd;
    if (fabsf(z) < 0.01f) {
        even = decay * (1 - z / 2 * (1 - z / 12));
        odd = decay * seconds * (1 - z / 6 * (1 - z / 20));
    } else if (z > 0) {
        even = decay * sinew_cos(w * seconds);
        odd = decay * sinew_sin(w * seconds) / w;
    } else {
        float slow = sinew_exp(-stiffness / (a + w) * seconds);
        float fast = sinew_exp(-(a + w) * seconds);
        even = (slow + fast) / 2;
        odd = (slow - fast) / (2 * w);
    }
    return (sinew_oscillator){sinew_sanitise(even + a * odd), sinew_sanitise(odd),
                              sinew_sanitise(-stiffness * odd), sinew_sanitise(even - a * odd)};
}
