/* Carries poses between a game's skeleton and a rig of the same shape. Importers differ in the
 * nodes that they keep, in names, in bones' axes and in the unit; the two rest poses tell how. */
#ifndef SINEW_CLIENT_BONE_MAP_H
#define SINEW_CLIENT_BONE_MAP_H

#include "support/memory.h"

#include <sinew/rig.h>

/* One bone that both have. Its local transform on the other side is before * gap * own * after. */
typedef struct sinew_bone_pair {
    sinew_bone from, to;
    const sinew_bone *gap; /* Its nearest ancestors that the other side lacks, parent first. */
    size_t gap_count;
    const sinew_affine *before_and_after; /* NULL if the bits can be copied. */
} sinew_bone_pair;

/* One direction. */
typedef struct sinew_bone_pairs {
    sinew_bone_pair *items;
    size_t count;
    size_t copy_count; /* So many of the first pairs only copy the bone of their own index. */
    sinew_affine root; /* The target's skeleton space, in the source's. */
    bool has_same_root;
} sinew_bone_pairs;

typedef struct sinew_bone_map {
    sinew_bone_pairs to_rig, to_skeleton;
} sinew_bone_map;

/* The map lives in the arena, and needs neither rig afterwards. */
sinew_status sinew_bone_map_make(const sinew_rig *skeleton, const sinew_rig *rig,
                                 sinew_arena *arena, sinew_bone_map *map, sinew_error *error);

sinew_transform sinew_bone_pair_convert(const sinew_bone_pair *pair, const sinew_transform *from);

static inline void sinew_bone_pair_carry(const sinew_bone_pair *pair, const sinew_transform *from,
                                         sinew_transform *to)
{
    to[pair->to] = pair->before_and_after ? sinew_bone_pair_convert(pair, from) : from[pair->from];
}

/* Whether the pair reads any bone that is marked. */
static inline bool sinew_bone_pair_reads(const sinew_bone_pair *pair, const bool *marks)
{
    bool reads = marks[pair->from];
    for (size_t i = 0; i < pair->gap_count; i++) {
        reads |= marks[pair->gap[i]];
    }
    return reads;
}

sinew_placement sinew_bone_pairs_root(const sinew_bone_pairs *pairs, const sinew_placement *root);

#endif
