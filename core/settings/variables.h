/* A character's variables. They are only ever added, so an index stays good across a swap. */
#ifndef SINEW_CORE_SETTINGS_VARIABLES_H
#define SINEW_CORE_SETTINGS_VARIABLES_H

#include <sinew/value.h>

#include "settings/tween.h"

enum { SINEW_NO_VARIABLE = -1 };

/* A bone that a variable follows. */
typedef struct sinew_track {
    sinew_character_id character; /* 0: none. */
    sinew_bone bone;
    uint64_t rig_hash; /* The id may pass to a character of another rig. */
    sinew_vec3 offset;
    sinew_value seen; /* What it showed before the present batch. */
    uint32_t depth;   /* The bone's, when last seen. It decides what looking costs. */
} sinew_track;

typedef struct sinew_variable {
    sinew_value value;
    sinew_value_kind kind;
    sinew_tween tween;
    sinew_track track;
    char name[SINEW_MAX_VARIABLE_NAME + 1];
} sinew_variable;

typedef struct sinew_variables {
    sinew_variable *items;
    size_t count, capacity;
} sinew_variables;

/* The index, or SINEW_NO_VARIABLE with SINEW_NOT_FOUND in error. */
int sinew_variables_find(const sinew_variables *variables, const char *name, const char *field,
                         sinew_error *error);

/* Adds a variable, unless one of that name and kind is there. */
sinew_status sinew_variables_declare(sinew_variables *variables, const sinew_allocator *allocator,
                                     const sinew_variable *variable, sinew_error *error);

/* Checks a value for a variable of that kind, and puts it in its stored form. */
sinew_status sinew_variable_accept(sinew_value_kind kind, sinew_value *value, sinew_error *error);

/* Moves tweens on, and takes what tracks have seen. */
void sinew_variables_advance(sinew_variables *variables, double ticks);

#endif
