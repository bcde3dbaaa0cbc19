/* The modifier types that a world knows. */
#ifndef SINEW_CORE_DEFINITIONS_REGISTRY_H
#define SINEW_CORE_DEFINITIONS_REGISTRY_H

#include <sinew/modifier.h>

typedef struct sinew_registry {
    const sinew_modifier_type **types;
    size_t count;
} sinew_registry;

/* The built-in types and then the custom ones, whose tables are checked first. */
sinew_status sinew_registry_open(sinew_registry *registry, const sinew_allocator *allocator,
                                 const sinew_modifier_type *const *custom, size_t custom_count,
                                 sinew_error *error);
void sinew_registry_close(sinew_registry *registry, const sinew_allocator *allocator);

const sinew_modifier_type *const *sinew_registry_custom(const sinew_registry *registry,
                                                        size_t *count);

sinew_status sinew_registry_find(const sinew_registry *registry, const char *name,
                                 const sinew_modifier_type **type, sinew_error *error);

#endif
