#include "base/scanner.h"

#include "base/encoding.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* DOS editors end a file with control-Z. */
static bool is_gap(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == ':' || c == '\f' || c == '\x1a';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static size_t word_length(const char *at)
{
    if (*at == '{' || *at == '}') {
        return 1;
    }
    size_t length = 0;
    while (at[length] && !is_gap(at[length]) && at[length] != '{' && at[length] != '}') {
        length++;
    }
    return length;
}

void sinew_scan_plain_spaces(char *text)
{
    static const char no_break[] = "\xc2\xa0";
    char *out = strstr(text, no_break);
    if (!out) {
        return;
    }
    for (const char *in = out; *in; in++) {
        bool found = in[0] == no_break[0] && in[1] == no_break[1];
        *out++ = found ? ' ' : *in;
        in += found;
    }
    *out = '\0';
}

bool sinew_scan_more(sinew_scanner *in)
{
    while (is_gap(*in->at) || *in->at == '#') {
        in->reader->line += *in->at == '\n';
        in->at += *in->at == '#' ? strcspn(in->at, "\n") : 1;
    }
    return *in->at && sinew_reader_ok(in->reader);
}

bool sinew_scan_accept(sinew_scanner *in, const char *word)
{
    size_t length = strlen(word);
    if (!sinew_scan_more(in) || word_length(in->at) != length) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        if (sinew_lower(in->at[i]) != sinew_lower(word[i])) {
            return false;
        }
    }
    in->at += length;
    return true;
}

void sinew_scan_fail(sinew_scanner *in, const char *wanted)
{
    if (sinew_scan_more(in)) {
        size_t length = word_length(in->at);
        sinew_reader_fail(in->reader, SINEW_INVALID, NULL, "expected %s, not \"%.*s\"", wanted,
                          length < 40 ? (int)length : 40, in->at);
    } else {
        sinew_reader_fail(in->reader, SINEW_INVALID, NULL, "expected %s, but the file ends",
                          wanted);
    }
}

void sinew_scan_require(sinew_scanner *in, const char *word)
{
    if (!sinew_scan_accept(in, word)) {
        char wanted[32];
        snprintf(wanted, sizeof wanted, "\"%s\"", word);
        sinew_scan_fail(in, wanted);
    }
}

/* Exact up to 15 digits and 22 places, and far finer than a float beyond. */
static double times_power_of_ten(double digits, long exponent)
{
    enum { BEYOND_ANY_FLOAT = 100 };
    double power = 1;
    for (long i = 0; i < labs(exponent) && i < BEYOND_ANY_FLOAT; i++) {
        power *= 10;
    }
    return exponent < 0 ? digits / power : digits * power;
}

static const char *parse_exponent(const char *at, long *exponent)
{
    const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digits)) {
        return at;
    }
    long size = 0;
    for (; is_digit(*digits); digits++) {
        size = size < 100000 ? size * 10 + (*digits - '0') : size;
    }
    *exponent += at[1] == '-' ? -size : size;
    return digits;
}

const char *sinew_parse_number(const char *start, bool comma_is_point, double *number)
{
    const char *at = start + (*start == '-' || *start == '+');
    uint64_t digits = 0;
    long exponent = 0;
    bool any = false, after_point = false;
    for (; is_digit(*at) || (!after_point && (*at == '.' || (comma_is_point && *at == ',')));
         at++) {
        if (!is_digit(*at)) {
            after_point = true;
        } else if (digits < UINT64_MAX / 100) {
            digits = digits * 10 + (uint64_t)(*at - '0');
            exponent -= after_point;
            any = true;
        } else {
            exponent += !after_point;
        }
    }
    if (any && (*at == 'e' || *at == 'E')) {
        at = parse_exponent(at, &exponent);
    }
    *number = times_power_of_ten((double)digits, exponent) * (*start == '-' ? -1 : 1);
    return any ? at : start;
}

double sinew_scan_number(sinew_scanner *in)
{
    double number = 0;
    const char *end = sinew_scan_more(in) ? sinew_parse_number(in->at, true, &number) : in->at;
    if (end == in->at || end != in->at + word_length(in->at)) {
        sinew_scan_fail(in, "a number");
        return 0;
    }
    if (number > (double)FLT_MAX || number < -(double)FLT_MAX) {
        sinew_scan_fail(in, "a number that fits a 32-bit float");
        return 0;
    }
    in->at = end;
    return number;
}

const char *sinew_scan_name(sinew_scanner *in)
{
    const char *start = in->at + strspn(in->at, " \t");
    size_t length = strcspn(start, "{\n");
    in->at = start + length;
    while (length > 0 && (start[length - 1] == ' ' || start[length - 1] == '\t')) {
        length--;
    }
    char *name = sinew_reader_allocate(in->reader, length + 1, 1);
    return name ? memcpy(name, start, length) : NULL;
}

size_t sinew_scan_words_in_line(const sinew_scanner *in)
{
    size_t count = 0;
    for (const char *at = in->at; *at && *at != '\n' && *at != '#';) {
        count += !is_gap(*at);
        at += is_gap(*at) ? 1 : word_length(at);
    }
    return count;
}
