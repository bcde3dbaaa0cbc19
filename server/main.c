#include "cmdline/plugins.h"
#include "probe.h"
#include "server.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

/* If we were started without one, a socket would take its number, and our log go to a client. */
static void fill_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) == -1) {
            open("/dev/null", O_RDWR);
        }
    }
}

/* A fault here would otherwise show only as the refusal of every hello. */
static sinew_status try_world(const sinew_world_def *def, const char *culprit, sinew_error *error)
{
    sinew_world *world;
    sinew_status status = sinew_world_create(def, &world, error);
    if (status != SINEW_OK) {
        return sinew_fail(error, status, culprit, "%s: %s", error->field, error->message);
    }
    sinew_world_destroy(world);
    return SINEW_OK;
}

static sinew_status serve(const sinew_config *config, sinew_error *error)
{
    static sinew_plugins plugins;
    sinew_world_def world = {sizeof world, .simd = config->simd, .types = plugins.types};
    sinew_status status = try_world(&world, "--simd or SINEW_SIMD", error);
    for (size_t i = 0; i < config->plugins.count && status == SINEW_OK; i++) {
        status = sinew_plugins_load(&plugins, config->plugins.items[i], error);
        world.type_count = plugins.type_count;
        status = status == SINEW_OK ? try_world(&world, config->plugins.items[i], error) : status;
    }
    if (status == SINEW_OK && !sinew_log_start(config->log)) {
        return sinew_fail(error, SINEW_IO, NULL, "cannot start a thread");
    }
    return status == SINEW_OK ? sinew_serve(config, &world, error) : status;
}

int main(int argc, char **argv)
{
    static sinew_config config;
    sinew_error error;
    sinew_log_topic failure = {.error = &error};
    signal(SIGPIPE, SIG_IGN);
    fill_standard_streams();
    char *const *arguments = sinew_probe_arguments(argv + (argc > 0));
    switch (sinew_config_read(&config, arguments, sinew_machine_measure(), &error)) {
    case SINEW_PARSED_HELP:
        return EXIT_SUCCESS;
    case SINEW_PARSED_VERSION:
        printf("sinewd %s\n", sinew_version());
        return EXIT_SUCCESS;
    case SINEW_PARSED_BAD_USAGE:
        sinew_log_about(SINEW_LOG_ERROR, failure, "%s", "");
        fputs("Try \"sinewd --help\".\n", stderr);
        return EXIT_USAGE;
    case SINEW_PARSED_RUN:
        break;
    }
    sinew_status status = (config.probes ? sinew_probe_server : serve)(&config, &error);
    if (status != SINEW_OK) {
        sinew_log_about(SINEW_LOG_ERROR, failure, "%s", "");
    }
    sinew_log_stop();
    return status == SINEW_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
