/* Frames go in, poses come out. */
#ifndef SINEW_FRAME_H
#define SINEW_FRAME_H

#include "event.h"

SINEW_BEGIN_DECLARATIONS

typedef enum sinew_part {
    SINEW_PART_TRANSLATION = 1,
    SINEW_PART_ROTATION = 2,
    SINEW_PART_SCALE = 4,
    SINEW_PART_ALL = 7,
} sinew_part;

typedef enum sinew_space {
    SINEW_SPACE_LOCAL = 0,    /* Each bone in its parent's space. */
    SINEW_SPACE_SKELETON = 1, /* Each bone in the root's space. */
} sinew_space;

/* Values for some bones. */
typedef struct sinew_channel {
    const void *values; /* count sinew_transform, sinew_vec3 or sinew_quat. */
    size_t count;
    const sinew_bone *bones; /* Whose they are. NULL: bones 0 to count - 1. */
} sinew_channel;

typedef struct sinew_assignment {
    const char *variable;
    sinew_value value; /* Of the variable's kind, or none. */
} sinew_assignment;

/* One character's input at one time. Whatever it leaves out keeps its last input value: at first
 * the rest pose under an identity root. Rotations are normalised.
 *
 * Tick n falls at n / tick_rate, and a time within a microsecond of a tick is on it. The first
 * frame runs the tick at or before its time. Each later one runs every tick up to its time, on
 * input interpolated from the frame before; of a longer gap, only the world's last frame_ticks. */
typedef struct sinew_frame {
    size_t size;
    sinew_character_id character;
    bool by_tick; /* Whether tick stands in for time. */
    double time;  /* Seconds; must increase. */
    int64_t tick;

    unsigned root_parts; /* The sinew_part bits of root that are given. */
    sinew_placement root;

    /* Bones of the source rig if the profile has one, else of its rig. Later channels win. */
    sinew_space space;
    sinew_channel transforms, translations, rotations, scales;

    const sinew_assignment *variables;
    size_t variable_count;
    const sinew_event *events;
    size_t event_count;
} sinew_frame;

/* Something that a modifier tells the game, such as "turn_left". */
typedef struct sinew_notice {
    const char *modifier;
    const char *name;
    int64_t tick;
    double value; /* The type's documentation gives its meaning. */
} sinew_notice;

/* A character as its newest tick left it. The library may add members at the end; a call that takes
 * one of yours names those that it touches. */
typedef struct sinew_output {
    sinew_character_id character;
    int64_t tick;
    double time;           /* The tick's. */
    int64_t skipped_ticks; /* Those that the last frame left out of a long gap. */
    sinew_placement root;
    const sinew_transform *bones; /* Local, one for each bone of the rig. */
    size_t bone_count;
    const sinew_notice *notices; /* From the last frame's ticks. */
    size_t notice_count;
    int64_t jump_tick; /* Its latest teleport or gap, else its first tick. No path leads from a pose
                        * to one that differs in this, however many were lost between them. */
} sinew_output;

SINEW_END_DECLARATIONS

#endif
