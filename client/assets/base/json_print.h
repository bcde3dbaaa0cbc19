/* JSON laid out for people: one bone, chain or hitbox a line, and short numbers. */
#ifndef SINEW_ASSETS_JSON_PRINT_H
#define SINEW_ASSETS_JSON_PRINT_H

#include "base/reader.h"

#include <jansson.h>

/* The text, in the reader's arena. NULL on failure. */
char *sinew_json_print(sinew_reader *reader, json_t *json);

#endif
