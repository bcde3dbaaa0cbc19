/* The news that introduces a character to a watcher, as it is by then. */
#ifndef SINEW_SERVER_NEWCOMER_H
#define SINEW_SERVER_NEWCOMER_H

#include "room/room.h"

/* The character keeps it until it changes, for all who need it. NULL if out of memory. */
sinew_packet *sinew_newcomer_packet(const sinew_room *room, sinew_room_character *character);

/* Takes from an event what the world does not show: which states have been entered, and which
 * edits wait for the character's next tick. */
void sinew_newcomer_note_event(const sinew_room *room, sinew_room_character *character,
                               const sinew_event *event, bool is_waiting);

/* Those that waited have run. */
void sinew_newcomer_note_tick(sinew_room_character *character);

/* False if out of memory. */
bool sinew_newcomer_enter_state(sinew_room_character *character, const char *state);

/* Gives the names of its entered states, and returns how many there are. */
size_t sinew_newcomer_states(const sinew_room_character *character, sinew_codec *codec,
                             char ***states);

#endif
