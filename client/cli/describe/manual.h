/* Prints docs/modifiers.md from the types' own tables. */
#ifndef SINEW_CLI_MANUAL_H
#define SINEW_CLI_MANUAL_H

#include <sinew/modifier.h>

void sinew_print_manual(const sinew_modifier_type *const *types, size_t count);
void sinew_print_manual_section(const sinew_modifier_type *type);

#endif
