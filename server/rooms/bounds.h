/* Keeps a player from streaming the hitboxes of a character that it was given out of harm's way. */
#ifndef SINEW_SERVER_BOUNDS_H
#define SINEW_SERVER_BOUNDS_H

#include "room.h"

/* Holds a frame to the bounds of its character's profile. If that changes it, says why in
 * correction and returns true; the frame may then point into the codec's arena. One that is within
 * them keeps its very bits, and one that is malformed is left for the world to refuse. */
bool sinew_bounds_hold(sinew_room *room, const sinew_actor *actor, sinew_frame *frame,
                       sinew_codec *codec, sinew_error *correction);

/* Generously, the changes that these put in a character's queue. */
size_t sinew_changes_in(size_t variable_count, size_t event_count);

/* Refuses a player's changes if they could leave no room in that queue for a hit. */
sinew_status sinew_bounds_check_queue(const sinew_actor *actor, size_t changes, bool runs_tick,
                                      sinew_error *error);

bool sinew_has_teleport(const sinew_event *events, size_t count);

#endif
