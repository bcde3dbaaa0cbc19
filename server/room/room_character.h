/* What a room knows of its characters beside what its world does. */
#ifndef SINEW_SERVER_ROOM_CHARACTER_H
#define SINEW_SERVER_ROOM_CHARACTER_H

#include "room/definition_store.h"
#include "room/member.h"

#include <sinew/world.h>

/* How a character's frames have been coming. Times are the room's. */
typedef struct sinew_frame_timing {
    double owner_time; /* That of its owner's last frame, as it was given. */
    double real_time;  /* The latest that anyone has given; stand-ins aside. */
    double heard_at;   /* When a frame last came. */
    int64_t lag;       /* Ticks by which that frame was behind the room. */
    bool stood_in;     /* Stand-ins have run since. */
} sinew_frame_timing;

/* For each speed in its bounds, the room's time by which its motion so far is paid for. */
typedef struct sinew_motion_spent {
    double paid_at[5];
} sinew_motion_spent;

/* Where a character's root was at one of the room's times. */
typedef struct sinew_root_mark {
    bool is_known;
    sinew_point translation;
    double time;
} sinew_root_mark;

typedef struct sinew_room_character {
    sinew_character_id id;
    sinew_member *owner;
    uint32_t maker; /* The id of the member that spawned it, which may have left. */
    sinew_definition *profile;
    sinew_frame_timing timing;
    sinew_motion_spent motion;
    struct sinew_room_character *next_made,
        **made_link;           /* In its maker's account, if that owns it. */
    size_t bytes;              /* All the memory that spawning it took. */
    bool is_restored;          /* No account has been charged for those. */
    size_t pose_bytes;         /* About, in one exact pose to a watcher. */
    sinew_packet *newcomer;    /* The news that introduces it, once a watcher has needed that. */
    sinew_bytes states;        /* The names of those that it has entered, each with its NUL. */
    sinew_bytes waiting_edits; /* A packed Newcomer, with those that its next tick will apply. */

    bool is_bound;              /* Its owner is a player that did not make it. */
    bool is_assigned;           /* An authority chose its owner, so no token claims it from one. */
    bool may_jump;              /* A teleport waits for its next frame. */
    sinew_vec3 root_scale;      /* The last that an authority gave it. */
    sinew_root_mark saved_root; /* What the lasting part has, or soon will. */
    uint32_t variables;         /* A checksum of the names of those in its last frame. */

    uint64_t step; /* The number of the room's last step that moved it. 0: none yet. */
    bool is_first_step;
    int64_t tick_before, tick; /* Its newest, either side of that step. */
    bool has_moved;            /* Watchers have yet to be sent that step's pose. */
    struct sinew_room_character *next_moved;
    uint32_t pose_rate; /* The most a second that watchers then got of it. 0: all. */

    /* For watchers with a budget. Times are on the room's budget clock. */
    sinew_point position;
    double stepped_at, moved_at, hit_at;
    struct sinew_shared_stream *shared_streams;

    sinew_arena arena; /* Holds it, and what follows. */
    ProtobufCBinaryData metadata;
    char **shared;
    size_t shared_count;
} sinew_room_character;

/* Returns an empty map that owns the characters put in it. */
sinew_id_map sinew_room_characters_open(sinew_allocator allocator);

/* Copies what the room keeps of a spawn, and puts it in the map, which must lack that id. The
 * caller holds the profile for it. NULL if out of memory. */
sinew_room_character *sinew_room_character_add(sinew_id_map *characters,
                                               const Sinew__V1__Spawn *spawn,
                                               sinew_definition *profile, sinew_member *owner,
                                               uint32_t maker);

void sinew_room_character_give(sinew_room_character *character, sinew_member *owner);

/* Where its hips are, or else its first bone. A ragdoll or a clip may carry them far from the root.
 */
sinew_point sinew_room_character_locate(const sinew_world *world, sinew_character_id id);

/* Call it when anything that a newcomer holds changes. */
void sinew_room_character_drop_newcomer(sinew_room_character *character);

/* Whether the member is a player that was given the character, which may be NULL. */
static inline bool sinew_is_bounded(const sinew_member *member,
                                    const sinew_room_character *character)
{
    return character && character->is_bound && character->owner == member;
}

/* Whether its owner is the player that spawned it, and so decides what it is made of. */
static inline bool sinew_is_players_own(const sinew_room_character *character)
{
    return !character->is_bound && !sinew_is_authority(character->owner);
}

/* The first tick that a command can still change; 0 before its first frame. */
static inline int64_t sinew_room_character_next_tick(const sinew_room_character *character)
{
    return character->step > 0 ? character->tick + 1 : 0;
}

#endif
