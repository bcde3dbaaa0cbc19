/* Moves the level's pieces. A place is checked with the rest of its command, and carried out once
 * nothing can refuse that. */
#ifndef SINEW_CORE_WORLD_PLACES_H
#define SINEW_CORE_WORLD_PLACES_H

#include "world/world.h"

/* Checks a place event, and reserves its memory. */
sinew_status sinew_places_prepare(sinew_world *world, const sinew_event *event,
                                  sinew_cost_budget *budget, sinew_error *error);

/* These carry out the places among events that have been prepared. */
void sinew_places_run_batch(sinew_world *world, const sinew_batch *batch);
void sinew_places_run_events(sinew_world *world, const sinew_character *character,
                             const sinew_event *events, size_t count);

/* The command. */
sinew_status sinew_places_apply(sinew_world *world, const sinew_place_list *given,
                                sinew_error *error);

/* After a step's frames, drops the places that the history has left behind. */
void sinew_places_expire(sinew_world *world, int64_t newest_before);

#endif
