/* Holds a file's objects to the keys that file_rows.c describes. */
#ifndef SINEW_ASSETS_KNOWN_KEYS_H
#define SINEW_ASSETS_KNOWN_KEYS_H

#include "base/field.h"
#include "character_file/file_rows.h"

/* Names with a space between them. */
typedef struct sinew_key_names {
    char words[512];
} sinew_key_names;

sinew_key_names sinew_names_of_keys(const sinew_file_keys *keys);
sinew_key_names sinew_names_of_rows(const sinew_row *rows);

/* As sinew_check_keys(). */
void sinew_check_file_keys(sinew_field object, const sinew_file_keys *keys);
void sinew_check_row_keys(sinew_field object, const sinew_row *rows);
/* For one of sinew_file_objects. */
void sinew_check_object_keys(sinew_field object, const char *name);

#endif
