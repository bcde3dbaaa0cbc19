#include "base/json_print.h"

#include "base/json_build.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_MEMBERS_IN_A_LINE = 4 };

/* Only counts while text is NULL. */
typedef struct printer {
    char *text;
    size_t length;
} printer;

static void print_character(printer *out, char c)
{
    if (out->text) {
        out->text[out->length] = c;
    }
    out->length++;
}

static void print(printer *out, const char *text)
{
    while (*text) {
        print_character(out, *text++);
    }
}

static void print_string(printer *out, const char *text)
{
    print_character(out, '"');
    for (; *text; text++) {
        char piece[8] = {*text};
        if (*text == '"' || *text == '\\') {
            snprintf(piece, sizeof piece, "\\%c", *text);
        } else if ((unsigned char)*text < ' ') {
            snprintf(piece, sizeof piece, "\\u%04x", (unsigned char)*text);
        }
        print(out, piece);
    }
    print_character(out, '"');
}

static void print_real(printer *out, double number)
{
    if (number == 0 && copysign(1, number) < 0) {
        print(out, "-0.0"); /* "-0" would be read as an integer, which has no sign. */
        return;
    }
    int digits = DBL_DIG;
    while (digits < DBL_DECIMAL_DIG && sinew_round_digits(number, digits) != number) {
        digits++;
    }
    char text[40];
    snprintf(text, sizeof text, "%.*g", digits, number);

    /* Whatever else it holds is the locale's decimal point. */
    static const char plain[] = "0123456789e+-";
    for (const char *at = text; *at;) {
        size_t point = strcspn(at, plain);
        print_character(out, (char)(point ? '.' : *at));
        at += point ? point : 1;
    }
}

static bool holds_list_of_objects(json_t *json)
{
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at)) {
        if (holds_list_of_objects(json_object_iter_value(at))) {
            return true;
        }
    }
    return json_is_object(json_array_get(json, 0));
}

static void start_line(printer *out, int depth)
{
    print(out, "\n");
    for (int i = 0; i < depth; i++) {
        print(out, "  ");
    }
}

static void print_value(printer *out, json_t *json, int depth, bool within_line);

static void print_container(printer *out, json_t *json, int depth, bool within_line)
{
    bool is_list = json_is_array(json);
    size_t count = is_list ? json_array_size(json) : json_object_size(json);
    bool one_line =
        !holds_list_of_objects(json) && (within_line || is_list || count <= MOST_MEMBERS_IN_A_LINE);
    void *member = json_object_iter(json);
    print(out, is_list ? "[" : "{");
    for (size_t i = 0; i < count; i++) {
        print(out, i == 0 ? "" : one_line ? ", " : ",");
        if (!one_line) {
            start_line(out, depth + 1);
        }
        if (is_list) {
            print_value(out, json_array_get(json, i), depth + 1, true);
        } else {
            print_string(out, json_object_iter_key(member));
            print(out, ": ");
            print_value(out, json_object_iter_value(member), depth + 1, one_line);
            member = json_object_iter_next(json, member);
        }
    }
    if (!one_line) {
        start_line(out, depth);
    }
    print(out, is_list ? "]" : "}");
}

static void print_value(printer *out, json_t *json, int depth, bool within_line)
{
    if (json_is_object(json) || json_is_array(json)) {
        print_container(out, json, depth, within_line);
    } else if (json_is_string(json)) {
        print_string(out, json_string_value(json));
    } else if (json_is_real(json)) {
        print_real(out, json_real_value(json));
    } else if (json_is_integer(json)) {
        char text[24];
        snprintf(text, sizeof text, "%" PRId64, (int64_t)json_integer_value(json));
        print(out, text);
    } else {
        print(out, json_is_null(json) ? "null" : json_is_true(json) ? "true" : "false");
    }
}

char *sinew_json_print(sinew_reader *reader, json_t *json)
{
    printer measure = {0};
    print_value(&measure, json, 0, false);
    printer out = {sinew_reader_allocate(reader, measure.length + sizeof "\n", 1), 0};
    print_value(&out, json, 0, false);
    print(&out, "\n");
    return out.text;
}
