/* A character that is spawned only to be looked at. Its settings are read from the world, so that
 * defaults, presets and humanoid roles are all worked out. */
#ifndef SINEW_CLI_INSPECTED_CHARACTER_H
#define SINEW_CLI_INSPECTED_CHARACTER_H

#include <sinew/assets.h>
#include <sinew/world.h>

typedef struct sinew_inspected_character {
    const sinew_asset *asset;
    sinew_world *world;
    sinew_character_id character;
} sinew_inspected_character;

/* A modifier, or a group or an item within its settings. */
typedef struct sinew_section {
    const sinew_inspected_character *inspected;
    const char *name, *type;
    char path[SINEW_MAX_PATH + 1];
} sinew_section;

/* False past the end of the stack. */
bool sinew_inspected_modifier(const sinew_inspected_character *inspected, size_t index,
                              sinew_section *section);

sinew_section sinew_section_item(const sinew_section *section, const char *list, size_t index);

/* A setting within the section; key may be empty. One that is absent gives none, zeros, NULL or
 * SINEW_NO_BONE. A list's number is its length. */
sinew_value sinew_section_value(const sinew_section *section, const char *key);
double sinew_section_number(const sinew_section *section, const char *key);
const char *sinew_section_text(const sinew_section *section, const char *key);
sinew_bone sinew_section_bone(const sinew_section *section, const char *key);

#endif
