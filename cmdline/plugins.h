/* Modifier types from shared libraries, for the programs. No library links this. */
#ifndef SINEW_CMDLINE_PLUGINS_H
#define SINEW_CMDLINE_PLUGINS_H

#include <sinew/modifier.h>

enum { SINEW_MAX_PLUGIN_TYPES = 256 };

typedef struct sinew_plugins {
    const sinew_modifier_type *types[SINEW_MAX_PLUGIN_TYPES];
    size_t type_count;
} sinew_plugins;

/* Adds one library's types. It stays loaded until the program ends. An error's field is path. */
sinew_status sinew_plugins_load(sinew_plugins *plugins, const char *path, sinew_error *error);

#endif
