/* A health check for a container that has no other program. */
#ifndef SINEW_SERVER_PROBE_H
#define SINEW_SERVER_PROBE_H

#include "process/config.h"

/* Asks for /healthz on the first port of these settings that has it without TLS. If none does, it
 * only connects to the first of all. */
sinew_status sinew_probe_server(const sinew_config *config, sinew_error *error);

/* A container's health check has the server's variables, but not its flags. So a probe that has
 * only SINEW_LISTEN to go by reads the flags of the one sinewd that runs with the same, if there is
 * just one. Otherwise this returns the arguments as they are. */
char *const *sinew_probe_arguments(char *const *arguments);

#endif
