/* What is allowed in a character, but is seldom meant. Each of these prints the mistakes that it
 * finds, a line each, and returns how many there were. */
#ifndef SINEW_CLI_MISTAKES_H
#define SINEW_CLI_MISTAKES_H

#include "inspect/inspected_character.h"

/* A size that suggests the wrong unit, and a humanoid that does not stand. */
size_t sinew_print_rig_mistakes(const sinew_asset *asset);

/* A source rig without a retarget, and settings that were removed. */
size_t sinew_print_stack_mistakes(const sinew_inspected_character *inspected);

/* A bone's modifier before that of a bone above it. */
size_t sinew_print_order_mistakes(const sinew_inspected_character *inspected);

/* A spring chain that rests on the wrong side of a collider. */
size_t sinew_print_collider_mistakes(const sinew_inspected_character *inspected);

#endif
