/* Modifiers from JSON. Nested settings are flattened to (path, value) by their shape alone, since
 * only the world knows every type. */
#ifndef SINEW_ASSETS_STACK_JSON_H
#define SINEW_ASSETS_STACK_JSON_H

#include "base/field.h"

/* Starts as all zero, and grows in the reader's arena. */
typedef struct sinew_setting_builder {
    sinew_setting *items;
    size_t count, capacity;
} sinew_setting_builder;

/* Adds a value at path, or all that it holds below path. With the path "", it is an object. */
void sinew_flatten(sinew_setting_builder *settings, const char *path, sinew_field field);

/* What a variable may hold. */
sinew_value sinew_as_variable(sinew_field field);

sinew_modifier_def sinew_as_modifier(sinew_field entry);

/* An object whose one key, apart from those in others, is a type. */
sinew_property_set_def sinew_as_property_set(sinew_field object, const char *name,
                                             const char *others);

#endif
