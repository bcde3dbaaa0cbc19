#include "base/cost_budget.h"

#include "support/memory.h"

static sinew_status check_cost(sinew_cost cost, double limit, const char *what, const char *name,
                               sinew_error *error)
{
    if (limit == 0 || sinew_microseconds(cost) <= limit) {
        return SINEW_OK;
    }
    return sinew_fail(error, SINEW_LIMIT, NULL,
                      "an estimated %.1f microseconds %s is over the limit of %.10g (%s)",
                      sinew_microseconds(cost), what, limit, name);
}

sinew_status sinew_cost_budget_spend(sinew_cost_budget *budget, sinew_cost cost, sinew_error *error)
{
    if (!budget) {
        return SINEW_OK;
    }
    budget->spent += cost;
    return check_cost(budget->spent, budget->limits.command_cost, "or more for one command",
                      "command_cost", error);
}

sinew_status sinew_cost_budget_check_character(const sinew_cost_budget *budget,
                                               const sinew_character_costs *from,
                                               const sinew_character_costs *to, sinew_error *error)
{
    if (!budget) {
        return SINEW_OK;
    }
    const sinew_world_limits *limits = &budget->limits;
    const struct {
        const char *what, *name;
        unsigned long from, to, limit;
    } counts[] = {
        {"bones", "rig_bones", from->bones, to->bones, limits->rig_bones},
        {"modifiers", "stack_modifiers", from->modifiers, to->modifiers, limits->stack_modifiers},
        {"colliders", "stack_colliders", from->colliders, to->colliders, limits->stack_colliders},
        {"hitboxes", "stack_hitboxes", from->hitboxes, to->hitboxes, limits->stack_hitboxes},
    };
    for (size_t i = 0; i < SINEW_COUNT(counts); i++) {
        if (counts[i].limit > 0 && counts[i].to > counts[i].limit &&
            counts[i].to > counts[i].from) {
            return sinew_fail(error, SINEW_LIMIT, NULL, "%lu %s is over the limit of %lu (%s)",
                              counts[i].to, counts[i].what, counts[i].limit, counts[i].name);
        }
    }
    sinew_status status = SINEW_OK;
    if (to->tick > from->tick) {
        status =
            check_cost(to->tick, limits->tick_cost, "a tick for one character", "tick_cost", error);
    }
    /* A tick is not sliced either, and many commands can add to what it must apply. */
    if (status == SINEW_OK && to->backlog > from->backlog) {
        status = check_cost(to->backlog, limits->command_cost, "for the events that await one tick",
                            "command_cost", error);
    }
    return status;
}

sinew_status sinew_cost_budget_check_world(const sinew_cost_budget *budget, sinew_cost from,
                                           sinew_cost to, sinew_error *error)
{
    return budget && to > from ? check_cost(to, budget->limits.world_cost,
                                            "a tick for all characters", "world_cost", error)
                               : SINEW_OK;
}
