/* A bounding volume hierarchy with four children to a node. One is over each mesh's triangles, and
 * one over a world's pieces. The same items in the same order give the same tree everywhere. */
#ifndef SINEW_CORE_LEVEL_TREE_H
#define SINEW_CORE_LEVEL_TREE_H

#include "simd/vec4.h"

enum { SINEW_TREE_DEPTH = 32 };

/* In an item that a tree is built from, the fourth float of low is the item's number. */
typedef struct sinew_bounds {
    sinew_vec4 low, high;
} sinew_bounds;

static inline sinew_bounds sinew_bounds_empty(void)
{
    const float most = __builtin_inff();
    return (sinew_bounds){{most, most, most, most}, {-most, -most, -most, -most}};
}

static inline sinew_bounds sinew_bounds_unite(sinew_bounds a, sinew_bounds b)
{
    return (sinew_bounds){sinew_vec4_min(a.low, b.low), sinew_vec4_max(a.high, b.high)};
}

/* Four boxes, one in each lane: low x, y and z, then high x, y and z. */
typedef struct sinew_four_bounds {
    sinew_vec4 sides[6];
} sinew_four_bounds;

/* A child is a node's index times eight; or for a leaf, its first place in order times eight plus
 * its one to four items. One that is missing is 0, with empty bounds. */
typedef struct sinew_tree_node {
    sinew_four_bounds bounds;
    uint32_t children[4];
} sinew_tree_node;

typedef struct sinew_tree {
    sinew_tree_node *nodes;
    size_t node_count, node_capacity;
    uint32_t *order; /* The items' numbers, leaf by leaf. */
    size_t item_count;
    uint32_t root; /* A child. */
    sinew_bounds bounds;
} sinew_tree;

static inline void sinew_tree_set_bounds(sinew_tree_node *node, size_t lane, sinew_bounds bounds)
{
    for (int axis = 0; axis < 3; axis++) {
        node->bounds.sides[axis][lane] = bounds.low[axis];
        node->bounds.sides[3 + axis][lane] = bounds.high[axis];
    }
}

/* With room for so many nodes, a build cannot fail. */
static inline size_t sinew_tree_most_nodes(size_t items)
{
    return items / 3 + 1;
}

/* Shuffles the items. order must have room for them; the nodes grow as they must. False if memory
 * runs out. */
bool sinew_tree_build(sinew_tree *tree, const sinew_allocator *allocator, sinew_bounds *items,
                      size_t count);

#endif
