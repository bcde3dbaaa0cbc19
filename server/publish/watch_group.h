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

#endif
