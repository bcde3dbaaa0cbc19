/* Settings that an earlier release took, and that did nothing. Stored files, snapshots, recordings
 * and rooms may give them, so they are still checked and then thrown away. They stay in a setting
 * list, because a character's snapshot finds its profile by the hash of those. */
#ifndef SINEW_CORE_SETTINGS_RETIRED_H
#define SINEW_CORE_SETTINGS_RETIRED_H

#include "settings/setting_block.h"

/* Each of several retired rotations can be bound, and so needs a place of its own: this offset in
 * its group. The other retired settings share one place among the common settings. */
enum { SINEW_RETIRED_ROTATION = sizeof(sinew_point) };

/* Finds the retired setting path[0 .. end), whose group's struct is at holder. */
bool sinew_find_retired(const sinew_modifier_type *type, const char *path, size_t end,
                        size_t holder, sinew_slot *slot);

bool sinew_row_is_retired(const sinew_row *row);

#endif
