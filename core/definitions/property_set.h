/* Live settings that many modifiers share. Immutable: an edit is a new set of the same name. */
#ifndef SINEW_CORE_DEFINITIONS_PROPERTY_SET_H
#define SINEW_CORE_DEFINITIONS_PROPERTY_SET_H

#include <sinew/profile.h>

#include "definitions/modifier.h"

typedef struct sinew_property {
    sinew_setting setting;
    sinew_slot slot;
} sinew_property;

/* The values that a set gives to one type. */
typedef struct sinew_properties {
    const sinew_modifier_type *type;
    sinew_property *items;
    size_t count;
} sinew_properties;

typedef struct sinew_property_set {
    sinew_refcounted header;
    const sinew_modifier_type *type;
    sinew_setting_list setting_list;
    sinew_properties served[2]; /* That type; and if it is a wiggle, the other wiggle. */
} sinew_property_set;

sinew_status sinew_property_set_build(const sinew_allocator *allocator,
                                      const sinew_registry *registry,
                                      const sinew_property_set_def *given,
                                      const sinew_property_set **set, sinew_cost_budget *budget,
                                      sinew_error *error);

/* NULL if set is NULL, or does not serve that type. */
const sinew_properties *sinew_property_set_for(const sinew_property_set *set,
                                               const sinew_modifier_type *type);

/* Whether putting set takes the place of old. Either may be NULL. */
bool sinew_property_set_replaces(const sinew_property_set *set, const sinew_property_set *old);

#endif
