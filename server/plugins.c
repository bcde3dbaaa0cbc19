#include "plugins.h"

#include "support/memory.h"

#include <stdio.h>
#include <string.h>

typedef const sinew_modifier_type *const *plugin_function(void);

static sinew_status fail_memory(sinew_error *error)
{
    return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory");
}

static sinew_status add_types(sinew_plugins *plugins, uv_lib_t *library, sinew_error *error)
{
    void *symbol;
    if (uv_dlsym(library, "sinew_plugin_types", &symbol) != 0) {
        return sinew_fail(error, SINEW_INVALID, NULL,
                          "is not a plugin: it does not define sinew_plugin_types");
    }
    plugin_function *list_types;
    memcpy(&list_types, &symbol, sizeof list_types);
    for (const sinew_modifier_type *const *type = list_types(); type && *type; type++) {
        if (!sinew_reserve(NULL, &plugins->types, &plugins->type_capacity, plugins->type_count + 1,
                           sizeof *plugins->types)) {
            return fail_memory(error);
        }
        plugins->types[plugins->type_count++] = *type;
    }
    return SINEW_OK;
}

sinew_status sinew_plugins_load(sinew_plugins *plugins, const char *file, sinew_error *error)
{
    if (!sinew_reserve(NULL, &plugins->libraries, &plugins->library_capacity,
                       plugins->library_count + 1, sizeof *plugins->libraries)) {
        return fail_memory(error);
    }
    /* Without a slash, the loader would search the system's folders in place of this one. */
    char local[FILENAME_MAX];
    snprintf(local, sizeof local, "./%s", file);
    uv_lib_t *library = &plugins->libraries[plugins->library_count++];
    if (uv_dlopen(strchr(file, '/') ? file : local, library) != 0) {
        return sinew_fail(error, SINEW_IO, NULL, "cannot be loaded: %s", uv_dlerror(library));
    }
    return add_types(plugins, library, error);
}

void sinew_plugins_unload(sinew_plugins *plugins)
{
    for (size_t i = 0; i < plugins->library_count; i++) {
        uv_dlclose(&plugins->libraries[i]);
    }
    sinew_release(NULL, plugins->libraries, plugins->library_capacity, sizeof *plugins->libraries);
    sinew_release(NULL, plugins->types, plugins->type_capacity, sizeof *plugins->types);
}
