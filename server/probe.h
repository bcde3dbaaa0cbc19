/* A health check for a container that has no other program. */
#ifndef SINEW_SERVER_PROBE_H
#define SINEW_SERVER_PROBE_H

#include "process/config.h"

/* Asks for /healthz on the first port of these settings that has it without TLS. If none does, it
 * only connects to the first of all. */
sinew_status sinew_probe(const sinew_config *config, sinew_error *error);

#endif
