/* Each command is one file, one line here and one in main.c. */
#ifndef SINEW_CLI_COMMANDS_H
#define SINEW_CLI_COMMANDS_H

#include "arguments/subcommand.h"
#include "arguments/token_file.h"

#include <sinew/client.h>

extern const sinew_subcommand sinew_bench_subcommand;
extern const sinew_subcommand sinew_demo_subcommand;
extern const sinew_subcommand sinew_describe_subcommand;
extern const sinew_subcommand sinew_import_subcommand;
extern const sinew_subcommand sinew_inspect_subcommand;
extern const sinew_subcommand sinew_load_subcommand;
extern const sinew_subcommand sinew_replay_subcommand;
extern const sinew_subcommand sinew_run_subcommand;
extern const sinew_subcommand sinew_status_subcommand;
extern const sinew_subcommand sinew_token_subcommand;
extern const sinew_subcommand sinew_watch_subcommand;

/* Options that several commands take. */

static inline sinew_option sinew_file_operand(const char *name, const char **path)
{
    return (sinew_option){name, NULL, "A character file, or a glTF, VRM, BVH or FBX file.",
                          .text = path, .required = true};
}

static inline sinew_option sinew_character_operand(const char **path)
{
    return sinew_file_operand("CHARACTER", path);
}

static inline sinew_option sinew_unit_option(const char *name, double *unit, const char *meaning)
{
    return (sinew_option){name, "METRES", meaning, .number = unit, .min = 1e-6, .max = 1e6};
}

#define SINEW_UNIT_MEANING "Metres per unit of an imported file (its own; BVH: a guess)."

static inline sinew_option sinew_server_option(const char **url)
{
    return (sinew_option){"--server", "URL",
                          "Use the sinewd at tcp://HOST:PORT, the same with tls, ws or\n"
                          "wss, or unix://PATH.",
                          .text = url};
}

static inline sinew_option sinew_token_option(const char **token)
{
    return (sinew_option){"--token", "TOKEN", "For a server that has keys. Also SINEW_TOKEN.",
                          .text = token, .has_variable = true};
}

static inline sinew_option sinew_ca_file_option(const char **path)
{
    return (sinew_option){"--ca-file", "FILE",
                          "Trust these certificates, and not the system's. Also\nSINEW_CA_FILE.",
                          .text = path, .has_variable = true};
}

/* Each is for a sinew_client_def. */
#define SINEW_ACCESS_OPTIONS(def)                                                                  \
    sinew_token_option(&(def)->token), sinew_token_file_option(),                                  \
        sinew_ca_file_option(&(def)->ca_file)
#define SINEW_SERVER_OPTIONS(def) sinew_server_option(&(def)->url), SINEW_ACCESS_OPTIONS(def)

static inline sinew_option sinew_datagrams_option(bool *is_wanted)
{
    return (sinew_option){"--datagrams", NULL,
                          "Send frames and take poses over UDP, while that gets through.",
                          .flag = is_wanted};
}

static inline sinew_option sinew_room_option(const char **room)
{
    return (sinew_option){"--room", "NAME", "Join or make this room, not a private one.",
                          .text = room};
}

static inline sinew_option sinew_space_option(const char **space)
{
    return (sinew_option){"--space", "local|world", "The space of the printed transforms (local).",
                          .text = space, .choices = "local world"};
}

static inline sinew_option sinew_precision_option(double *precision)
{
    return (sinew_option){"--precision",
                          "METRES",
                          "Compact poses, with no joint further than this from its place.",
                          .number = precision,
                          .min = 1e-6,
                          .max = 1};
}

static inline sinew_option sinew_count_option(int64_t *count)
{
    return (sinew_option){"--count",        "N",      "Stop after so many lines.",
                          .integer = count, .min = 1, .max = 1e15};
}

static inline sinew_option sinew_plugin_option(sinew_words *plugins)
{
    return (sinew_option){"--plugin", "FILE", "Load modifier types from a library. Repeatable.",
                          .texts = plugins};
}

#endif
