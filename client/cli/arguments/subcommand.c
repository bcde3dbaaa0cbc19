#include "arguments/subcommand.h"

#include "output/console.h"
#include "support/text.h"

#include <stdarg.h>

enum { MEANING_COLUMN = 28 };

int sinew_usage_error(const sinew_subcommand *command, const char *format, ...)
{
    char message[1024], clean[sizeof message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sinew_text_clean(clean, sizeof clean, message);
    fprintf(stderr, "sinew: %s\nTry \"sinew %s%s--help\".\n", clean, command ? command->name : "",
            command ? " " : "");
    return SINEW_EXIT_USAGE;
}

int sinew_print_version(void)
{
    sinew_error error;
    printf("sinew %s\n", sinew_version());
    return sinew_console_finish(SINEW_OK, &error);
}

static int print_help(const sinew_subcommand *command, const sinew_option *options)
{
    sinew_error error;
    printf("Usage: sinew %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
    for (const sinew_option *option = options; option->name; option++) {
        sinew_option_print(option, MEANING_COLUMN, stdout);
    }
    printf("\nExample:\n  sinew %s %s\n", command->name, command->example);
    return sinew_console_finish(SINEW_OK, &error);
}

bool sinew_parse_options(const sinew_subcommand *command, const sinew_option *options,
                         char *const *arguments, int *exit_status)
{
    sinew_error error;
    sinew_parse_result parsed = sinew_options_parse(options, arguments, &error);
    *exit_status = parsed == SINEW_PARSED_HELP      ? print_help(command, options)
                   : parsed == SINEW_PARSED_VERSION ? sinew_print_version()
                   : parsed == SINEW_PARSED_BAD_USAGE
                       ? sinew_usage_error(command, "%s", error.message)
                       : SINEW_EXIT_DONE;
    return parsed == SINEW_PARSED_RUN;
}
