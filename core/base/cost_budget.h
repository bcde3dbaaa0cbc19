/* A world's limits, and what the present command has used of them. */
#ifndef SINEW_CORE_BASE_COST_BUDGET_H
#define SINEW_CORE_BASE_COST_BUDGET_H

#include <sinew/world.h>

/* Estimated nanoseconds. Whole numbers, so that sums neither drift nor depend on their order. */
typedef uint64_t sinew_cost;

static inline double sinew_microseconds(sinew_cost cost)
{
    return (double)cost / 1000;
}

/* What one character asks of each tick. */
typedef struct sinew_character_costs {
    sinew_cost tick;
    sinew_cost backlog; /* What its queue adds to the next tick alone. */
    sinew_cost hits;    /* The part of that which is for hits. */
    uint32_t bones, modifiers, colliders, hitboxes;
    bool is_changing; /* Ticks will change it: an event waits, or a fade, tween or track runs. */
} sinew_character_costs;

typedef struct sinew_cost_budget {
    sinew_world_limits limits;
    sinew_cost spent;
} sinew_cost_budget;

/* In all of these, a NULL budget has no limits. */

/* Counts work against command_cost. */
sinew_status sinew_cost_budget_spend(sinew_cost_budget *budget, sinew_cost cost,
                                     sinew_error *error);

/* Whether a character may go from one set of costs to another. Only what rises is held to its
 * limit. */
sinew_status sinew_cost_budget_check_character(const sinew_cost_budget *budget,
                                               const sinew_character_costs *from,
                                               const sinew_character_costs *to, sinew_error *error);

/* The same for the cost of a whole world. */
sinew_status sinew_cost_budget_check_world(const sinew_cost_budget *budget, sinew_cost from,
                                           sinew_cost to, sinew_error *error);

#endif
