/* One table gives a command both its parser and its --help. */
#ifndef SINEW_CLI_OPTIONS_H
#define SINEW_CLI_OPTIONS_H

#include <sinew/base.h>

enum { SINEW_MAX_WORDS = 32 };

typedef struct sinew_words {
    const char *items[SINEW_MAX_WORDS];
    size_t count;
} sinew_words;

/* Exactly one of its pointers is set, and keeps its value unless the option is given. A table is
 * ended by an option of zeros, and holds at most 64. */
typedef struct sinew_option {
    const char *name;        /* Such as "--frames". Without dashes, the command's one operand. */
    const char *placeholder; /* For the value, in the help. */
    const char *meaning;
    bool required;

    bool *flag;
    const char **text;
    sinew_words *texts; /* The option may be repeated. */
    double *number;
    int64_t *integer;

    double min, max;     /* Of a number or an integer. */
    const char *choices; /* If given, the words that a text may be, with a space between them. */
} sinew_option;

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
int sinew_misuse(const sinew_subcommand *command, const char *format, ...) SINEW_PRINTF(2, 3);

bool sinew_asks_for_help(const char *argument);

/* Returns the exit status. */
int sinew_print_version(void);

#endif
