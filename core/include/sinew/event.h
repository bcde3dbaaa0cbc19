/* Events steer one running character. They are checked when they are sent, and run in order just
 * before the first tick at or after their frame's time. */
#ifndef SINEW_EVENT_H
#define SINEW_EVENT_H

#include "easing.h"
#include "level.h"
#include "value.h"

SINEW_BEGIN_DECLARATIONS

typedef enum sinew_event_kind {
    SINEW_EVENT_SET = 1,
    SINEW_EVENT_BIND = 2,
    SINEW_EVENT_TWEEN = 3,
    SINEW_EVENT_RESET = 4,
    SINEW_EVENT_TELEPORT = 5,
    SINEW_EVENT_HIT = 6,
    SINEW_EVENT_IMPULSE = 7,
    SINEW_EVENT_PLAY = 8,
    SINEW_EVENT_INSERT = 9,
    SINEW_EVENT_REMOVE = 10,
    SINEW_EVENT_MOVE = 11,
    SINEW_EVENT_SWAP = 12,
    SINEW_EVENT_ENTER = 13,
    SINEW_EVENT_LEAVE = 14,
    SINEW_EVENT_TRACK = 15,
    SINEW_EVENT_LOD = 16,
    SINEW_EVENT_LAYERS = 17,
    SINEW_EVENT_TAG = 18,
    SINEW_EVENT_PLAY_MOTION = 19,
    SINEW_EVENT_PLACE = 20,
} sinew_event_kind;

/* Changes some settings together. Each replaces all that was at or below its path, and ends any
 * tween there. The modifier keeps its state unless the bones that it moves change. */
typedef struct sinew_set_event {
    const char *modifier;
    const sinew_setting *settings;
    size_t setting_count;
} sinew_set_event;

/* Makes a live setting follow a variable, held to the setting's range. */
typedef struct sinew_bind_event {
    const char *modifier;
    const char *path;
    const char *variable; /* NULL: unbind. */
} sinew_bind_event;

/* Eases a number from its present value: a live setting (modifier and path), or a variable. */
typedef struct sinew_tween_event {
    const char *modifier;
    const char *path;
    const char *variable;
    double to;
    double duration; /* Seconds. */
    sinew_transition transition;
    sinew_ease ease;
    bool then_deactivate; /* Switches the modifier off at the end. */
} sinew_tween_event;

/* For reset (NULL: all), play (starts a modifier that waits for a cue, such as step) and remove. */
typedef struct sinew_modifier_event {
    const char *modifier;
} sinew_modifier_event;

/* Fades an `animate` modifier to one of its motions. A loop that is playing already goes on as it
 * is, and any other motion starts again. */
typedef struct sinew_play_event {
    const char *modifier;
    const char *motion;
    bool has_fade;
    double fade; /* Seconds. If not given, 0.2. */
} sinew_play_event;

typedef enum sinew_teleport_mode {
    SINEW_TELEPORT_KEEP = 0,  /* The swing is carried along. */
    SINEW_TELEPORT_RESET = 1, /* Every modifier restarts. */
} sinew_teleport_mode;

/* This frame's change of root is a jump, not motion. Outside a frame: the next frame's. */
typedef struct sinew_teleport_event {
    sinew_teleport_mode mode;
} sinew_teleport_event;

/* The strength of a hit that gives none in a file or a message. */
#define SINEW_DEFAULT_HIT_STRENGTH 17.0f

typedef struct sinew_hit_event {
    sinew_vec3 direction; /* The way the blow travels, in the world. Any length but zero. */
    float strength;       /* The peak angle of a one-bone reaction: 0 to 3600 degrees. */
    const char *bone;     /* NULL: the hit_reaction's own bone. */
    bool has_point;
    sinew_point point; /* Where it lands, in the world. */
} sinew_hit_event;

typedef struct sinew_impulse_event {
    const char *modifier; /* NULL: every modifier that takes impulses. */
    sinew_vec3 force;     /* World axes, m/s. */
    sinew_vec3 torque;    /* World axes, degrees/s. */
} sinew_impulse_event;

typedef struct sinew_insert_event {
    const sinew_modifier_def *modifier;
    int32_t index; /* -1: last. */
} sinew_insert_event;

typedef struct sinew_move_event {
    const char *modifier;
    int32_t index; /* -1: last. */
} sinew_move_event;

/* Takes on another profile of the same rig. Variables and hit history survive, and so does the
 * state of a modifier that has the same name, type and bones in both. */
typedef struct sinew_swap_event {
    const char *profile;
    double fade; /* Seconds of cross-fade from the old stack. */
} sinew_swap_event;

/* Runs what the profile lists for entering or leaving a state. */
typedef struct sinew_state_event {
    const char *state;
    bool has_duration;
    double duration; /* Seconds; replaces that of each tween in the list. */
} sinew_state_event;

/* Makes a variable follow a bone of any character, as it stood before each batch: a vector gets
 * the bone's world point, a rotation its world rotation. While that character or bone is missing,
 * the variable has no value. Setting the variable ends it. */
typedef struct sinew_track_event {
    const char *variable;
    sinew_character_id character; /* 0: stop, and keep the last value. */
    const char *bone;
    sinew_vec3 offset; /* Along the bone's axes, in that character's metres. */
} sinew_track_event;

typedef struct sinew_event {
    size_t size;
    sinew_event_kind kind;
    union {
        sinew_set_event set;
        sinew_bind_event bind;
        sinew_tween_event tween;
        sinew_modifier_event reset, play, remove;
        sinew_play_event play_motion;
        sinew_teleport_event teleport;
        sinew_hit_event hit;
        sinew_impulse_event impulse;
        sinew_insert_event insert;
        sinew_move_event move;
        sinew_swap_event swap;
        sinew_state_event enter, leave;
        sinew_track_event track;
        sinew_place_event place; /* For its frame's time, and before any frame of the batch runs.
                                  * Outside a frame: for the character's next tick. */
        int32_t lod;     /* 0 to 255. Modifiers whose max_lod is lower are skipped. At first 0. */
        uint32_t layers; /* The bits that a query's mask must meet. At first 1. */
        uint64_t tag;    /* The game's own number, such as a life count, given back in contacts. */
    };
    /* For layers and tag: when they changed, if that was before the world's newest tick. For place:
     * another time than the usual one. */
    double time;
    bool has_time;
    /* For hit: above 0, it is a blast of so many metres, which pushes all of a ragdoll. */
    double blast_radius;
} sinew_event;

/* Begins an initialiser: {SINEW_EVENT(HIT), .hit = {...}}. */
#define SINEW_EVENT(name) .size = sizeof(sinew_event), .kind = SINEW_EVENT_##name

SINEW_END_DECLARATIONS

#endif
