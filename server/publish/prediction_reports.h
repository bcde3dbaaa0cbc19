/* Tells members that predict of the commands that they did not write, so that a world of their own
 * can follow the room's to the bit. */
#ifndef SINEW_SERVER_PREDICTION_REPORTS_H
#define SINEW_SERVER_PREDICTION_REPORTS_H

#include "room/room.h"

/* The room's own definitions and its wind, for one that has just come. */
void sinew_report_room(sinew_member *member);

/* Any command that is about no character. */
void sinew_report_to(sinew_member *member, const sinew_command *command, sinew_bulk *bulk);

/* A put, a drop, a place or the wind. A player's are its own affair. bulk is what a put points
 * into, or NULL. */
void sinew_report_to_all(const sinew_member *author, const sinew_command *command,
                         sinew_bulk *bulk);

/* A spawn, a despawn or events. */
void sinew_report_to_owner(const sinew_member *author, const sinew_room_character *character,
                           const sinew_command *command);

/* Call it before the character's tick moves on. author is NULL for a stand-in. */
void sinew_report_frame(const sinew_member *author, const sinew_room_character *character,
                        const sinew_frame *frame, bool was_corrected);

/* One that a shot has dealt. */
void sinew_report_hit(const sinew_member *author, const sinew_room_character *character,
                      const sinew_event *hit);

#endif
