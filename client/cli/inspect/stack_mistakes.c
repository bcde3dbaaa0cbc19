#include "inspect/mistakes.h"

#include <stdio.h>
#include <string.h>

static size_t check_retarget(const sinew_inspected_character *inspected)
{
    sinew_section modifier;
    for (size_t i = 0; sinew_inspected_modifier(inspected, i, &modifier); i++) {
        if (strcmp(modifier.type, "retarget") == 0) {
            return 0;
        }
    }
    puts("  There is a source rig but no retarget, so frames move nothing. Put one first.");
    return 1;
}

/* The world has taken the setting, so a modifier of its type is there to say if it was removed. */
static size_t check_setting(const sinew_inspected_character *inspected, const char *owner,
                            const char *type, const char *path)
{
    sinew_section modifier;
    for (size_t i = 0; sinew_inspected_modifier(inspected, i, &modifier); i++) {
        sinew_value value;
        sinew_error error;
        if (strcmp(modifier.type, type) != 0) {
            continue;
        }
        if (sinew_character_get(inspected->world, inspected->character, modifier.name, path, &value,
                                &error) == SINEW_OK) {
            return 0;
        }
        if (strstr(error.message, "was removed")) {
            printf("  \"%s\" gives %s, which was removed, as it did nothing. Delete it.\n",
                   owner ? owner : type, path);
            return 1;
        }
    }
    return 0;
}

static size_t check_settings(const sinew_inspected_character *inspected)
{
    const sinew_asset *asset = inspected->asset;
    size_t count = 0;
    for (size_t i = 0; i < asset->profile->modifier_count; i++) {
        const sinew_modifier_def *def = &asset->profile->stack[i];
        for (size_t k = 0; k < def->setting_count; k++) {
            count += check_setting(inspected, def->name, def->type, def->settings[k].path);
        }
        for (size_t k = 0; k < def->binding_count; k++) {
            count += check_setting(inspected, def->name, def->type, def->bindings[k].path);
        }
    }
    for (size_t i = 0; i < asset->command_count; i++) {
        if (asset->commands[i].kind == SINEW_COMMAND_PUT_PROPERTY_SET) {
            const sinew_property_set_def *set = asset->commands[i].put_property_set;
            for (size_t k = 0; k < set->setting_count; k++) {
                count += check_setting(inspected, set->name, set->type, set->settings[k].path);
            }
        }
    }
    return count;
}

size_t sinew_print_stack_mistakes(const sinew_inspected_character *inspected)
{
    size_t count = inspected->asset->profile->source_rig ? check_retarget(inspected) : 0;
    return count + check_settings(inspected);
}
