/* Walks a tree nearest first. It is inlined into each search, together with that search's three
 * functions. */
#ifndef SINEW_CORE_LEVEL_TREE_WALK_H
#define SINEW_CORE_LEVEL_TREE_WALK_H

#include "level/tree.h"

#ifdef __OPTIMIZE_SIZE__
#define WALK_INLINE static inline
#else
#define WALK_INLINE static inline __attribute__((always_inline))
#endif

enum { NODE_COST = 12, LEAF_COST = 35 };

/* No more than the distance to anything in each of four boxes, and a bit for each that is worth a
 * visit. */
typedef struct box_distances {
    sinew_vec4 distances;
    unsigned lanes;
} box_distances;

typedef struct tree_walker {
    box_distances (*measure)(const void *search, const sinew_four_bounds *boxes, float limit);
    sinew_bounds (*bound)(const void *search, uint32_t item);
    void (*visit)(void *search, uint32_t item);
} tree_walker;

typedef struct walk_entry {
    float distance;
    uint32_t child;
} walk_entry;

/* A bit for each lane in which a is at most b. */
WALK_INLINE unsigned lanes_at_most(sinew_vec4 a, sinew_vec4 b)
{
    __typeof__(a <= b) within = a <= b;
#if defined(__x86_64__)
    return (unsigned)__builtin_ia32_movmskps((sinew_vec4)within);
#else
    return (unsigned)((within[0] & 1) | (within[1] & 2) | (within[2] & 4) | (within[3] & 8));
#endif
}

WALK_INLINE sinew_vec4 all_lanes(float x)
{
    return (sinew_vec4){x, x, x, x};
}

WALK_INLINE void transpose(sinew_vec4 a, sinew_vec4 b, sinew_vec4 c, sinew_vec4 d, sinew_vec4 *xyz)
{
    sinew_vec4 ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    sinew_vec4 cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
    xyz[0] = __builtin_shufflevector(ab, cd, 0, 1, 4, 5);
    xyz[1] = __builtin_shufflevector(ab, cd, 2, 3, 6, 7);
    xyz[2] = __builtin_shufflevector(__builtin_shufflevector(a, b, 2, 6, 3, 7),
                                     __builtin_shufflevector(c, d, 2, 6, 3, 7), 0, 1, 4, 5);
}

/* A leaf stores no boxes for its items, since making them is cheaper than fetching them. */
WALK_INLINE void walk_leaf(const sinew_tree *tree, uint32_t leaf, tree_walker walker, void *search,
                           const float *limit)
{
    const uint32_t *items = &tree->order[leaf / 8];
    uint32_t last = leaf % 8 - 1;
    if (last == 0) {
        walker.visit(search, items[0]);
        return;
    }
    sinew_bounds a = walker.bound(search, items[0]), b = walker.bound(search, items[1]);
    sinew_bounds c = walker.bound(search, items[last & 2]), d = walker.bound(search, items[last]);
    sinew_four_bounds boxes;
    transpose(a.low, b.low, c.low, d.low, &boxes.sides[0]);
    transpose(a.high, b.high, c.high, d.high, &boxes.sides[3]);
    box_distances near = walker.measure(search, &boxes, *limit);
    for (unsigned lanes = near.lanes & ((2U << last) - 1); lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        if (near.distances[lane] <= *limit) {
            walker.visit(search, items[lane]);
        }
    }
}

/* While the boxes are measured, since a large tree is mostly out of the nearest caches. */
WALK_INLINE void prefetch_children(const sinew_tree *tree, const sinew_tree_node *node)
{
    if (node->children[0] % 8 != 0) {
        __builtin_prefetch(&tree->order[node->children[0] / 8]);
        return;
    }
    for (int lane = 0; lane < 4; lane++) {
        const sinew_tree_node *child = &tree->nodes[node->children[lane] / 8];
        __builtin_prefetch(&child->bounds.sides[2]);
        __builtin_prefetch(child->children);
    }
}

/* Visits the items whose boxes are within *limit, which is finite and which visits may lower. It
 * takes its cost from *effort, and gives up once that is below zero. */
WALK_INLINE void walk_tree(const sinew_tree *tree, tree_walker walker, void *search,
                           const float *limit, int64_t *effort)
{
    walk_entry stack[3 * SINEW_TREE_DEPTH + 4], *top = stack;
    uint32_t child = tree->root;
    while (tree->item_count > 0 && *effort >= 0) {
        if (child % 8 != 0) {
            *effort -= LEAF_COST;
            walk_leaf(tree, child, walker, search, limit);
        } else {
            const sinew_tree_node *node = &tree->nodes[child / 8];
            *effort -= NODE_COST;
            prefetch_children(tree, node);
            box_distances near = walker.measure(search, &node->bounds, *limit);
            unsigned lanes = near.lanes;
            if (lanes && !(lanes & (lanes - 1))) {
                child = node->children[__builtin_ctz(lanes)];
                continue;
            }
            for (walk_entry *first = top; lanes; lanes &= lanes - 1) {
                int lane = __builtin_ctz(lanes);
                walk_entry entry = {near.distances[lane], node->children[lane]}, *place = top++;
                for (; place > first && place[-1].distance < entry.distance; place--) {
                    *place = place[-1];
                }
                *place = entry;
            }
        }
        do {
            if (top == stack) {
                return;
            }
        } while ((--top)->distance > *limit);
        child = top->child;
    }
}

#endif
