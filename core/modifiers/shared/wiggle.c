#include "modifiers/shared/wiggle.h"

sinew_status sinew_wiggle_build(sinew_build *build)
{
    build->cost = (sinew_build_cost){.tick = 0.3, .climbs = 1, .moves = 1};
    build->tuning_size = sizeof(sinew_wiggle_tuning);
    sinew_substep_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    build->plan = plan;
    bool marked[SINEW_MAX_BONES] = {0};
    sinew_mark_ancestry(build->rig, ((const sinew_wiggle *)build->settings)->bone, marked);
    return plan ? sinew_substeps_plan(build, marked, plan) : SINEW_NO_MEMORY;
}

void sinew_wiggle_tune(const void *settings, const void *plan, float seconds, void *tuning)
{
    (void)plan;
    (void)seconds;
    const sinew_wiggle_properties *properties = &((const sinew_wiggle *)settings)->properties;
    float rate = 2 * SINEW_PI * properties->spring_freq;
    *(sinew_wiggle_tuning *)tuning = (sinew_wiggle_tuning){
        .spring = sinew_oscillator_make(rate * rate, 0, SINEW_REFERENCE_TICK),
        .decay = sinew_sanitise(sinew_exp(-properties->damp * SINEW_REFERENCE_TICK)),
    };
}

sinew_vec3 sinew_wiggle_force(const sinew_step *step, const sinew_affine *frame)
{
    const sinew_wiggle *wiggle = step->settings;
    sinew_vec3 world = sinew_vec3_add(wiggle->force_global, wiggle->properties.gravity);
    return sinew_vec3_add(sinew_step_vector(step, world),
                          sinew_affine_vector(frame, wiggle->force_local));
}
