/* Wind with gusts. It has no state: gusts are smooth noise over time, which travels downwind. */
#ifndef SINEW_CORE_SCENE_WIND_H
#define SINEW_CORE_SCENE_WIND_H

#include <sinew/command.h>

/* The wind at a place and time, along the world's axes. */
sinew_vec3 sinew_wind_at(const sinew_wind *wind, sinew_point place, double time);
sinew_status sinew_wind_check(const sinew_wind *wind, sinew_error *error);

#endif
