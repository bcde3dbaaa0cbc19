#include "definitions/modifier_cost.h"

#include "rig/rig.h"
#include "settings/row.h"

enum {
    MODIFIER_COST = 20,
    BLEND_COST = 18,
    CONTROL_COST = 1, /* Any live setting may come to have a control, which ticks pass over. */
    FORGOTTEN_PER_COST = 80, /* Bones below a write, which it marks as stale. */
    CUE_COST = 20,
    PLANNED_BONE_COST = 10,
};

/* A plugin may say anything, and sums must not overflow. */
static sinew_cost cost_of(double microseconds)
{
    return microseconds > 1e7 ? (sinew_cost)1e10
           : microseconds > 0 ? (sinew_cost)(microseconds * 1000)
                              : 0;
}

sinew_build_cost sinew_modifier_cost_guess(const sinew_setting_block *block,
                                           sinew_setting_list setting_list)
{
    size_t bones = block->bone_count + 1;
    return (sinew_build_cost){.tick = 0.5 + 0.05 * (double)setting_list.count,
                              .climbs = bones,
                              .moves = bones,
                              .cue = 0.2};
}

sinew_status sinew_modifier_cost_make(sinew_modifier_cost *estimate, const sinew_build *build,
                                      const sinew_modifier_type *type,
                                      const sinew_setting_block *block)
{
    const sinew_build_cost *declared = &build->cost;
    const sinew_rig *rig = build->rig;
    /* A type reaches the bones that its settings name, and those that play a role. */
    size_t depth = block->deepest > rig->deepest_role ? block->deepest : rig->deepest_role;
    *estimate = (sinew_modifier_cost){
        .tick = MODIFIER_COST + cost_of(declared->tick) +
                declared->climbs * depth * SINEW_BONE_GLOBAL_COST +
                declared->moves * (BLEND_COST + rig->count / FORGOTTEN_PER_COST) +
                block->live_count * CONTROL_COST,
        .cue = CUE_COST + cost_of(declared->cue),
        .planning = cost_of(declared->planning) + rig->count * PLANNED_BONE_COST,
        .per_effort = cost_of(declared->per_effort),
        .colliders = (uint32_t)declared->colliders,
    };
    if (!declared->effort) {
        return SINEW_OK;
    }
    sinew_slot *slot = &estimate->effort;
    sinew_status status =
        sinew_setting_block_find_live(block->bytes, type, declared->effort, slot, build->error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_value own = sinew_row_read(slot->row, block->bytes + slot->holder, rig);
    if (own.kind != SINEW_VALUE_NUMBER || !(slot->row->max > 0)) {
        return sinew_fail(build->error, SINEW_INVALID, declared->effort,
                          "cannot measure effort, as it is not a number with a maximum");
    }
    estimate->own_effort = own.number;
    return SINEW_OK;
}
