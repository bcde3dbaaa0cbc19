/* Judges a batch's shots against the hit history, and deals their hits. */
#ifndef SINEW_CORE_WORLD_SHOTS_H
#define SINEW_CORE_WORLD_SHOTS_H

#include "world/world.h"

/* Checks one shot, and if it is good, adds the most contacts that it can find to *contacts. */
sinew_status sinew_shots_check(const sinew_world *world, const sinew_batch *batch, size_t index,
                               size_t *contacts, sinew_error *error);

/* Checks every shot, and reserves the memory for their verdicts. */
sinew_status sinew_shots_prepare(sinew_world *world, const sinew_batch *batch, sinew_error *error);

/* Judges the step's next shot, and returns what that cost. */
sinew_cost sinew_shots_judge_next(sinew_world *world, sinew_step_progress *progress);

#endif
