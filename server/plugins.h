/* Modifier types from shared libraries. */
#ifndef SINEW_SERVER_PLUGINS_H
#define SINEW_SERVER_PLUGINS_H

#include <sinew/modifier.h>
#include <uv.h>

/* All zero is none. */
typedef struct sinew_plugins {
    uv_lib_t *libraries;
    size_t library_count, library_capacity;
    const sinew_modifier_type **types;
    size_t type_count, type_capacity;
} sinew_plugins;

sinew_status sinew_plugins_load(sinew_plugins *plugins, const char *file, sinew_error *error);

/* No world may still have their types. */
void sinew_plugins_unload(sinew_plugins *plugins);

#endif
