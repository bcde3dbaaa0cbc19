/* How the server is doing, for Prometheus and for health checks. */
#ifndef SINEW_SERVER_METRICS_H
#define SINEW_SERVER_METRICS_H

#include "cluster/cluster.h"

#define SINEW_METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"

/* Adds the gateway's counters to the workers'. False if out of memory. */
bool sinew_metrics_print(const sinew_server_context *server, const sinew_counters *gateway,
                         const sinew_cluster *cluster, sinew_bytes *text);

/* Fails if a worker is stuck, as in a plugin or on a disk. */
sinew_status sinew_check_health(const sinew_server_context *server, sinew_error *error);

#endif
