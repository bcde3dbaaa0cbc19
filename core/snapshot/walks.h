/* The parts of the walk over a world that have files of their own. */
#ifndef SINEW_CORE_SNAPSHOT_WALKS_H
#define SINEW_CORE_SNAPSHOT_WALKS_H

#include "archive/archive.h"
#include "world/definition_kinds/profile/profile.h"

/* When reading, it returns a new character of that id, not yet in the world; NULL after a fault.
 */
sinew_character *sinew_archive_character(sinew_archive *a, sinew_character *character,
                                         sinew_character_id id);

/* When reading, it makes or widens *stored as need be. */
void sinew_archive_history(sinew_archive *a, sinew_history **stored, sinew_character_id id);

/* Where the level's pieces have been moved to. The first says whether there is anything to walk. */
bool sinew_archive_has_places(const sinew_archive *a);
void sinew_archive_places(sinew_archive *a);

#endif
