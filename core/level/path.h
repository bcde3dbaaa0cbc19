/* Where a piece that has been moved stood, over the recent past. Times are positions in ticks. */
#ifndef SINEW_CORE_LEVEL_PATH_H
#define SINEW_CORE_LEVEL_PATH_H

#include "level/space.h"

/* Before and after any time that a caller can give. */
#define SINEW_EARLIEST (-1e30)
#define SINEW_LATEST 1e30

typedef struct sinew_waypoint {
    double position;
    sinew_point translation;
    sinew_quat rotation;
    bool is_jump; /* The piece stays at the waypoint before until this one's time. */
} sinew_waypoint;

/* The first waypoint holds for all earlier times, and the last for all later ones. A path without
 * any stands for none. */
typedef struct sinew_path {
    sinew_waypoint *waypoints;
    size_t count, capacity;
    sinew_point home; /* Where the tree of pieces takes it to be, when that is built. */

    /* These follow from the waypoints. */
    sinew_point low, high; /* Round their translations. */
    bool turns;
} sinew_path;

/* How many waypoints a path needs room for, in a world with so many ticks of history. */
size_t sinew_path_length(uint32_t history_ticks);

/* Replaces those of the same tick or a later time. The path has room. */
void sinew_path_add(sinew_path *path, sinew_waypoint waypoint, uint32_t tick_rate,
                    uint32_t history_ticks);

/* Drops what only times before position need. False if that is nothing. */
bool sinew_path_forget(sinew_path *path, double position);

/* Works out what follows from waypoints that have been filled in. */
void sinew_path_measure(sinew_path *path);

sinew_waypoint sinew_path_at(const sinew_path *path, double position);

/* Of a world point that rides on the piece, as it arrives at position; in metres a tick. */
sinew_point sinew_path_velocity(const sinew_path *path, double position, sinew_point point);

#endif
