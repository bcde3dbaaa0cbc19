#include "base/json_parse.h"

#include "base/file.h"

#include <string.h>

static const char spaces[] = " \t\n";

/* With its quotes. */
static size_t string_length(const char *start)
{
    const char *at = start + 1;
    for (; *at && *at != '"'; at++) {
        at += at[0] == '\\' && at[1];
    }
    return (size_t)(at - start) + (*at != '\0');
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
            at += *at == '"' ? string_length(at) : 1;
        }
    }
    return text[strspn(text, spaces)];
}

/* What Jansson allocates for each thing on a 64-bit machine, beside the text of strings. */
enum { OBJECT_BYTES = 224, LIST_BYTES = 128, STRING_BYTES = 80, WORD_BYTES = 32, ITEM_BYTES = 8 };

static uint64_t parsed_size(const char *text)
{
    uint64_t bytes = 0;
    for (const char *at = text; *at;) {
        size_t word = strcspn(at, "{}[]:,\" \t\n");
        bytes += word > 0     ? WORD_BYTES
                 : *at == '{' ? OBJECT_BYTES
                 : *at == '[' ? LIST_BYTES
                 : *at == '"' ? STRING_BYTES
                 : *at == ',' ? ITEM_BYTES
                              : 0;
        at += word > 0 ? word : *at == '"' ? string_length(at) : 1;
    }
    return bytes;
}

/* A list of empty objects would take 80 times its size. Minified glTF takes up to 15. */
static bool fits_in_memory(sinew_reader *reader, const char *text)
{
    enum { FREE_MEBIBYTES = 16, TIMES_THE_TEXT = 16, MOST_MEBIBYTES = 2048 };
    uint64_t size = strlen(text), free_bytes = (uint64_t)FREE_MEBIBYTES * SINEW_MEBIBYTE;
    uint64_t bytes = size * OBJECT_BYTES > free_bytes ? parsed_size(text) : 0;
    if (bytes > free_bytes + TIMES_THE_TEXT * size || bytes / SINEW_MEBIBYTE >= MOST_MEBIBYTES) {
        sinew_reader_fail(reader, SINEW_LIMIT, NULL,
                          "the JSON has so many values that it would take %u MiB, over the limit "
                          "of %d GiB, or %d MiB and %d times its size",
                          (unsigned)(bytes / SINEW_MEBIBYTE), MOST_MEBIBYTES / 1024, FREE_MEBIBYTES,
                          TIMES_THE_TEXT);
    }
    return sinew_reader_ok(reader);
}

json_t *sinew_json_parse_leniently(sinew_reader *reader, const char *text)
{
    return fits_in_memory(reader, text)
               ? json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL)
               : NULL;
}

json_t *sinew_json_parse(sinew_reader *reader, const char *text)
{
    if (!sinew_reader_ok(reader) || !fits_in_memory(reader, text)) {
        return NULL;
    }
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
