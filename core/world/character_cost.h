/* Estimates what characters cost, and keeps the world's sum. */
#ifndef SINEW_CORE_WORLD_CHARACTER_COST_H
#define SINEW_CORE_WORLD_CHARACTER_COST_H

#include "world/world.h"

/* Its load once all its queue has been applied, and offered, if given, has replaced the property
 * set of that name. */
sinew_load sinew_load_of(sinew_character *character, const sinew_property_set *offered);

/* For a character in the roster: holds what the present command has prepared to the limits, and
 * counts any rise. A fall counts only once settled, since earlier ticks still run the old stack. */
sinew_status sinew_load_raise(sinew_world *world, sinew_character *character,
                              const sinew_budget *budget, sinew_error *error);

/* For a character in the roster: counts it as it now stands. */
void sinew_load_settle(sinew_world *world, sinew_character *character);

#endif
