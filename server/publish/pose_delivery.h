/* Sends poses and verdicts to watchers. One that reads too slowly, or whose view takes more than
 * its share of the thread, falls behind: it misses poses, and then gets the present ones. */
#ifndef SINEW_SERVER_POSE_DELIVERY_H
#define SINEW_SERVER_POSE_DELIVERY_H

#include "publish/watch_group.h"

/* The verdicts of one step, or that of one query. */
typedef struct sinew_verdict_list {
    const sinew_member *asker; /* NULL for stand-ins, which have none. */
    const sinew_verdict *items;
    size_t count;
    const sinew_query *queries; /* One for each. */
    bool is_query;
} sinew_verdict_list;

/* A step has given a character a new pose, which waits for others to be encoded with. */
void sinew_note_new_pose(sinew_room *room, sinew_room_character *character);

/* Encodes those for the watchers that share their group's packets and are keeping up; verdicts go
 * to all who ask for them. Call it before anything changes a character that has_moved. */
void sinew_deliver_moved(sinew_room *room, sinew_verdict_list verdicts);

/* If a watcher is behind and has read the poses that it had, sends it the present ones. */
void sinew_watcher_catch_up(sinew_member *member);

/* Sends a character's last pose, before it goes, to the watchers that have not had it. */
void sinew_deliver_last_pose(sinew_room *room, const sinew_room_character *character);

#endif
