#include "modifiers/shared/wiggle.h"

#define LONGEST_STEP 0.1f /* Seconds, as in WiggleBone. */

sinew_status sinew_wiggle_build(sinew_build *build)
{
    build->cost = (sinew_build_cost){.tick = 0.3, .climbs = 1, .moves = 1};
    build->tuning_size = sizeof(sinew_wiggle_tuning);
    return SINEW_OK;
}

void sinew_wiggle_tune(const void *settings, const void *plan, float seconds, void *tuning)
{
    (void)plan;
    const sinew_wiggle_properties *properties = &((const sinew_wiggle *)settings)->properties;
    float rate = 2 * SINEW_PI * properties->spring_freq;
    seconds = sinew_min(seconds, LONGEST_STEP);
    *(sinew_wiggle_tuning *)tuning = (sinew_wiggle_tuning){
        .seconds = seconds,
        .spring = sinew_oscillator_make(rate * rate, 0, seconds),
        .decay = sinew_sanitise(sinew_exp(-properties->damp * seconds)),
    };
}

sinew_vec3 sinew_wiggle_force(const sinew_step *step, const sinew_affine *frame)
{
    const sinew_wiggle *wiggle = step->settings;
    sinew_vec3 world = sinew_vec3_add(wiggle->force_global, wiggle->properties.gravity);
    return sinew_vec3_add(sinew_step_vector(step, world),
                          sinew_affine_vector(frame, wiggle->force_local));
}
