/* What each of sinew's commands is, and how it reads its arguments. */
#ifndef SINEW_CLI_SUBCOMMAND_H
#define SINEW_CLI_SUBCOMMAND_H

#include "cmdline/options.h"

typedef struct sinew_subcommand {
    const char *name;
    const char *summary;
    const char *usage;   /* What follows "sinew NAME". */
    const char *example; /* Likewise. */
    /* Gets what follows the command's name, ended by NULL. Returns the exit status. */
    int (*run)(char *const *arguments);
} sinew_subcommand;

/* False if the command has nothing left to do but exit: after --help, --version or wrong usage. */
bool sinew_parse_options(const sinew_subcommand *command, const sinew_option *options,
                         char *const *arguments, int *exit_status);

/* Reports wrong usage, and returns its exit status. command may be NULL. */
int sinew_usage_error(const sinew_subcommand *command, const char *format, ...) SINEW_PRINTF(2, 3);

/* Returns the exit status. */
int sinew_print_version(void);

#endif
