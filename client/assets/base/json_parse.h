/* JSON as people type it: comments and trailing commas are allowed. */
#ifndef SINEW_ASSETS_JSON_PARSE_H
#define SINEW_ASSETS_JSON_PARSE_H

#include "base/reader.h"

#include <jansson.h>

/* Overwrites comments and trailing commas with spaces, so that lines keep their numbers. Returns
 * the first character that is left, or '\0'. */
char sinew_json_strip_extras(char *text);

/* Parses text that has been stripped so. A repeated key is an error, and so is text that would take
 * memory out of all proportion to its size. NULL on failure. */
json_t *sinew_json_parse(sinew_reader *reader, const char *text);

/* For glTF, whose exporters repeat keys and write huge integers in parts that we never read. Bad
 * syntax gives NULL without failing the reader, and sinew_json_parse() says what it is. */
json_t *sinew_json_parse_leniently(sinew_reader *reader, const char *text);

#endif
