/* Words and numbers from text, whatever the locale. The reader's line follows along. */
#ifndef SINEW_ASSETS_SCANNER_H
#define SINEW_ASSETS_SCANNER_H

#include "base/reader.h"

typedef struct sinew_scanner {
    sinew_reader *reader;
    const char *at;
} sinew_scanner;

/* Makes plain the no-break spaces of text that has been through a web page. */
void sinew_scan_plain_spaces(char *text);

/* Skips space, colons and lines that are "#" comments. False at the end, or after a failure. */
bool sinew_scan_more(sinew_scanner *in);

/* Takes the next word if it is this one, in either case. */
bool sinew_scan_accept(sinew_scanner *in, const char *word);
void sinew_scan_require(sinew_scanner *in, const char *word);

/* Fails with: expected WANTED, not "the next word". */
void sinew_scan_fail(sinew_scanner *in, const char *wanted);

/* Returns where the number ends, which is start if there is none. */
const char *sinew_parse_number(const char *start, bool comma_is_point, double *number);

/* It fits a float. A comma serves as its point, as some locales export it. 0 on failure. */
double sinew_scan_number(sinew_scanner *in);

/* All up to a brace or the end of the line, trimmed, in the reader's arena. NULL on failure. */
const char *sinew_scan_name(sinew_scanner *in);

/* How many words there are from here to the end of the line. */
size_t sinew_scan_words_in_line(const sinew_scanner *in);

#endif
