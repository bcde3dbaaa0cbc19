/* A room is one world and the members that share it. It sees messages and a time, and no socket.
 *
 * A request passes through access (may it?), scope (whose names?), pace and bounds (as what
 * frames?) before the world is called. After that call nothing is decided any more: the journal,
 * the audience and the reports only tell of it. */
#ifndef SINEW_SERVER_ROOM_H
#define SINEW_SERVER_ROOM_H

#include "cast.h"
#include "journal.h"

/* What the rooms of one thread share. */
typedef struct sinew_house {
    sinew_limits limits;
    sinew_world_def world; /* For every room, but for the tick rate. Its allocator serves all. */
    sinew_recorder recorder;
    sinew_press press;
    sinew_arena scratch; /* Holds one request and its reply at a time. */
} sinew_house;

typedef struct sinew_room {
    sinew_house *house;
    struct sinew_room *next;       /* For the lobby. */
    char name[SINEW_MAX_NAME + 1]; /* Empty for a private room. */
    sinew_world *world;

    bool is_live;
    double began; /* On the server's clock. */
    double time;  /* The room's own. */
    double due;   /* On the server's clock, when it next has something to do unasked. */
    uint64_t steps;

    sinew_member *members;
    uint32_t last_member;
    sinew_library library;
    sinew_cast cast;
    sinew_wind wind; /* Its size is 0 until one has been set. */
    struct sinew_feed *feeds;
    sinew_journal journal;

    size_t bytes; /* In its world, library and cast. */
    bool hit_memory_limit;
} sinew_room;

/* The hello's name must have been checked. */
sinew_status sinew_room_create(sinew_house *house, const Sinew__V1__Hello *hello, double now,
                               sinew_room **room, sinew_error *error);

/* Sends away whoever is still in it. */
void sinew_room_destroy(sinew_room *room);

/* A new member, without a mailbox. NULL if out of memory. */
sinew_member *sinew_room_enter(sinew_room *room, Sinew__V1__Role role);

/* Frees the member. Its characters and its private definitions go with it. */
void sinew_room_leave(sinew_member *member);

/* NULL if there is none. */
sinew_member *sinew_room_member(const sinew_room *room, uint32_t id);

/* Whether it has no one but viewers. */
bool sinew_room_is_deserted(const sinew_room *room);

/* Tells it the server's time. Everything below must come after this. */
void sinew_room_set_clock(sinew_room *room, double now);

/* Does what has fallen due: stand-in frames, and the end of grace times. */
void sinew_room_attend(sinew_room *room, double now);

/* Returns status, which becomes SINEW_LIMIT if it was the room's own limit that denied memory. */
sinew_status sinew_room_explain_memory(sinew_room *room, sinew_status status, sinew_error *error);

#endif
