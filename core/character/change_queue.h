/* An event takes two steps. When it arrives it is checked against the stack as it will be by then,
 * and becomes changes that hold all the memory they need. Just before a tick the changes are
 * applied, which can neither fail nor allocate. */
#ifndef SINEW_CORE_CHARACTER_CHANGE_QUEUE_H
#define SINEW_CORE_CHARACTER_CHANGE_QUEUE_H

#include "character/instance.h"
#include "definitions/profile.h"

/* Snapshots store these numbers. */
typedef enum sinew_change_kind {
    /* index is a variable's. */
    SINEW_CHANGE_ASSIGN,
    SINEW_CHANGE_TWEEN_VARIABLE,
    SINEW_CHANGE_TRACK,
    /* index is a modifier's, and offset that of one of its controls. */
    SINEW_CHANGE_SET,
    SINEW_CHANGE_BIND,
    SINEW_CHANGE_TWEEN,
    /* index is a modifier's. */
    SINEW_CHANGE_RESET, /* Or -1, for all. */
    SINEW_CHANGE_INSERT,
    SINEW_CHANGE_SWAP_INSERT, /* An insert after a swap, which may inherit from the old stack. */
    SINEW_CHANGE_REPLACE,
    SINEW_CHANGE_REMOVE,
    SINEW_CHANGE_MOVE,
    /* No index. */
    SINEW_CHANGE_SWAP,
    SINEW_CHANGE_CUE,
    SINEW_CHANGE_JUMP,
    SINEW_CHANGE_LOD,
    SINEW_CHANGE_LAYERS,
    SINEW_CHANGE_TAG,
    SINEW_CHANGE_PLAY,
} sinew_change_kind;

/* A sinew_cue while it is still in the world's terms. */
typedef struct sinew_world_cue {
    sinew_cue cue;
    sinew_point point;
    uint64_t listener; /* A modifier's key; 0 for all. */
    float blast_radius;

    /* Set as the tick that takes a hit begins, so never stored. */
    bool has_waited;
    sinew_vec3 bone_origin; /* In the output that the hit landed on. */
} sinew_world_cue;

typedef struct sinew_change {
    sinew_change_kind kind;
    int index;
    size_t offset;
    sinew_instance *instance;     /* Owned until applied. */
    const sinew_profile *profile; /* Likewise. */
    union {
        sinew_value value;
        sinew_tween tween;
        sinew_track track;
        sinew_world_cue cue;
        sinew_play play;
        int other; /* A variable to bind, or an index to move to. */
        double fade_ticks;
        struct {
            uint64_t number; /* For a jump, whether a frame has made it; for a replace, a hash. */
            bool is_dated;   /* For layers and a tag, until the history has them. */
            int64_t date;    /* The last tick with the old ones. */
        };
    };
} sinew_change;

typedef struct sinew_change_queue {
    sinew_change *changes;
    size_t count, capacity;
    size_t due; /* Those before it wait for the next tick; the rest are the present command's. */
} sinew_change_queue;

typedef struct sinew_stack {
    sinew_instance **items;
    size_t count, capacity;
} sinew_stack;

/* A character's stack and profile as they will be once some of its queue has been applied. */
typedef struct sinew_pending_stack {
    sinew_stack stack;
    const sinew_profile *profile;
    sinew_instance *storage[SINEW_MAX_MODIFIERS];
} sinew_pending_stack;

typedef struct sinew_character sinew_character;

void sinew_pending_stack_start(sinew_pending_stack *pending, const sinew_character *character);
void sinew_pending_stack_apply(sinew_pending_stack *pending, const sinew_change *change);

/* Adds a change. If that fails, what the change owns is released. */
sinew_status sinew_change_queue_push(sinew_change_queue *queue, sinew_instance_pool *pool,
                                     const sinew_change *change, sinew_error *error);

/* A push holds only the present command to the limits, so that a frame which would empty a full
 * queue is let in. A command that runs no tick must pass this too. */
sinew_status sinew_change_queue_check_backlog(const sinew_change_queue *queue, sinew_error *error);

/* Takes back, unapplied, all but the first count changes. */
void sinew_change_queue_truncate(sinew_change_queue *queue, sinew_instance_pool *pool,
                                 size_t count);

/* Makes the present command's changes due. */
void sinew_change_queue_commit(sinew_change_queue *queue);

/* Applies the due changes. They stay in the queue, where modifiers find their cues, until
 * sinew_change_queue_discard_due(). */
void sinew_changes_apply(sinew_character *character, sinew_instance_pool *pool);
void sinew_change_queue_discard_due(sinew_change_queue *queue);

void sinew_stack_clear(sinew_stack *stack, sinew_instance_pool *pool);

/* The index of the modifier of that name, or -1 with SINEW_NOT_FOUND in error. */
int sinew_stack_find(const sinew_stack *stack, const char *name, sinew_error *error);

#endif
