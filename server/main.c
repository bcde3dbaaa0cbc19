/* sinewd's command line. */
#include "log.h"
#include "server.h"
#include "support/plugins.h"
#include "tapes.h"

#include <uv.h>

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_URL "tcp://127.0.0.1:7400"

enum { EXIT_USAGE = 2, KEEP_GOING = -1, LONGEST_GRACE = 86400 };

static const char help[] =
    "Usage: sinewd [--listen URL]... [--plugin FILE]... [--record DIR] [--grace SECONDS]\n"
    "\n"
    "Holds characters' modifier stacks: clients stream poses in, and get modified poses back.\n"
    "It runs until SIGINT or SIGTERM. Anyone who can connect may take any role in any room.\n"
    "\n"
    "Options:\n"
    "  --listen URL     tcp://HOST:PORT or unix://PATH; may be repeated. Port 0 picks a free one.\n"
    "                   Default: " DEFAULT_URL "\n"
    "  --plugin FILE    Loads the modifier types of a shared library; may be repeated.\n"
    "  --record DIR     Writes each room's inputs to a file in DIR, for \"sinew replay\".\n"
    "  --grace SECONDS  How long a client that has lost its connection may take to resume,\n"
    "                   before its characters go. Default: 10.\n"
    "  --help           Prints this.\n"
    "  --version        Prints the version.\n"
    "\n"
    "Environment:\n"
    "  SINEW_SIMD       scalar, sse2, avx2, avx512 or neon; all give the same poses.\n"
    "                   Default: the best that this machine has.\n"
    "\n"
    "Example:\n"
    "  sinewd --listen tcp://127.0.0.1:7400 --listen unix:///tmp/sinew.sock\n"
    "\n"
    "Exit status: 0 after a signal; 1 if it could not start; 2 for wrong usage.\n";

/* Each list has room for one entry an argument. */
typedef struct options {
    sinew_url *urls;
    size_t url_count;
    const char **plugins;
    size_t plugin_count;
    const char *recordings;
    sinew_limits limits;
} options;

static int wrong_usage(const char *fault, const char *argument)
{
    sinew_log("%s \"%s\"; see sinewd --help", fault, argument);
    return EXIT_USAGE;
}

static int add_url(options *given, const char *text)
{
    sinew_error error;
    if (sinew_url_parse(text, &given->urls[given->url_count++], &error) != SINEW_OK) {
        sinew_log("--listen: %s", error.message);
        return EXIT_USAGE;
    }
    return KEEP_GOING;
}

static int set_grace(options *given, const char *text)
{
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= LONGEST_GRACE)) {
        sinew_log("--grace: must be from 0 to %d seconds, not \"%s\"", LONGEST_GRACE, text);
        return EXIT_USAGE;
    }
    given->limits.grace_seconds = seconds;
    return KEEP_GOING;
}

static int take_option(int option, const char *argument, options *given)
{
    switch (option) {
    case 'l':
        return add_url(given, optarg);
    case 'p':
        given->plugins[given->plugin_count++] = optarg;
        return KEEP_GOING;
    case 'r':
        given->recordings = optarg;
        return KEEP_GOING;
    case 'g':
        return set_grace(given, optarg);
    case 'h':
        fputs(help, stdout);
        return EXIT_SUCCESS;
    case 'v':
        printf("sinewd %s\n", sinew_version());
        return EXIT_SUCCESS;
    case ':':
        return wrong_usage("a value must follow", argument);
    default:
        return wrong_usage("no option", argument);
    }
}

static int parse(int argc, char **argv, options *given)
{
    static const struct option known[] = {
        {"listen", required_argument, NULL, 'l'},
        {"plugin", required_argument, NULL, 'p'},
        {"record", required_argument, NULL, 'r'},
        {"grace", required_argument, NULL, 'g'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    while (optind < argc) {
        const char *argument = argv[optind];
        int option = getopt_long(argc, argv, "+:h", known, NULL);
        int outcome = option == -1 ? wrong_usage("unexpected argument", argument)
                                   : take_option(option, argument, given);
        if (outcome != KEEP_GOING) {
            return outcome;
        }
    }
    return given->url_count == 0 ? add_url(given, DEFAULT_URL) : KEEP_GOING;
}

/* A fault here would otherwise show only as the refusal of every hello. */
static bool can_make_worlds(const sinew_world_def *def, const char *culprit)
{
    sinew_world *world;
    sinew_error error;
    if (sinew_world_create(def, &world, &error) != SINEW_OK) {
        sinew_log_error(culprit, &error);
        return false;
    }
    sinew_world_destroy(world);
    return true;
}

static bool make_key(uint8_t key[SINEW_RESUME_KEY_BYTES])
{
    return uv_random(NULL, NULL, key, SINEW_RESUME_KEY_BYTES, 0, NULL) == 0;
}

static int run(const options *given, sinew_plugins *plugins)
{
    sinew_error error;
    sinew_world_def world = {sizeof world, .simd = getenv("SINEW_SIMD")};
    if (!can_make_worlds(&world, "SINEW_SIMD")) {
        return EXIT_FAILURE;
    }
    for (size_t i = 0; i < given->plugin_count; i++) {
        if (sinew_plugins_load(plugins, given->plugins[i], &error) != SINEW_OK) {
            sinew_log_error(NULL, &error);
            return EXIT_FAILURE;
        }
        world.types = plugins->types;
        world.type_count = plugins->type_count;
        if (!can_make_worlds(&world, given->plugins[i])) {
            return EXIT_FAILURE;
        }
    }

    sinew_lobby lobby;
    sinew_lobby_open(&lobby, &given->limits, &world, make_key);
    sinew_status status = given->recordings
                              ? sinew_tapes_open(given->recordings, &lobby.house.recorder, &error)
                              : SINEW_OK;
    if (status == SINEW_OK) {
        status = sinew_serve(&lobby, given->urls, given->url_count, &error);
    }
    sinew_lobby_close(&lobby);
    if (status != SINEW_OK) {
        sinew_log_error(NULL, &error);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    options given = {.urls = calloc((size_t)argc + 1, sizeof *given.urls),
                     .plugins = calloc((size_t)argc + 1, sizeof *given.plugins),
                     .limits = sinew_default_limits()};
    int outcome = EXIT_FAILURE;
    if (given.urls && given.plugins) {
        outcome = parse(argc, argv, &given);
    } else {
        sinew_log("out of memory");
    }
    if (outcome == KEEP_GOING) {
        sinew_plugins plugins = {0};
        outcome = run(&given, &plugins);
    }
    free(given.urls);
    free(given.plugins);
    return outcome;
}
