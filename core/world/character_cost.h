/* Estimates what characters cost, and keeps the world's sum. */
#ifndef SINEW_CORE_WORLD_CHARACTER_COST_H
#define SINEW_CORE_WORLD_CHARACTER_COST_H

#include "world/world.h"

/* Its costs once its queue has been applied. If offered is not NULL, that stands in for the
 * property set of the same name. */
sinew_character_costs sinew_costs_estimate(sinew_character *character,
                                           const sinew_property_set *offered);

/* For a character of the world: holds what the present command has prepared to the
 * limits, and counts any rise. A fall counts only in sinew_costs_update(), since earlier ticks
 * still run the old stack. */
sinew_status sinew_costs_raise(sinew_world *world, sinew_character *character,
                               const sinew_cost_budget *budget, sinew_error *error);

/* For a character of the world: counts it as it now stands. */
void sinew_costs_update(sinew_world *world, sinew_character *character);

/* For a character that is not in the world yet: sets its costs, and holds them to the limits.
 */
sinew_status sinew_costs_check_new(const sinew_world *world, sinew_character *character,
                                   sinew_error *error);

#endif
