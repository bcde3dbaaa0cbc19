/* All that an operator tells sinewd, by flags or by variables. */
#ifndef SINEW_SERVER_CONFIG_H
#define SINEW_SERVER_CONFIG_H

#include "cmdline/options.h"
#include "io/log.h"
#include "io/machine.h"
#include "process/node_addresses.h"
#include "process/redis_url.h"
#include "room/limits.h"

enum { SINEW_MAX_THREADS = 256, SINEW_ASSET_ORIGINS_SIZE = 1536 };

typedef struct sinew_addresses {
    sinew_url items[SINEW_MAX_WORDS];
    size_t count;
} sinew_addresses;

typedef struct sinew_cluster_config {
    bool is_on;
    sinew_redis_url redis;
    const char *password_file, *authority_file, *certificate_file, *certificate_key_file;
    char addresses[SINEW_ADDRESSES_SIZE];
    double lease_seconds, keep_seconds;
} sinew_cluster_config;

/* It must not move once it is read. */
typedef struct sinew_config {
    sinew_addresses public, admin;
    sinew_url advertised_udp; /* Its port is 0 if there is none. */
    sinew_words origins, hosts;
    const char *certificate_file, *certificate_key_file;

    const char *viewer, *assets; /* Folders. There may be no assets. */
    sinew_words asset_origins;
    char found_viewer[4096];

    sinew_words secret_files, public_key_files;
    const char *audience;
    bool allows_anonymous;

    sinew_cluster_config cluster;

    size_t threads;
    sinew_words plugins;
    const char *simd, *recordings;

    sinew_log_style log;
    double drain_seconds, stop_seconds;
    bool probes;

    sinew_limits limits;
    size_t pending;   /* The most connections that have yet to be let in. */
    size_t downloads; /* The most files that are being sent. */
} sinew_config;

static inline bool sinew_config_has_keys(const sinew_config *config)
{
    return config->secret_files.count + config->public_key_files.count > 0;
}

/* The first public address that is not UDP. One that has been read has such an address. */
const sinew_url *sinew_config_first_stream(const sinew_config *config);

/* Whether --allow-host, or an address that it listens on or advertises, has that name. */
bool sinew_config_names_host(const sinew_config *config, const char *name, size_t length);

/* Defaults, and the limit on connections, are fitted to the machine. It prints the help itself. */
sinew_parse_result sinew_config_read(sinew_config *config, char *const *arguments,
                                     sinew_machine machine, sinew_error *error);

#endif
