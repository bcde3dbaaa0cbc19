/* One table gives a program both its parser and its --help. No library links this. */
#ifndef SINEW_CMDLINE_OPTIONS_H
#define SINEW_CMDLINE_OPTIONS_H

#include <sinew/base.h>

#include <stdio.h>

enum { SINEW_MAX_OPTIONS = 128, SINEW_MAX_WORDS = 32 };

/* It must not move once it is filled. */
typedef struct sinew_words {
    const char *items[SINEW_MAX_WORDS];
    size_t count;
    char split[4096]; /* Where the items are, if a variable gave them. */
} sinew_words;

/* Exactly one of its pointers is set, and keeps its value unless the option is given. A table is
 * ended by an option of zeros. */
typedef struct sinew_option {
    const char *name;        /* Such as "--frames". Without dashes, the command's one operand. */
    const char *placeholder; /* For the value, in the help. */
    const char *meaning;
    bool required;
    bool
        has_variable; /* Unless "--ca-file" is given, SINEW_CA_FILE gives it. Commas part a list. */

    bool *flag;
    const char **text;
    sinew_words *texts; /* The option may be repeated. */
    double *number;
    int64_t *integer;

    double min, max;     /* Of a number or an integer. */
    bool is_size;        /* The integer may end in K, M or G, for powers of 1,024. */
    const char *choices; /* If given, the words that a text may be, with a space between them. */
} sinew_option;

typedef enum sinew_parse_result {
    SINEW_PARSED_RUN,
    SINEW_PARSED_HELP,
    SINEW_PARSED_VERSION,
    SINEW_PARSED_BAD_USAGE, /* Wrong usage, which the error explains. */
} sinew_parse_result;

/* arguments ends with NULL. */
sinew_parse_result sinew_options_parse(const sinew_option *options, char *const *arguments,
                                       sinew_error *error);

bool sinew_asks_for_help(const char *argument);

/* Its lines of the help, with the meaning from that column on. */
void sinew_option_print(const sinew_option *option, int column, FILE *stream);

#endif
