/* Settings as callers write them: a flat list of (path, value). */
#ifndef SINEW_VALUE_H
#define SINEW_VALUE_H

#include "base.h"

SINEW_BEGIN_DECLARATIONS

typedef struct sinew_curve_point {
    float position; /* From 0 to 1, never falling. */
    float value;
} sinew_curve_point;

/* Points joined by straight lines, constant beyond the first and the last. */
typedef struct sinew_curve {
    const sinew_curve_point *points;
    size_t count;
} sinew_curve;

typedef enum sinew_value_kind {
    SINEW_VALUE_NONE = 0, /* A setting goes back to its default; a variable has no value. */
    SINEW_VALUE_BOOL = 1,
    SINEW_VALUE_NUMBER = 2,
    SINEW_VALUE_VECTOR = 3,   /* Three numbers: a vector, a direction or a world point. */
    SINEW_VALUE_ROTATION = 4, /* Four numbers: x, y, z, w. */
    SINEW_VALUE_TEXT = 5,     /* A name, a bone or a choice. */
    SINEW_VALUE_CURVE = 6,
    SINEW_VALUE_LIST = 7,  /* The list is there, and holds only the paths given below it. */
    SINEW_VALUE_GROUP = 8, /* Likewise for a group. Both are implied by any path below them. */
} sinew_value_kind;

typedef struct sinew_value {
    sinew_value_kind kind;
    union {
        double numbers[4];
        double number;
        bool boolean;
        const char *text;
        sinew_curve curve;
    };
} sinew_value;

/* Initialisers for a sinew_value. */
/* clang-format off */
#define SINEW_NONE {.kind = SINEW_VALUE_NONE}
#define SINEW_BOOL(b) {.kind = SINEW_VALUE_BOOL, .boolean = (b)}
#define SINEW_NUMBER(n) {.kind = SINEW_VALUE_NUMBER, .number = (n)}
#define SINEW_VECTOR(x, y, z) {.kind = SINEW_VALUE_VECTOR, .numbers = {(x), (y), (z)}}
#define SINEW_ROTATION(x, y, z, w) {.kind = SINEW_VALUE_ROTATION, .numbers = {(x), (y), (z), (w)}}
#define SINEW_TEXT(t) {.kind = SINEW_VALUE_TEXT, .text = (t)}
#define SINEW_CURVE(points, count) {.kind = SINEW_VALUE_CURVE, .curve = {(points), (count)}}
#define SINEW_LIST {.kind = SINEW_VALUE_LIST}
#define SINEW_GROUP {.kind = SINEW_VALUE_GROUP}
/* clang-format on */

/* One setting of a modifier. A path is names and list indices joined by dots, such as
 * "chains.0.stiffness". Settings may come in any order, each path at most once. */
typedef struct sinew_setting {
    const char *path;
    sinew_value value;
} sinew_setting;

/* Makes a live setting follow a variable. */
typedef struct sinew_binding {
    const char *path;
    const char *variable;
} sinew_binding;

/* One entry of a stack. Beside its type's own settings, it takes those of sinew_common_rows(). */
typedef struct sinew_modifier_def {
    size_t size;
    const char *name; /* Unique in its stack. NULL: the type's name, or else TYPE_2 and so on. */
    const char *type;
    const sinew_setting *settings;
    size_t setting_count;
    const sinew_binding *bindings;
    size_t binding_count;
} sinew_modifier_def;

SINEW_END_DECLARATIONS

#endif
