/* A watch group is one distinct subscription, and all the members that have it. */
#ifndef SINEW_SERVER_WATCH_GROUP_H
#define SINEW_SERVER_WATCH_GROUP_H

#include "rules/visibility.h"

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

/* budget may be NULL, for none. */
sinew_status sinew_budget_read(const Sinew__V1__Budget *budget, const Sinew__V1__View *view,
                               sinew_watch_budget *read, sinew_error *error);

/* Takes from a subscription that has been checked what each watcher has to itself. */
void sinew_watcher_configure(sinew_member *member, const Sinew__V1__Subscription *subscription);

/* group may be NULL. */
bool sinew_watch_group_covers(const sinew_watch_group *group, sinew_character_id id);

static inline bool sinew_watches(const sinew_member *member, const sinew_room_character *character)
{
    return sinew_watch_group_covers(member->watcher.group, character->id) &&
           sinew_sees(member, character);
}

/* Whether the group's rate lets a character's present pose follow the one of that tick. */
bool sinew_watch_group_is_due(const sinew_room *room, const sinew_watch_group *group,
                              const sinew_room_character *character, int64_t last_tick);

/* Whether it has to stop even within one tick's poses, or one pass of catching up. */
bool sinew_watcher_is_over_share(sinew_member *member);

/* Charges a watcher's view with the thread's time since either of these was last called. */
void sinew_watcher_begin_charging(sinew_room *room);
void sinew_watcher_charge(sinew_member *member);

#endif
