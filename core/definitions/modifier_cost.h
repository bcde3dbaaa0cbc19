/* What a compiled modifier costs: what its type declares, and what the pipeline adds. */
#ifndef SINEW_CORE_DEFINITIONS_MODIFIER_COST_H
#define SINEW_CORE_DEFINITIONS_MODIFIER_COST_H

#include "base/cost_budget.h"
#include "settings/setting_block.h"

/* Of working out one bone's skeleton-space transform from its parent's. */
enum { SINEW_BONE_GLOBAL_COST = 7 };

typedef struct sinew_modifier_cost {
    sinew_cost tick; /* At no effort. */
    sinew_cost cue, planning;
    sinew_slot effort; /* Without a row if it has no such setting. */
    sinew_cost per_effort;
    double own_effort; /* The setting's value in the block. */
    uint32_t colliders;
} sinew_modifier_cost;

/* For a type that declares nothing. */
sinew_build_cost sinew_modifier_cost_guess(const sinew_setting_block *block,
                                           sinew_setting_list setting_list);

sinew_status sinew_modifier_cost_make(sinew_modifier_cost *estimate, const sinew_build *build,
                                      const sinew_modifier_type *type,
                                      const sinew_setting_block *block);

/* Needs no float mode: scaling by a power of two is exact. */
static inline sinew_cost sinew_modifier_cost_tick(const sinew_modifier_cost *estimate,
                                                  double effort)
{
    sinew_cost parts = effort > 0 ? (sinew_cost)((effort < 1e6 ? effort : 1e6) * 256) : 0;
    return estimate->tick + estimate->per_effort * parts / 256;
}

#endif
