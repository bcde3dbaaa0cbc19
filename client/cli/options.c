#include "options.h"

#include "console.h"
#include "support/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MEANING_COLUMN = 28 };

int sinew_misuse(const sinew_subcommand *command, const char *format, ...)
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

bool sinew_asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

int sinew_print_version(void)
{
    sinew_error error;
    printf("sinew %s\n", sinew_version());
    return sinew_console_finish(SINEW_OK, &error);
}

static void print_option(const sinew_option *option)
{
    int column = printf("  %s %s", option->name, option->placeholder ? option->placeholder : "");
    for (const char *rest = option->meaning; *rest; column = 0) {
        int length = (int)strcspn(rest, "\n");
        printf("%*s%.*s\n", MEANING_COLUMN - column, "", length, rest);
        rest += length + (rest[length] == '\n');
    }
}

static int print_help(const sinew_subcommand *command, const sinew_option *options)
{
    sinew_error error;
    printf("Usage: sinew %s %s\n\n%s\n\n", command->name, command->usage, command->summary);
    for (const sinew_option *option = options; option->name; option++) {
        print_option(option);
    }
    printf("\nExample:\n  sinew %s %s\n", command->name, command->example);
    return sinew_console_finish(SINEW_OK, &error);
}

static sinew_status store_number(const sinew_option *option, const char *text, sinew_error *error)
{
    char *end;
    double number = strtod(text, &end);
    bool in_range = number >= option->min && number <= option->max;
    if (end == text || *end || !in_range || (option->integer && number != floor(number))) {
        return sinew_fail(error, SINEW_INVALID, NULL,
                          "%s must be a %s from %.15g to %.15g, not \"%s\"", option->name,
                          option->integer ? "whole number" : "number", option->min, option->max,
                          text);
    }
    if (option->integer) {
        *option->integer = (int64_t)number;
    } else {
        *option->number = number;
    }
    return SINEW_OK;
}

static sinew_status store(const sinew_option *option, const char *value, sinew_error *error)
{
    if (option->flag) {
        *option->flag = true;
        return value ? sinew_fail(error, SINEW_INVALID, NULL, "%s takes no value", option->name)
                     : SINEW_OK;
    }
    if (!value || !*value) {
        return sinew_fail(error, SINEW_INVALID, NULL, "%s needs a value", option->name);
    }
    if (option->choices && sinew_words_find(option->choices, value) < 0) {
        return sinew_fail(error, SINEW_INVALID, NULL, "%s must be one of \"%s\", not \"%s\"",
                          option->name, option->choices, value);
    }
    if (option->text) {
        *option->text = value;
    } else if (!option->texts) {
        return store_number(option, value, error);
    } else if (option->texts->count < SINEW_MAX_WORDS) {
        option->texts->items[option->texts->count++] = value;
    } else {
        return sinew_fail(error, SINEW_LIMIT, NULL, "%s may be given at most %zu times",
                          option->name, option->texts->count);
    }
    return SINEW_OK;
}

typedef struct parser {
    const sinew_option *options;
    char *const *rest;
    uint64_t given; /* A bit for each option. */
    sinew_error error;
} parser;

static uint64_t bit_of(const parser *p, const sinew_option *option)
{
    return (uint64_t)1 << (option - p->options);
}

static sinew_status take_operand(parser *p, const char *argument)
{
    for (const sinew_option *option = p->options; option->name; option++) {
        if (option->name[0] != '-' && !(p->given & bit_of(p, option))) {
            p->given |= bit_of(p, option);
            return store(option, argument, &p->error);
        }
    }
    return sinew_fail(&p->error, SINEW_INVALID, NULL, "did not expect \"%s\"", argument);
}

/* The value follows an equals sign, or else is the next argument. */
static sinew_status take_option(parser *p, const char *argument)
{
    char name[SINEW_MAX_NAME + 1];
    size_t length = strcspn(argument, "=");
    snprintf(name, sizeof name, "%.*s", (int)length, argument);
    const char *value = argument[length] ? argument + length + 1 : NULL;

    sinew_guess guess = {.wanted = name};
    for (const sinew_option *option = p->options; option->name; option++) {
        if (strcmp(option->name, name) == 0) {
            if (!option->texts && (p->given & bit_of(p, option))) {
                return sinew_fail(&p->error, SINEW_INVALID, NULL, "%s is given twice", name);
            }
            if (!value && !option->flag && *p->rest && strncmp(*p->rest, "--", 2) != 0) {
                value = *p->rest++;
            }
            p->given |= bit_of(p, option);
            return store(option, value, &p->error);
        }
        if (option->name[0] == '-') {
            sinew_guess_offer(&guess, option->name);
        }
    }
    return sinew_fail_unknown(&p->error, SINEW_NOT_FOUND, NULL, "option", &guess);
}

static sinew_status check_required(parser *p)
{
    for (const sinew_option *option = p->options; option->name; option++) {
        if (option->required && !(p->given & bit_of(p, option))) {
            return sinew_fail(&p->error, SINEW_INVALID, NULL, "%s is missing", option->name);
        }
    }
    return SINEW_OK;
}

bool sinew_parse_options(const sinew_subcommand *command, const sinew_option *options,
                         char *const *arguments, int *exit_status)
{
    parser p = {.options = options, .rest = arguments};
    sinew_status status = SINEW_OK;
    bool operands_only = false;
    while (status == SINEW_OK && *p.rest) {
        const char *argument = *p.rest++;
        if (operands_only || argument[0] != '-' || argument[1] == '\0') {
            status = take_operand(&p, argument);
        } else if (strcmp(argument, "--") == 0) {
            operands_only = true;
        } else if (sinew_asks_for_help(argument)) {
            *exit_status = print_help(command, options);
            return false;
        } else if (strcmp(argument, "--version") == 0) {
            *exit_status = sinew_print_version();
            return false;
        } else {
            status = take_option(&p, argument);
        }
    }
    if (status != SINEW_OK || check_required(&p) != SINEW_OK) {
        *exit_status = sinew_misuse(command, "%s", p.error.message);
        return false;
    }
    return true;
}
