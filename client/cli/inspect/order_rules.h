/* Where a modifier type departs from the general rule of order, which is that a modifier belongs
 * after those that move the bones above its own. A type without a row has no rule of its own. */
#ifndef SINEW_CLI_ORDER_RULES_H
#define SINEW_CLI_ORDER_RULES_H

#include <stdbool.h>

typedef struct sinew_order_rule {
    const char *type;
    bool ignores_parents; /* A bone gets the same local result wherever its parent goes later. */
    bool is_spring;
    bool is_flinch; /* It is meant to throw a gaze or an aim off, but springs should feel it. */
} sinew_order_rule;

/* Ended by one of zeros. */
extern const sinew_order_rule sinew_order_rules[];

/* Whether the first type's result depends on what a later type does to the bones above it. */
bool sinew_order_matters(const char *first_type, const char *later_type);

#endif
