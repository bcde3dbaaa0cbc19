/* Each command is one file, one line here and one in main.c. */
#ifndef SINEW_CLI_COMMANDS_H
#define SINEW_CLI_COMMANDS_H

#include "options.h"

extern const sinew_subcommand sinew_bench_subcommand;
extern const sinew_subcommand sinew_demo_subcommand;
extern const sinew_subcommand sinew_describe_subcommand;
extern const sinew_subcommand sinew_import_subcommand;
extern const sinew_subcommand sinew_replay_subcommand;
extern const sinew_subcommand sinew_run_subcommand;
extern const sinew_subcommand sinew_watch_subcommand;

/* Options that several commands take. */

static inline sinew_option sinew_character_operand(const char **path)
{
    return (sinew_option){"CHARACTER", NULL, "A character file, or a glTF, VRM or BVH file.",
                          .text = path, .required = true};
}

static inline sinew_option sinew_unit_option(const char *name, double *unit, const char *meaning)
{
    return (sinew_option){name, "METRES", meaning, .number = unit, .min = 1e-6, .max = 1e6};
}

#define SINEW_UNIT_MEANING "Metres per unit of an imported file (glTF: 1; BVH: a guess)."

static inline sinew_option sinew_server_option(const char **url)
{
    return (sinew_option){"--server", "URL", "Use the sinewd at tcp://HOST:PORT or unix://PATH.",
                          .text = url};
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
