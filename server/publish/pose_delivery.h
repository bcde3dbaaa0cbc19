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
    bool is_query;
} sinew_verdict_list;

/* To the watchers that are keeping up. A query is a batch without frames. */
void sinew_deliver_step(sinew_room *room, const sinew_batch *batch, sinew_verdict_list verdicts);

/* If a watcher is behind and has read the poses that it had, sends it the present ones. */
void sinew_watcher_catch_up(sinew_member *member);

/* Sends a character's last pose, before it goes, to the watchers that have not had it. */
void sinew_deliver_last_pose(sinew_room *room, const sinew_room_character *character);

#endif
