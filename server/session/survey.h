/* Tells a client that is in no room which rooms there are. */
#ifndef SINEW_SERVER_SURVEY_H
#define SINEW_SERVER_SURVEY_H

#include "session/room_table.h"

/* Adds a message for each of the room table's rooms that the grant covers. False if out of memory.
 */
bool sinew_survey_add(sinew_room_table *rooms, const sinew_grant *grant, double now,
                      sinew_bytes *messages);

/* Adds the one that ends them. */
bool sinew_survey_end(sinew_bytes *messages);

#endif
