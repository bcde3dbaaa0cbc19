/* Prints a JSON Schema for character files, from the types' own tables. */
#ifndef SINEW_CLI_SCHEMA_H
#define SINEW_CLI_SCHEMA_H

#include <sinew/modifier.h>

sinew_status sinew_print_schema(const sinew_modifier_type *const *types, size_t count,
                                sinew_error *error);

#endif
