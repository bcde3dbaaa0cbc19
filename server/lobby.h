/* Finds rooms by name, makes them for the first to come, and ends them after the last. */
#ifndef SINEW_SERVER_LOBBY_H
#define SINEW_SERVER_LOBBY_H

#include "room.h"

typedef struct sinew_lobby {
    sinew_limits limits;
    sinew_world_def world; /* For every room, but for the tick rate. Its allocator serves all. */
    sinew_room *rooms;     /* Those with a name. */
    sinew_arena scratch;   /* Holds one request and its reply at a time. */
} sinew_lobby;

void sinew_lobby_open(sinew_lobby *lobby, const sinew_limits *limits, const sinew_world_def *world);

/* Every member must have left. */
void sinew_lobby_close(sinew_lobby *lobby);

/* An empty name makes a private room. A tick rate of 0 takes any. */
sinew_status sinew_lobby_join(sinew_lobby *lobby, const char *name, uint32_t tick_rate, double now,
                              sinew_member *member, sinew_error *error);

/* Does nothing for a member that is in no room. */
void sinew_lobby_leave(sinew_lobby *lobby, sinew_member *member);

#endif
