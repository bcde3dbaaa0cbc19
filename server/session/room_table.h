/* Finds rooms by name, makes them for the first to come, and ends them after the last. Times are
 * seconds on any clock that never runs back. */
#ifndef SINEW_SERVER_ROOM_TABLE_H
#define SINEW_SERVER_ROOM_TABLE_H

#include "room/room.h"

typedef struct sinew_lobby {
    sinew_house house;
    sinew_room *rooms;
    struct sinew_session *waiting; /* Those whose rooms are not there yet, or in a stride. */
    double due;                    /* When to attend to it next; infinity for never. */
} sinew_lobby;

/* It must not move from here on. */
void sinew_lobby_open(sinew_lobby *lobby, const sinew_limits *limits, const sinew_world_def *world,
                      sinew_host host);

/* Every session must have been freed. */
void sinew_lobby_close(sinew_lobby *lobby);

/* NULL if there is none. A private room cannot be found. */
sinew_room *sinew_lobby_find(const sinew_lobby *lobby, const char *name);

/* Puts a new member in the room that a checked hello names, which it makes if need be. */
sinew_status sinew_lobby_join(sinew_lobby *lobby, const Sinew__V1__Hello *hello,
                              const sinew_grant *grant, sinew_tenure *tenure, double now,
                              sinew_member **member, sinew_error *error);

/* What that says to a viewer whose room is not there. */
sinew_status sinew_fail_viewer(const char *room, sinew_error *error);

/* Takes in a room that has been made or restored, and starts its recording. */
void sinew_lobby_add(sinew_lobby *lobby, sinew_room *room);

/* Whoever is still in it is sent away. */
void sinew_lobby_end(sinew_lobby *lobby, sinew_room *room);

/* The member whose key the hello has, or NULL. */
sinew_member *sinew_lobby_find_member(const sinew_lobby *lobby, const Sinew__V1__Hello *hello);

/* For good. */
void sinew_lobby_leave(sinew_lobby *lobby, sinew_member *member);

/* The member has lost its connection, and has the grace time to come back. */
void sinew_lobby_lose(sinew_lobby *lobby, sinew_member *member, double now);

/* For a room whose stride has ended: lets go of those that could not leave during it, and perhaps
 * of the room. */
void sinew_lobby_see_off(sinew_lobby *lobby, sinew_room *room, double now);

/* Does what has fallen due in every room. */
void sinew_lobby_attend(sinew_lobby *lobby, double now);

/* For rooms with tenures, a few times a second. No grace time runs out while a room is paused, and
 * one that was handed over stops waiting for members that are late. */
void sinew_lobby_review(sinew_lobby *lobby, double now);

#endif
