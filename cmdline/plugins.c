#include "cmdline/plugins.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

sinew_status sinew_plugins_load(sinew_plugins *plugins, const char *path, sinew_error *error)
{
    /* Without a slash, dlopen would search the system's folders in place of the current one. */
    char file[PATH_MAX];
    if (snprintf(file, sizeof file, "%s%s", strchr(path, '/') ? "" : "./", path) >= PATH_MAX) {
        return sinew_fail(error, SINEW_LIMIT, path, "the path is too long");
    }
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return sinew_fail(error, SINEW_IO, path, "cannot be loaded: %s", dlerror());
    }
    void *symbol = dlsym(library, "sinew_plugin_types");
    if (!symbol) {
        return sinew_fail(error, SINEW_INVALID, path, "defines no sinew_plugin_types()");
    }
    const sinew_modifier_type *const *(*list_types)(void);
    memcpy(&list_types, &symbol, sizeof symbol);

    for (const sinew_modifier_type *const *type = list_types(); type && *type; type++) {
        if (plugins->type_count == SINEW_MAX_PLUGIN_TYPES) {
            return sinew_fail(error, SINEW_LIMIT, path, "plugins may add at most %d types in all",
                              SINEW_MAX_PLUGIN_TYPES);
        }
        plugins->types[plugins->type_count++] = *type;
    }
    return SINEW_OK;
}
