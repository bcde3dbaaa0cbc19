/* Keeps the bound on a root's speed across a failover, after which the world has no last frame to
 * measure from. The lasting part holds where the root was, and when. */
#ifndef SINEW_SERVER_FAILOVER_BOUNDS_H
#define SINEW_SERVER_FAILOVER_BOUNDS_H

#include "room/room.h"

/* For saving. It is unknown for a character that is not bound, or that may jump next. */
sinew_root_mark sinew_root_mark_of(const sinew_room *room, const sinew_room_character *character);

/* After each real frame: has the room saved again once what was saved is old, or too far away. */
void sinew_root_mark_update(const sinew_room *room, sinew_room_character *character);

/* Holds a player's first frame since a failover to where it could have run. If that changes the
 * frame, says why in correction and returns true. */
bool sinew_root_mark_correct(const sinew_room *room, const sinew_room_character *character,
                             sinew_frame *frame, sinew_error *correction);

#endif
