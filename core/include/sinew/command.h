/* Commands are the only way to change a world. The same commands in the same order give the same
 * bits, on any machine; libsinew-client sends these very structs to a server. */
#ifndef SINEW_COMMAND_H
#define SINEW_COMMAND_H

#include "clip.h"
#include "frame.h"
#include "profile.h"
#include "query.h"
#include "rig.h"

SINEW_BEGIN_DECLARATIONS

typedef struct sinew_spawn_def {
    size_t size;
    sinew_character_id character; /* Any unused id but zero. */
    const char *profile;
    /* For one whose hitboxes and frames come from a player. Only queries with meets_untrusted meet
     * it, and its ticks do not count towards the world's newest. */
    bool untrusted;
} sinew_spawn_def;

/* Steps its characters, then casts its shots, then deals their hits, which start on each struck
 * character's next tick. One bad frame or shot refuses it all; sinew_world_check_step() finds them.
 */
typedef struct sinew_batch {
    size_t size;
    const sinew_frame *frames; /* At most one for each character. */
    size_t frame_count;
    const sinew_query *shots;
    size_t shot_count;
} sinew_batch;

/* Events without a frame. They run before the character's next tick. */
typedef struct sinew_event_list {
    size_t size;
    sinew_character_id character;
    const sinew_event *events;
    size_t event_count;
} sinew_event_list;

/* The wind that every spring chain of a world feels. Gusts depend on the seed, the tick and the
 * place alone, and travel downwind. */
typedef struct sinew_wind {
    size_t size;
    sinew_vec3 velocity; /* World axes, m/s; acts as a chain's external_force does. */
    float gust;          /* The most that gusts add or take, m/s. */
    float gust_period;   /* Seconds from one gust to the next. 0: two seconds. */
    uint32_t seed;
} sinew_wind;

typedef enum sinew_command_kind {
    /* A put replaces what had that name. What was made from the old one keeps it. */
    SINEW_COMMAND_PUT_RIG = 1,
    SINEW_COMMAND_PUT_PROFILE = 2,
    SINEW_COMMAND_PUT_PROPERTY_SET = 3,
    /* A drop frees the name. Its users are not disturbed. */
    SINEW_COMMAND_DROP_RIG = 4,
    SINEW_COMMAND_DROP_PROFILE = 5,
    SINEW_COMMAND_DROP_PROPERTY_SET = 6,
    SINEW_COMMAND_SPAWN = 7,
    SINEW_COMMAND_DESPAWN = 8,
    SINEW_COMMAND_STEP = 9,
    SINEW_COMMAND_EVENTS = 10,
    SINEW_COMMAND_WIND = 11,
    SINEW_COMMAND_PUT_CLIP = 12,
    SINEW_COMMAND_DROP_CLIP = 13,
    SINEW_COMMAND_PUT_PIECE = 14,
    SINEW_COMMAND_DROP_PIECE = 15,
    SINEW_COMMAND_PLACE = 16,
} sinew_command_kind;

typedef struct sinew_command {
    sinew_command_kind kind;
    union {
        const sinew_rig_def *put_rig;
        const sinew_profile_def *put_profile;
        const sinew_property_set_def *put_property_set;
        const char *drop; /* The name, for every kind of drop. */
        const sinew_spawn_def *spawn;
        sinew_character_id despawn;
        const sinew_batch *step;
        const sinew_event_list *events;
        const sinew_wind *wind;
        const sinew_clip_def *put_clip;
        const sinew_piece_def *put_piece;
        const sinew_place_list *place;
    };
} sinew_command;

SINEW_END_DECLARATIONS

#endif
