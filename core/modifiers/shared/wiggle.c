#include "modifiers/shared/wiggle.h"

typedef struct wiggle_plan {
    sinew_substep_plan substeps;
    sinew_substeps_function *advance;
} wiggle_plan;

void sinew_wiggle_step(const sinew_step *step, sinew_pose *pose, sinew_substeps_function *advance)
{
    const wiggle_plan *plan = step->plan;
    sinew_substeps_run_together(&step, &pose, 1, &plan->substeps, advance, NULL);
}

static void step_together(const sinew_step *const *steps, sinew_pose *const *poses, size_t count)
{
    const wiggle_plan *plan = steps[0]->plan;
    sinew_substeps_run_together(steps, poses, count, &plan->substeps, plan->advance, NULL);
}

sinew_status sinew_wiggle_build(sinew_build *build, sinew_substeps_function *advance)
{
    static const sinew_type_hooks hooks = {.step_together = step_together};
    wiggle_plan *plan = sinew_build_allocate(build, 1, sizeof *plan);
    if (!plan) {
        return SINEW_NO_MEMORY;
    }
    plan->advance = advance;
    if (SINEW_CROWD_SIMD(sinew_build_simd(build)) != SINEW_SIMD_SCALAR) {
        sinew_build_hooks(build, &hooks);
    }
    build->plan = plan;
    build->cost = (sinew_build_cost){.tick = 0.3, .climbs = 1, .moves = 1};
    build->tuning_size = sizeof(sinew_wiggle_tuning);
    bool marked[SINEW_MAX_BONES] = {0};
    sinew_mark_ancestry(build->rig, ((const sinew_wiggle *)build->settings)->bone, marked);
    return sinew_substeps_plan(build, marked, &plan->substeps);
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
