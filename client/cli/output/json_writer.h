/* Builds one JSON value on one line, so that it is printed whole or not at all. */
#ifndef SINEW_CLI_LINE_H
#define SINEW_CLI_LINE_H

#include <sinew/value.h>

/* All zero is an empty line. Writing never fails; the first fault is kept for the end. */
typedef struct sinew_line {
    char *text;
    size_t length, capacity;
    size_t depth;
    bool wrap;
    sinew_status fault; /* SINEW_NO_MEMORY, or SINEW_INVALID after a number that is not finite. */
} sinew_line;

void sinew_line_free(sinew_line *line);

/* Each takes the value's key within an object, or NULL anywhere else. Commas see to themselves. */
void sinew_line_open(sinew_line *line, const char *key, char bracket);
void sinew_line_close(sinew_line *line, char bracket);
void sinew_line_null(sinew_line *line, const char *key);
void sinew_line_bool(sinew_line *line, const char *key, bool value);
void sinew_line_integer(sinew_line *line, const char *key, int64_t value);
void sinew_line_unsigned(sinew_line *line, const char *key, uint64_t value);
void sinew_line_float(sinew_line *line, const char *key, float value);
void sinew_line_double(sinew_line *line, const char *key, double value);
void sinew_line_text(sinew_line *line, const char *key, const char *text);
void sinew_line_vec3(sinew_line *line, const char *key, sinew_vec3 value);
void sinew_line_quat(sinew_line *line, const char *key, sinew_quat value);
void sinew_line_point(sinew_line *line, const char *key, sinew_point value);
void sinew_line_value(sinew_line *line, const char *key, const sinew_value *value);

/* For files that people read: starts the next value on a new, indented line after all. */
void sinew_line_wrap(sinew_line *line);

/* Fails if it has a fault. */
sinew_status sinew_line_check(const sinew_line *line, sinew_error *error);

/* Checks it, writes it and a newline to standard output, and empties it. */
sinew_status sinew_line_print(sinew_line *line, sinew_error *error);

#endif
