/* What a room knows of its characters beside what its world does. */
#ifndef SINEW_SERVER_ROOM_CHARACTERS_H
#define SINEW_SERVER_ROOM_CHARACTERS_H

#include "room/definition_store.h"
#include "room/member.h"

/* How a character's frames have been coming. Times are the room's. */
typedef struct sinew_pace {
    double owner_time; /* That of its owner's last frame, as it was given. */
    double real_time;  /* The latest that anyone has given; stand-ins aside. */
    double heard_at;   /* When a frame last came. */
    int64_t lag;       /* Ticks by which that frame was behind the room. */
    bool stood_in;     /* Stand-ins have run since. */
} sinew_pace;

typedef struct sinew_actor {
    sinew_character_id id;
    sinew_member *owner;
    uint32_t maker; /* The id of the member that spawned it, which may have left. */
    sinew_definition *profile;
    sinew_pace pace;
    struct sinew_actor *next_made, **made_link; /* In its owner's list, if that made it. */
    size_t bytes;                               /* All the memory that spawning it took. */

    bool is_bound;         /* An authority made it for a player. */
    bool may_jump;         /* A teleport waits for its next frame. */
    size_t pending;        /* About how many changes wait for its next tick. */
    sinew_vec3 root_scale; /* The last that an authority gave it. */
    uint32_t variables;    /* A checksum of the names of those in its last frame. */

    uint64_t step; /* The number of the room's last step that moved it. 0: none yet. */
    bool is_first_step;
    int64_t tick_before, tick; /* Its newest, either side of that step. */

    sinew_arena arena; /* Holds it, and what follows. */
    ProtobufCBinaryData metadata;
    char **shared;
    size_t shared_count;
} sinew_actor;

typedef struct sinew_cast {
    sinew_allocator allocator;
    sinew_actor **actors; /* By rising id. */
    size_t count, capacity;
} sinew_cast;

void sinew_cast_close(sinew_cast *cast);

/* NULL if there is none. */
sinew_actor *sinew_cast_find(const sinew_cast *cast, sinew_character_id id);

/* One that is not yet in the cast, but has a place waiting. NULL if out of memory. */
sinew_actor *sinew_cast_prepare(sinew_cast *cast, const Sinew__V1__Spawn *spawn);

/* Its owner must be set. */
void sinew_cast_add(sinew_cast *cast, sinew_actor *actor);

/* Hands an authority's character to a player. */
void sinew_actor_give(sinew_actor *actor, sinew_member *player);

/* Frees it, whether it was added or not. */
void sinew_cast_remove(sinew_cast *cast, sinew_actor *actor);

/* The first tick that a command can still change; 0 before its first frame. */
static inline int64_t sinew_actor_next_tick(const sinew_actor *actor)
{
    return actor->step > 0 ? actor->tick + 1 : 0;
}

#endif
