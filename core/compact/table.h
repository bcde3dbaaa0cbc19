/* How finely each bone of a rig is quantised, for a precision of one metre. */
#ifndef SINEW_COMPACT_TABLE_H
#define SINEW_COMPACT_TABLE_H

#include <sinew/compact.h>

#include "../shared.h"
#include "../simd.h"

typedef struct sinew_compact_joint {
    sinew_transform rest;
    sinew_bone bone;
    uint16_t depth; /* Ancestors. */
    bool is_leaf;
    double turn_weight; /* Steps in one unit of its rotation's projection, or of its scale. */
    double move_weight; /* Steps in one unit of its translation. */
    double scale_unit;
} sinew_compact_joint;

struct sinew_compact_table {
    sinew_shared shared;
    const sinew_rig *rig;
    sinew_simd simd;
    sinew_compact_joint *joints; /* In the rig's depth-first order. */
    size_t count;
    size_t depth; /* Joints in the longest chain. */
    double root_turn_weight;
    uint32_t fingerprint; /* Of all that the format takes from the rig. */
};

#endif
