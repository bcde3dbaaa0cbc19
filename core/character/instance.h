/* One modifier in one character's stack: a shared, compiled modifier plus what is the character's
 * own, which is its state and whatever it has done to live settings. */
#ifndef SINEW_CORE_CHARACTER_INSTANCE_H
#define SINEW_CORE_CHARACTER_INSTANCE_H

#include "definitions/property_set.h"
#include "settings/variables.h"

/* What has been done to one live setting. An idle control is as good as none, so a command may
 * add controls while it is still being checked. */
typedef struct sinew_control {
    sinew_slot slot;
    int variable;
    bool following;    /* The variable's value is what the settings hold. */
    bool rebound;      /* It was bound to another variable on this tick. */
    bool edited;       /* The edit that built this instance replaced its value. */
    sinew_value value; /* From set or a tween; none if neither. */
    sinew_tween tween;
    char path[SINEW_MAX_PATH + 1];
} sinew_control;

/* An instance as its character's queue will leave it. Scratch for sinew_costs_estimate(). */
typedef struct sinew_pending_cost {
    double effort;
    size_t drivers; /* Bindings and running tweens. */
    bool rebound;
} sinew_pending_cost;

typedef struct sinew_instance {
    const sinew_modifier *modifier;
    const sinew_property_set *properties;

    /* The modifier's own until something writes to them; then they point into own. */
    const char *settings;
    const void *tuning;
    char *own;
    size_t own_capacity;
    bool stale; /* The settings must be derived again. */
    bool needs_tuning;

    sinew_control *controls; /* By offset. */
    size_t control_count, control_capacity;
    uint8_t override_variables[SINEW_MAX_OVERRIDES];

    bool running;     /* If not, state means nothing, and the next step is a first one. */
    uint32_t fading;  /* Ticks until it is fully back from being skipped for its LOD. */
    size_t first_cue; /* On this tick, cues earlier in the queue came before its reset. */
    void *state;
    size_t state_capacity;
    sinew_pending_cost pending_cost;

    /* While it waits in a pool. */
    const sinew_modifier_type *spare_type;
    struct sinew_instance *next_spare;
} sinew_instance;

/* Retired instances keep their memory for the next of the same type, so that swapping between
 * profiles stops allocating. */
typedef struct sinew_instance_pool {
    const sinew_allocator *allocator;
    sinew_instance *spares;
    size_t count;
} sinew_instance_pool;

void sinew_instance_pool_close(sinew_instance_pool *pool);

/* Without controls or properties. NULL if memory runs out. */
sinew_instance *sinew_instance_create(sinew_instance_pool *pool, const sinew_modifier *modifier);
void sinew_instance_retire(sinew_instance_pool *pool, sinew_instance *instance);

/* Gives it settings that it may write to. */
bool sinew_instance_own(sinew_instance *instance, const sinew_allocator *allocator);

/* Finds or adds the control of a live setting. The pointer is good until the next is added. */
sinew_status sinew_instance_control(sinew_instance *instance, const sinew_allocator *allocator,
                                    const char *path, sinew_control **control, sinew_error *error);
sinew_control *sinew_instance_control_at(const sinew_instance *instance, size_t offset);

/* These write through a control that is there, and never allocate. */
void sinew_instance_set(sinew_instance *instance, sinew_control *control, const sinew_value *value);
void sinew_instance_bind(sinew_instance *instance, sinew_control *control, int variable);
void sinew_instance_tween(sinew_instance *instance, sinew_control *control, sinew_tween tween);

/* Takes over old's state if it fits; with edits, also what old's controls held. */
void sinew_instance_inherit(sinew_instance *instance, const sinew_instance *old, bool edits);

/* The start of a tick: tweens advance; then, unless it is skipped, bindings are read. */
void sinew_instance_advance(sinew_instance *instance, double ticks);
void sinew_instance_read_bindings(sinew_instance *instance, const sinew_variables *variables);

/* Copying in two steps, of which only the first can fail and only the second shows. Both need
 * instances of the same modifier. */
bool sinew_instance_reserve_copy(sinew_instance *to, const sinew_instance *from,
                                 const sinew_allocator *allocator);
void sinew_instance_copy(sinew_instance *to, const sinew_instance *from);

/* Brings its settings up to date outside a tick, so that they can be read. */
void sinew_instance_refresh(sinew_instance *instance, const sinew_variables *variables);

static inline const sinew_common_settings *sinew_instance_common(const sinew_instance *instance)
{
    return (const sinew_common_settings *)instance->settings;
}

static inline const char *sinew_instance_name(const sinew_instance *instance)
{
    return instance->modifier->header.name;
}

#endif
