/* What a room's clock asks of frames, and the frames that stand in for a stalled owner's. */
#ifndef SINEW_SERVER_FRAME_TIMING_H
#define SINEW_SERVER_FRAME_TIMING_H

#include "room/room.h"

/* How far ahead of a live room a frame may be. */
#define SINEW_MOST_LEAD_SECONDS 0.1

double sinew_frame_time(const sinew_room *room, const sinew_frame *frame);

/* Refuses a frame from further in the future than its sender may be. */
sinew_status sinew_timing_check(const sinew_member *sender, const sinew_frame *frame,
                                sinew_error *error);

/* What a player's frames must keep up with. In a driven room that is its newest frame and not its
 * time, so that an authority may advance far and let a player follow. */
double sinew_room_present(const sinew_room *room);

/* Dates changes of layers and tags by a live room's clock, which a player's frame may be ahead of.
 */
void sinew_timing_date_events(const sinew_room *room, sinew_event *events, size_t count);

/* Fits a frame in after others have moved its character on. If that changes it, says why in
 * correction and returns true. The frame may then point into the codec's arena. */
bool sinew_timing_correct(const sinew_member *sender, const sinew_room_character *character,
                          sinew_frame *frame, sinew_codec *codec, sinew_error *correction);

/* The world has taken a real frame, which was given that time. */
void sinew_timing_note_frame(const sinew_member *sender, sinew_room_character *character,
                             double time);

/* The frames that are due now, if any, in the arena. It brings the room's next deadline forward. */
sinew_batch sinew_timing_stand_ins(sinew_room *room, sinew_arena *arena);

/* Moves a driven room's time on. */
sinew_status sinew_room_advance(sinew_room *room, double time, sinew_error *error);

#endif
