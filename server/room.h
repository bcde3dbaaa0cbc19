/* A room is one world and the members that share it. It sees messages and a time, and no socket. */
#ifndef SINEW_SERVER_ROOM_H
#define SINEW_SERVER_ROOM_H

#include "policy.h"
#include "wire/mappings.h"

#include <sinew/world.h>

typedef struct sinew_room sinew_room;

/* One client's place in a room. It must not move while it is in one. */
typedef struct sinew_member {
    sinew_room *room; /* NULL outside any. */
} sinew_member;

typedef struct sinew_ownership {
    sinew_character_id character;
    const sinew_member *owner;
} sinew_ownership;

struct sinew_room {
    char name[SINEW_MAX_NAME + 1]; /* Empty for a private room. */
    const sinew_limits *limits;
    double began;
    sinew_world *world;
    size_t member_count;
    sinew_room *next; /* For the lobby. */

    sinew_ownership *owned; /* One for each character, in no order. */
    size_t owned_count, owned_capacity;

    sinew_allocator allocator; /* What the world's own allocator draws on. */
    size_t world_bytes;
    bool hit_memory_limit;
};

/* name must have been checked. limits must outlive the room. */
sinew_status sinew_room_create(const char *name, const sinew_world_def *def,
                               const sinew_limits *limits, double now, sinew_room **room,
                               sinew_error *error);
void sinew_room_destroy(sinew_room *room);

void sinew_room_enter(sinew_room *room, sinew_member *member);

/* The member's characters go with it. */
void sinew_room_leave(sinew_member *member);

/* Carries out a request, and fills the body of its reply, which points into the world and the
 * codec's arena. What it returns is a refusal. A failure in the codec is not: the request may have
 * been applied, and its reply is lost. */
sinew_status sinew_room_answer(sinew_member *member, const Sinew__V1__ClientMessage *request,
                               double now, sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                               sinew_error *error);

#endif
