/* Tells watchers what happens in their room. Each piece of news is encoded once. */
#ifndef SINEW_SERVER_BROADCAST_H
#define SINEW_SERVER_BROADCAST_H

#include "room/room.h"

/* Replaces the member's subscription, and sends it what it needs to begin. */
sinew_status sinew_subscribe(sinew_member *member, Sinew__V1__Subscription *subscription,
                             sinew_error *error);

/* Replaces the budget of its subscription. */
sinew_status sinew_subscription_set_budget(sinew_member *member, const Sinew__V1__Budget *budget,
                                           sinew_error *error);

/* Does nothing for one that has no subscription. */
void sinew_unsubscribe(sinew_member *member);

/* Sends a watcher all newcomers again. Does nothing for anyone else. */
void sinew_subscription_restart(sinew_member *member);

/* Has it sent every present pose, as soon as it has read those that it has. */
void sinew_subscription_resend_poses(sinew_member *member);

/* Sends a watcher that gets only the newest poses those that would wait for the tick's write. */
void sinew_subscription_send_due(sinew_member *member);

void sinew_broadcast_spawn(sinew_room *room, sinew_room_character *character);
void sinew_broadcast_despawn(const sinew_member *author, const sinew_room_character *character);

/* Tells a character's watchers, its owner and the owner before that it has changed hands. */
void sinew_broadcast_owner(sinew_room_character *character, const sinew_member *former);

/* A character has come into a member's view, or has been hidden from it. */
void sinew_broadcast_visibility(sinew_member *member, sinew_room_character *character);

/* Events that are not public are passed over. Both return the bytes that each watcher was sent. */
size_t sinew_broadcast_event(sinew_room *room, const sinew_room_character *character,
                             const sinew_event *event, int64_t tick);
size_t sinew_broadcast_notice(sinew_room *room, const sinew_room_character *character,
                              const sinew_notice *notice);

#endif
