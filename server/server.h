/* A server's life: it starts its workers and its gateway, heeds signals, and stops. */
#ifndef SINEW_SERVER_SERVER_H
#define SINEW_SERVER_SERVER_H

#include "process/config.h"

#include <sinew/world.h>

/* Returns after SIGINT or SIGTERM, or if it cannot start. If a worker does not stop in time, it
 * ends the process. */
sinew_status sinew_serve(const sinew_config *config, const sinew_world_def *world,
                         sinew_error *error);

#endif
