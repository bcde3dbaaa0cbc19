/* Poses for a watcher that cannot share its group's packets, because it has a budget, takes
 * datagrams, or has characters hidden from it. Once a tick it gets the newest poses of those that
 * have waited longest for their priority, as deltas from the poses that it is known to have. */
#ifndef SINEW_SERVER_POSE_SELECTION_H
#define SINEW_SERVER_POSE_SELECTION_H

#include "room/room.h"

/* Gives a watcher a selection if it needs one and has none. Every present pose is then due. */
void sinew_selection_update(sinew_member *member);

/* These three do nothing for a member without one. */
void sinew_selection_close(sinew_member *member);
void sinew_selection_add(sinew_member *member, sinew_room_character *character);
void sinew_selection_remove(sinew_member *member, const sinew_room_character *character);

/* Puts a tick's poses in its outbox. True if it will need another tick, even if nothing moves. */
bool sinew_selection_send(sinew_member *member);

/* Sends a character's present pose on the stream, unless the watcher is known to have it. */
void sinew_selection_send_last(sinew_member *member, const sinew_room_character *character);

/* What has become of a packet from its outbox's datagrams, by that packet's sequence. Tell of them
 * in the order in which they were sent. */
void sinew_watcher_note_fate(sinew_member *member, uint64_t tag, bool has_arrived);

#endif
