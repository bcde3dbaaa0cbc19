/* Builds a tree from the top. A large range is split by the surface area heuristic, judged on a
 * sample, so that each further level costs only one pass. A small one is split by rank into full
 * leaves and full nodes, which keeps the tree small. */

#include "level/tree.h"

#include "support/memory.h"

enum { LEAF = 4, SMALL = 64, SAMPLES = 64, BINS = 8 };

/* Below this depth ranges are halved as they lie, which bounds the depth and the time for items
 * that were placed to defeat the heuristic. */
enum { JUDGED_DEPTH = SINEW_TREE_DEPTH - 12 };

typedef struct builder {
    sinew_tree *tree;
    const sinew_allocator *allocator;
    sinew_bounds *items;
    bool has_failed;
} builder;

typedef struct range {
    size_t first, count;
} range;

/* Twice an item's centre. */
static sinew_vec4 middle(const sinew_bounds *item)
{
    return item->low + item->high;
}

static sinew_bounds bound_middles(const sinew_bounds *items, size_t count)
{
    sinew_bounds all = sinew_bounds_empty();
    for (size_t i = 0; i < count; i++) {
        all = sinew_bounds_unite(all, (sinew_bounds){middle(&items[i]), middle(&items[i])});
    }
    return all;
}

static float half_area(sinew_bounds bounds)
{
    sinew_vec4 size = bounds.high - bounds.low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

/* What takes an offset within size to just under steps. */
static float scale_to(float steps, float size)
{
    return size > 1e-30f ? 0.999f * steps / size : 0;
}

/* ---- Small ranges ---- */

/* Along their longest axis. Counting each one's rank has no branch to mispredict. */
static void sort_small(sinew_bounds *items, size_t count)
{
    enum { WIDE = 8, STEPS = INT16_MAX / SMALL };
    typedef int16_t keys8 __attribute__((vector_size(2 * WIDE)));
    sinew_bounds all = bound_middles(items, count), copies[SMALL];
    sinew_vec4 size = all.high - all.low;
    int axis = size[0] >= size[1] && size[0] >= size[2] ? 0 : size[1] >= size[2] ? 1 : 2;
    float low = all.low[axis], scale = scale_to(STEPS, size[axis]);
    int16_t keys[SMALL] = {0}, ranks[SMALL];
    for (size_t i = 0; i < count; i++) {
        copies[i] = items[i];
        int step = (int)((items[i].low[axis] + items[i].high[axis] - low) * scale);
        keys[i] = (int16_t)(step * SMALL + (int)i);
    }
    for (size_t first = 0; first < count; first += WIDE) {
        keys8 these, below = {0};
        memcpy(&these, &keys[first], sizeof these);
        for (size_t i = 0; i < count; i++) {
            below -= these > keys[i];
        }
        memcpy(&ranks[first], &below, sizeof below);
    }
    for (size_t i = 0; i < count; i++) {
        items[ranks[i]] = copies[i];
    }
}

/* ---- Large ranges ---- */

typedef struct plane {
    int axis;
    float middle, cost;
} plane;

static void try_axis(const sinew_bounds *samples, const sinew_bounds *middles, int axis,
                     plane *best)
{
    float low = middles->low[axis], scale = scale_to(BINS, middles->high[axis] - low);
    sinew_bounds bins[BINS], above[BINS];
    int counts[BINS] = {0};
    for (int bin = 0; bin < BINS; bin++) {
        bins[bin] = sinew_bounds_empty();
    }
    for (size_t i = 0; i < SAMPLES; i++) {
        int bin = (int)((samples[i].low[axis] + samples[i].high[axis] - low) * scale);
        bins[bin] = sinew_bounds_unite(bins[bin], samples[i]);
        counts[bin]++;
    }
    above[BINS - 1] = bins[BINS - 1];
    for (int bin = BINS - 2; bin > 0; bin--) {
        above[bin] = sinew_bounds_unite(above[bin + 1], bins[bin]);
    }
    sinew_bounds below = bins[0];
    for (int bin = 1, count = counts[0]; bin < BINS && count < SAMPLES; count += counts[bin++]) {
        float cost =
            half_area(below) * (float)count + half_area(above[bin]) * (float)(SAMPLES - count);
        if (cost < best->cost) {
            *best = (plane){axis, low + (float)bin / scale, cost};
        }
        below = sinew_bounds_unite(below, bins[bin]);
    }
}

static plane choose_plane(const sinew_bounds *items, size_t count)
{
    /* An even stride could fall in step with the rows of a grid. */
    sinew_bounds samples[SAMPLES];
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint64_t share = i << 16 | (i * 0x9e3779b9U) >> 16;
        samples[i] = items[share * count / (SAMPLES << 16)];
    }
    sinew_bounds middles = bound_middles(samples, SAMPLES);
    plane best = {0, __builtin_inff(), __builtin_inff()};
    for (int axis = 0; axis < 3; axis++) {
        try_axis(samples, &middles, axis, &best);
    }
    return best;
}

/* Returns how many it has put first. */
static size_t partition(sinew_bounds *items, size_t count, plane by)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_below = items[i].low[by.axis] + items[i].high[by.axis] < by.middle;
        sinew_bounds item = items[i];
        items[i] = items[below];
        items[below] = item;
        below += is_below;
    }
    return below;
}

/* ---- Nodes ---- */

/* The most items that a full child of so small a range holds. */
static size_t share_of(size_t count)
{
    return count > (size_t)4 * LEAF ? (size_t)4 * LEAF : LEAF;
}

/* Returns how many go to the first part. */
static size_t split(sinew_bounds *items, size_t count, int depth)
{
    if (count <= SMALL) {
        size_t share = share_of(count);
        sort_small(items, count);
        return (count + share - 1) / share / 2 * share;
    }
    size_t below = depth < JUDGED_DEPTH ? partition(items, count, choose_plane(items, count)) : 0;
    return below > 0 && below < count ? below : count / 2;
}

static void split_in_four(sinew_bounds *items, range whole, int depth, range *parts)
{
    parts[0] = whole;
    for (size_t count = 1; count < 4; count++) {
        range *largest = parts;
        for (range *part = parts + 1; part < parts + count; part++) {
            largest = part->count > largest->count ? part : largest;
        }
        if (largest->count <= share_of(whole.count)) {
            break;
        }
        size_t below = split(&items[largest->first], largest->count, depth);
        parts[count] = (range){largest->first + below, largest->count - below};
        largest->count = below;
    }
}

static uint32_t build_child(builder *b, range whole, int depth, sinew_bounds *bounds)
{
    sinew_tree *tree = b->tree;
    *bounds = sinew_bounds_empty();
    if (whole.count <= LEAF) {
        for (size_t i = whole.first; i < whole.first + whole.count; i++) {
            tree->order[i] = (uint32_t)b->items[i].low[3];
            *bounds = sinew_bounds_unite(*bounds, b->items[i]);
        }
        return (uint32_t)(whole.first * 8 + whole.count);
    }
    size_t index = tree->node_count;
    b->has_failed =
        b->has_failed || !sinew_reserve(b->allocator, &tree->nodes, &tree->node_capacity, index + 1,
                                        sizeof *tree->nodes);
    if (b->has_failed) {
        return 0;
    }
    tree->node_count++;
    range parts[4] = {{0}};
    split_in_four(b->items, whole, depth, parts);
    sinew_tree_node node;
    for (size_t lane = 0; lane < 4; lane++) {
        sinew_bounds part;
        node.children[lane] = build_child(b, parts[lane], depth + 1, &part);
        sinew_tree_set_bounds(&node, lane, part);
        *bounds = sinew_bounds_unite(*bounds, part);
    }
    tree->nodes[index] = node;
    return (uint32_t)(index * 8);
}

bool sinew_tree_build(sinew_tree *tree, const sinew_allocator *allocator, sinew_bounds *items,
                      size_t count)
{
    builder b = {tree, allocator, items};
    tree->node_count = 0;
    tree->item_count = count;
    tree->root = build_child(&b, (range){0, count}, 0, &tree->bounds);
    return !b.has_failed;
}
