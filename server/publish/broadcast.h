/* Tells watchers what happens in their room. Each piece of news is encoded once. */
#ifndef SINEW_SERVER_BROADCAST_H
#define SINEW_SERVER_BROADCAST_H

#include "room/room.h"

/* Replaces the member's subscription, and sends it what it needs to begin. */
sinew_status sinew_audience_join(sinew_member *member, Sinew__V1__Subscription *subscription,
                                 sinew_error *error);

/* Does nothing for one that has no subscription. */
void sinew_audience_leave(sinew_member *member);

/* Sends a watcher all definitions and newcomers again. Does nothing for anyone else. */
void sinew_audience_retell(sinew_member *member);

/* Has it sent every present pose, as soon as it has read those that it has. */
void sinew_audience_refresh(sinew_member *member);

void sinew_audience_spawn(sinew_room *room, const sinew_actor *actor);
/* A character's last pose goes out before the world loses it, and its despawn after. */
void sinew_audience_farewell(sinew_room *room, const sinew_actor *actor);
void sinew_audience_despawn(const sinew_member *author, const sinew_actor *actor);

/* Sends a definition to every watcher, unless that has been done. */
void sinew_audience_announce(const sinew_room *room, sinew_definition *definition);

/* Sends a rig's definition to a member whose reply will name it, unless it has that. */
void sinew_audience_tell_rig(sinew_member *member, sinew_definition *rig);
void sinew_audience_forget(sinew_room *room, uint32_t definition);

/* Events that are the owner's own business are passed over. */
void sinew_audience_event(sinew_room *room, sinew_character_id character, const sinew_event *event,
                          int64_t tick);
void sinew_audience_notice(sinew_room *room, sinew_character_id character,
                           const sinew_notice *notice);

/* A query is a batch without frames. */
void sinew_audience_step(sinew_room *room, const sinew_batch *batch, const sinew_verdict *verdicts,
                         size_t verdict_count);

#endif
