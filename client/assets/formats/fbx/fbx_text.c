/* A record in text is `Name: value, value { children }`, over any number of lines. An array is
 * `Name: *3 { a: 1,2,3 }`, and ";" starts a comment. The text ends with a zero byte. */

#include "base/scanner.h"
#include "formats/fbx/fbx_syntax.h"

#include <string.h>

enum { DEEPEST = 64 };

/* DOS editors end a file with control-Z. */
static bool is_gap(char c)
{
    return c == ',' || c == ' ' || c == '\t' || c == '\n' || c == '\x1a';
}

static bool is_in_word(char c)
{
    return !is_gap(c) && c != '\0' && c != '"' && c != ';' && c != ':' && c != '{' && c != '}';
}

static const char *skip_gaps(const char *at, const char *end)
{
    while (at < end && (is_gap(*at) || *at == ';')) {
        at += *at == ';' ? strcspn(at, "\n") : 1;
    }
    return at;
}

/* The next of marks that is not in a string or a comment, or else the end of the text. */
static const char *find_mark(const char *at, const char *marks)
{
    for (at += strcspn(at, marks); *at == '"' || *at == ';'; at += strcspn(at, marks)) {
        at += 1 + strcspn(at + 1, *at == '"' ? "\"" : "\n");
        at += *at != '\0';
    }
    return at;
}

/* NULL on failure. */
static const char *closing_brace(sinew_fbx_file *file, const char *opening)
{
    const char *at = opening;
    for (int depth = 1; depth > 0; depth += *at == '{' ? 1 : -1) {
        at = find_mark(at + 1, "\";{}");
        if (!*at) {
            sinew_fbx_fail(file, opening, SINEW_INVALID,
                           "this \"{\" is never closed; the file may be cut short");
            return NULL;
        }
        if (depth > DEEPEST) {
            sinew_fbx_fail(file, at, SINEW_LIMIT, "the nesting is over the limit of %d", DEEPEST);
            return NULL;
        }
    }
    return at;
}

sinew_fbx_record sinew_fbx_text_record(sinew_fbx_file *file, sinew_fbx_span siblings)
{
    const char *start = skip_gaps(siblings.at, siblings.end), *name_end = start;
    if (start >= siblings.end) {
        return (sinew_fbx_record){file};
    }
    while (is_in_word(*name_end)) {
        name_end++;
    }
    const char *colon = name_end + strspn(name_end, " \t");
    if (*colon != ':' || name_end == start) {
        sinew_fbx_fail(file, start, SINEW_INVALID, "expected a name and a colon, not \"%.*s\"",
                       name_end > start ? (int)(name_end - start) : 1, start);
        return (sinew_fbx_record){file};
    }

    /* Only a brace or the next record's name shows that the values have ended. */
    const char *mark = find_mark(colon + 1, "\";{}:"), *end = mark;
    while (*mark == ':' && (end[-1] == ' ' || end[-1] == '\t')) {
        end--;
    }
    while (*mark == ':' && is_in_word(end[-1])) {
        end--;
    }
    sinew_fbx_record record = {file, start, .name = {start, name_end}, .values = {colon + 1, end}};
    if (*mark == '{') {
        record.children = (sinew_fbx_span){mark + 1, closing_brace(file, mark)};
        if (!record.children.end) {
            return (sinew_fbx_record){file};
        }
        end = record.children.end + 1;
    }
    record.later_siblings = (sinew_fbx_span){end, siblings.end};
    return record;
}

void sinew_fbx_text_enter_array(sinew_fbx_values *values)
{
    const char *at = skip_gaps(values->left.at, values->left.end);
    if (at >= values->left.end || *at != '*') {
        return;
    }
    values->left.at = at + 1;
    double length = sinew_fbx_take_number(values);
    values->left = sinew_fbx_first(&values->record).values;
    if (length >= 0 && 2 * length <= (double)sinew_fbx_size(values->left) + 1) {
        values->array_length = (size_t)length;
    } else {
        sinew_fbx_fail(values->record.file, at, SINEW_INVALID,
                       "the array has fewer than its %g values", length);
    }
}

/* An id needs all of its 64 bits. */
static uint64_t integer_bits(const char *at)
{
    bool is_negative = *at == '-';
    uint64_t bits = 0;
    for (at += is_negative; *at >= '0' && *at <= '9'; at++) {
        bits = bits * 10 + (uint64_t)(*at - '0');
    }
    return is_negative ? 0 - bits : bits;
}

sinew_fbx_value sinew_fbx_text_value(sinew_fbx_values *values)
{
    const char *start = values->left.at = skip_gaps(values->left.at, values->left.end);
    if (start >= values->left.end) {
        return (sinew_fbx_value){0};
    }
    if (*start == '"') {
        const char *end = start + 1 + strcspn(start + 1, "\"");
        values->left.at = end + (*end != '\0');
        return (sinew_fbx_value){SINEW_FBX_TEXT, .text = {start + 1, end}};
    }
    double number;
    const char *number_end = sinew_parse_number(start, false, &number), *end = number_end;
    while (is_in_word(*end)) {
        end++;
    }
    values->left.at = end;
    if (end == number_end) {
        return (sinew_fbx_value){SINEW_FBX_NUMBER, number, integer_bits(start)};
    }
    return end == start + 1 ? (sinew_fbx_value){SINEW_FBX_NUMBER, *start, (uint64_t)*start}
                            : (sinew_fbx_value){SINEW_FBX_TEXT, .text = {start, end}};
}
