/* A watch group is one distinct subscription, and all the members that have it. */
#ifndef SINEW_SERVER_WATCH_GROUP_H
#define SINEW_SERVER_WATCH_GROUP_H

#include "room/room.h"

typedef struct sinew_watch_group {
    struct sinew_watch_group *next;
    sinew_member *watchers;
    const Sinew__V1__Subscription *terms; /* With its characters sorted. */
    ProtobufCBinaryData key;              /* The same, packed. */
    sinew_id_map streams;
    sinew_arena arena; /* Holds all this. */
} sinew_watch_group;

/* Finds or makes the watch group for a subscription, whose characters it sorts. */
sinew_status sinew_watch_group_find(sinew_room *room, Sinew__V1__Subscription *subscription,
                                    sinew_watch_group **group, sinew_error *error);

/* Moves a member to a watch group, or to none. A watch group goes with its last watcher. */
void sinew_watch_group_move(sinew_member *member, sinew_watch_group *group);

/* Takes from a subscription what each watcher has to itself. */
void sinew_watcher_configure(sinew_member *member, const Sinew__V1__Subscription *subscription);

/* group may be NULL. */
bool sinew_watch_group_covers(const sinew_watch_group *group, sinew_character_id id);

/* Sends a step's poses and verdicts to those of its watchers that are keeping up. */
void sinew_watch_group_step(sinew_room *room, sinew_watch_group *group, const sinew_batch *batch,
                            const sinew_verdict *verdicts, size_t verdict_count);

/* If a watcher is behind and has read the poses that it had, sends it the present ones. */
void sinew_watcher_catch_up(sinew_member *member);

/* Sends a character's last pose, before it goes, to the watchers that have not had it. */
void sinew_watch_group_last_pose(sinew_room *room, sinew_watch_group *group,
                                 const sinew_room_character *character);

#endif
