/* Makes and ends a room and its members, and runs the room's timers. */
#ifndef SINEW_SERVER_ROOM_LIFECYCLE_H
#define SINEW_SERVER_ROOM_LIFECYCLE_H

#include "room/room.h"

/* Makes an empty room, which is not yet recorded. The hello's name must have been checked. */
sinew_status sinew_room_create(sinew_room_context *context, const Sinew__V1__Hello *hello,
                               sinew_lease_status *lease, double now, sinew_room **room,
                               sinew_error *error);

/* Sends away whoever is still in it. */
void sinew_room_destroy(sinew_room *room);

/* Adds a member, which has no outbox yet. NULL if out of memory. */
sinew_member *sinew_room_enter(sinew_room *room, Sinew__V1__Role role, const sinew_grant *grant);

/* Frees the member. Its characters and its private definitions go with it. */
void sinew_room_leave(sinew_member *member);

/* Removes the members whose grace time has run out. */
void sinew_room_expire_members(sinew_room *room, double now);

/* Does that, and runs the stand-in frames that are due. Set the room's clock first. */
void sinew_room_run_timers(sinew_room *room, double now);

#endif
