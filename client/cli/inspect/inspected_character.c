#include "inspect/inspected_character.h"

#include <stdio.h>

bool sinew_inspected_modifier(const sinew_inspected_character *inspected, size_t index,
                              sinew_section *section)
{
    *section = (sinew_section){inspected};
    return sinew_character_modifier(inspected->world, inspected->character, index, &section->name,
                                    &section->type);
}

/* A path that is too long is left empty, and so names nothing. */
static sinew_section within(const sinew_section *section, const char *key)
{
    sinew_section inner = *section;
    const char *dot = *section->path && *key ? "." : "";
    if (snprintf(inner.path, sizeof inner.path, "%s%s%s", section->path, dot, key) >
        SINEW_MAX_PATH) {
        inner.path[0] = '\0';
    }
    return inner;
}

sinew_section sinew_section_item(const sinew_section *section, const char *list, size_t index)
{
    char number[24];
    snprintf(number, sizeof number, "%zu", index);
    sinew_section items = within(section, list);
    return within(&items, number);
}

sinew_value sinew_section_value(const sinew_section *section, const char *key)
{
    sinew_value value;
    sinew_section setting = within(section, key);
    sinew_status status =
        sinew_character_get(section->inspected->world, section->inspected->character, section->name,
                            setting.path, &value, NULL);
    return status == SINEW_OK ? value : (sinew_value)SINEW_NONE;
}

double sinew_section_number(const sinew_section *section, const char *key)
{
    sinew_value value = sinew_section_value(section, key);
    return value.kind == SINEW_VALUE_NUMBER ? value.number
                                            : value.kind == SINEW_VALUE_BOOL && value.boolean;
}

const char *sinew_section_text(const sinew_section *section, const char *key)
{
    sinew_value value = sinew_section_value(section, key);
    return value.kind == SINEW_VALUE_TEXT ? value.text : NULL;
}

sinew_bone sinew_section_bone(const sinew_section *section, const char *key)
{
    const char *name = sinew_section_text(section, key);
    return name ? sinew_rig_find(section->inspected->asset->rig, name) : SINEW_NO_BONE;
}
