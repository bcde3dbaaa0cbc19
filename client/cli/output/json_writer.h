/* Builds one JSON value on one line, so that it is printed whole or not at all. */
#ifndef SINEW_CLI_JSON_WRITER_H
#define SINEW_CLI_JSON_WRITER_H

#include <sinew/value.h>

/* All zero is an empty line. Writing never fails; the first fault is kept for the end. */
typedef struct sinew_json_writer {
    char *text;
    size_t length, capacity;
    size_t depth;
    bool wrap;
    sinew_status fault; /* SINEW_NO_MEMORY, or SINEW_INVALID after a number that is not finite. */
} sinew_json_writer;

void sinew_json_writer_free(sinew_json_writer *line);

/* Each takes the value's key within an object, or NULL anywhere else. Commas see to themselves. */
void sinew_json_open(sinew_json_writer *line, const char *key, char bracket);
void sinew_json_close(sinew_json_writer *line, char bracket);
void sinew_json_null(sinew_json_writer *line, const char *key);
void sinew_json_bool(sinew_json_writer *line, const char *key, bool value);
void sinew_json_integer(sinew_json_writer *line, const char *key, int64_t value);
void sinew_json_unsigned(sinew_json_writer *line, const char *key, uint64_t value);
void sinew_json_float(sinew_json_writer *line, const char *key, float value);
void sinew_json_double(sinew_json_writer *line, const char *key, double value);
void sinew_json_text(sinew_json_writer *line, const char *key, const char *text);
void sinew_json_vec3(sinew_json_writer *line, const char *key, sinew_vec3 value);
void sinew_json_quat(sinew_json_writer *line, const char *key, sinew_quat value);
void sinew_json_point(sinew_json_writer *line, const char *key, sinew_point value);
void sinew_json_value(sinew_json_writer *line, const char *key, const sinew_value *value);

/* For files that people read: starts the next value on a new, indented line after all. */
void sinew_json_wrap(sinew_json_writer *line);

/* Fails if it has a fault. */
sinew_status sinew_json_writer_check(const sinew_json_writer *line, sinew_error *error);

/* Checks it, writes it and a newline to standard output, and empties it. */
sinew_status sinew_json_writer_print(sinew_json_writer *line, sinew_error *error);

#endif
