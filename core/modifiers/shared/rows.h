/* Rows that several modifier types share, and what their values mean. */
#ifndef SINEW_CORE_MODIFIERS_SHARED_ROWS_H
#define SINEW_CORE_MODIFIERS_SHARED_ROWS_H

#include <sinew/modifier.h>

/* A transform in the world. It counts as given if its translation or its rotation is. */
typedef struct sinew_anchor {
    sinew_point translation;
    sinew_quat rotation;
    bool has_translation, has_rotation;
} sinew_anchor;

extern const sinew_row sinew_anchor_rows[];
extern const sinew_row sinew_point_anchor_rows[]; /* Only the translation. */

static inline bool sinew_anchor_is_given(const sinew_anchor *anchor)
{
    return anchor->has_translation || anchor->has_rotation;
}

/* In skeleton space, and rigid. */
sinew_affine sinew_anchor_frame(const sinew_step *step, const sinew_anchor *anchor);

/* Makes the plan a single sinew_bone: the one given at field, else the one that plays role. */
sinew_status sinew_plan_bone(sinew_build *build, sinew_bone given, const char *field,
                             const char *role);

#endif
