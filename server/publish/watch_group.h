/* A feed is one distinct subscription, and all the members that have it. */
#ifndef SINEW_SERVER_WATCH_GROUP_H
#define SINEW_SERVER_WATCH_GROUP_H

#include "room/room.h"

typedef struct sinew_feed {
    struct sinew_feed *next;
    sinew_member *watchers;
    const Sinew__V1__Subscription *terms; /* With its characters sorted. */
    ProtobufCBinaryData key;              /* The same, packed. */
    sinew_id_map tracks;
    sinew_arena arena; /* Holds all this. */
} sinew_feed;

/* Finds or makes the feed for a subscription, whose characters it sorts. */
sinew_status sinew_feed_find(sinew_room *room, Sinew__V1__Subscription *subscription,
                             sinew_feed **feed, sinew_error *error);

/* Moves a member to a feed, or to none. A feed goes with its last watcher. */
void sinew_feed_seat(sinew_member *member, sinew_feed *feed);

/* Takes from a subscription what each watcher has to itself. */
void sinew_feed_set_pace(sinew_member *member, const Sinew__V1__Subscription *subscription);

/* feed may be NULL. */
bool sinew_feed_covers(const sinew_feed *feed, sinew_character_id character);

/* Sends a step's poses and verdicts to those of its watchers that are keeping up. */
void sinew_feed_step(sinew_room *room, sinew_feed *feed, const sinew_batch *batch,
                     const sinew_verdict *verdicts, size_t verdict_count);

/* If a watcher is behind and has read the poses that it had, sends it the present ones. */
void sinew_feed_catch_up(sinew_member *member);

/* Sends a character's last pose, before it goes, to the watchers that have not had it. */
void sinew_feed_farewell(sinew_room *room, sinew_feed *feed, const sinew_actor *actor);

#endif
