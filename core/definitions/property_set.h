/* Live settings that many modifiers share. Immutable: an edit is a new set of the same name. */
#ifndef SINEW_CORE_DEFINITIONS_PROPERTY_SET_H
#define SINEW_CORE_DEFINITIONS_PROPERTY_SET_H

#include <sinew/profile.h>

#include "definitions/modifier.h"

typedef struct sinew_property_set {
    sinew_refcounted header;
    const sinew_modifier_type *type;
    sinew_setting_list setting_list;
    const sinew_slot *slots; /* One for each setting; without a row where it gives no value. */
} sinew_property_set;

sinew_status sinew_property_set_build(const sinew_allocator *allocator,
                                      const sinew_registry *registry,
                                      const sinew_property_set_def *given,
                                      const sinew_property_set **set, sinew_cost_budget *budget,
                                      sinew_error *error);

/* Whether putting set takes the place of old. Either may be NULL. */
bool sinew_property_set_replaces(const sinew_property_set *set, const sinew_property_set *old);

#endif
