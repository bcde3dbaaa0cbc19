#include "base/json_parse.h"

#include <string.h>

static const char spaces[] = " \t\n";

static char *skip_string(char *at)
{
    for (at++; *at && *at != '"'; at++) {
        at += at[0] == '\\' && at[1];
    }
    return *at ? at + 1 : at;
}

/* A comment without an end is left for the parser to point at. */
static char *blank_comment(char *at)
{
    char *close = at[1] == '*' ? strstr(at + 2, "*/") : NULL;
    if (at[1] == '*' && !close) {
        return at + strlen(at);
    }
    for (char *end = close ? close + 2 : at + strcspn(at, "\n"); at < end; at++) {
        *at = *at == '\n' ? '\n' : ' ';
    }
    return at;
}

char sinew_json_strip_extras(char *text)
{
    char *comma = NULL; /* One that follows a value, with only space after it so far. */
    bool after_value = false;
    for (char *at = text; *at;) {
        if (at[0] == '/' && (at[1] == '/' || at[1] == '*')) {
            at = blank_comment(at);
        } else if (*at == ' ' || *at == '\t' || *at == '\n') {
            at++;
        } else {
            if (comma && (*at == ']' || *at == '}')) {
                *comma = ' ';
            }
            comma = *at == ',' && after_value ? at : NULL;
            after_value = *at != ',' && *at != '[' && *at != '{';
            at = *at == '"' ? skip_string(at) : at + 1;
        }
    }
    return text[strspn(text, spaces)];
}

json_t *sinew_json_parse(sinew_reader *reader, const char *text)
{
    json_error_t problem;
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    if (json) {
        return json;
    }
    /* Jansson leaves the text empty when most of its allocations fail. */
    if (!problem.text[0] || json_error_code(&problem) == json_error_out_of_memory) {
        return sinew_reader_check_allocation(reader, NULL);
    }
    enum json_error_code code = json_error_code(&problem);
    bool one_line = reader->line != 0;
    const char *hint = "";
    if (code == json_error_invalid_utf8) {
        hint = "; save the file as UTF-8";
    } else if (strstr(problem.text, "'NaN'") || strstr(problem.text, "'Infinity'")) {
        hint = "; every number must be finite";
    } else if (one_line && (code == json_error_premature_end_of_input ||
                            code == json_error_end_of_input_expected)) {
        hint = "; each line must hold one whole object";
    }
    reader->line = one_line ? reader->line : (size_t)problem.line;
    sinew_reader_fail(
        reader, SINEW_INVALID, NULL, "bad JSON at column %d: %s%s", problem.column,
        code == json_error_null_character ? "text must not hold \\u0000" : problem.text, hint);
    return NULL;
}
