/* Tells a member of a rig or a profile just before the first message that names it, and no sooner:
 * it would give away a character that is hidden. */
#ifndef SINEW_SERVER_DEFINITION_NEWS_H
#define SINEW_SERVER_DEFINITION_NEWS_H

#include "room/room.h"

/* Does nothing if the member has it. */
void sinew_definition_send(sinew_member *member, sinew_definition *definition);

/* Notes that a member of a restored room has it. False if out of memory. */
bool sinew_definition_note_told(sinew_member *member, sinew_definition *definition);

/* Tells all who have a definition that nothing will name it again. */
void sinew_definition_forget(sinew_room *room, uint32_t definition);

#endif
