/* Tells members of the rigs and profiles that the poses which they get will name. Every watcher
 * has every definition that any watcher has needed, so no watcher keeps a list. */
#ifndef SINEW_SERVER_DEFINITION_NEWS_H
#define SINEW_SERVER_DEFINITION_NEWS_H

#include "room/room.h"

/* Sends a rig or a profile to every watcher, unless that has been done. */
void sinew_definition_announce(const sinew_room *room, sinew_definition *definition);

/* Sends a new watcher all that the others have been sent. */
void sinew_definitions_send_announced(sinew_member *member);

/* Sends a rig to a member whose reply will name it, unless the member has it. */
void sinew_definition_send_rig(sinew_member *member, sinew_definition *rig);

/* Tells all who have a definition that nothing will name it again. */
void sinew_definition_forget(sinew_room *room, uint32_t definition);

#endif
