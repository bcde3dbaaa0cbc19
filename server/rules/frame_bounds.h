/* Corrects a player's frames to its character's bounds, so that it cannot hide its hitboxes. */
#ifndef SINEW_SERVER_FRAME_BOUNDS_H
#define SINEW_SERVER_FRAME_BOUNDS_H

#include "room/room.h"

/* Holds a frame to the bounds of its character's profile. If that changes it, says why in
 * correction and returns true; the frame may then point into the codec's arena. One that is within
 * them keeps its very bits, and one that is malformed is left for the world to refuse. */
bool sinew_bounds_correct(sinew_room *room, const sinew_room_character *character,
                          sinew_frame *frame, sinew_codec *codec, sinew_error *correction);

bool sinew_has_teleport(const sinew_event *events, size_t count);

#endif
