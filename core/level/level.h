/* A world's level: where its pieces are, and a tree over them.
 *
 * A search that runs out of effort has an answer that depends on the tree. So the tree follows from
 * the pieces and their paths alone, however and whenever it was last built. */
#ifndef SINEW_CORE_LEVEL_LEVEL_H
#define SINEW_CORE_LEVEL_LEVEL_H

#include "base/cost_budget.h"
#include "definitions/name_table.h"
#include "level/path.h"
#include "level/piece.h"

typedef struct sinew_level {
    const sinew_name_table *pieces; /* The world's. */
    sinew_path **paths;             /* One for each, in their order; NULL for most. */
    size_t count, capacity;
    uint32_t strays; /* Places far from their pieces' homes, since those were last set. */

    /* The rest follows from the above, unless it is stale. */
    bool is_stale;
    uint32_t layers; /* Of all pieces. */
    sinew_tree tree;
    sinew_bounds *bounds; /* Of each piece, over its whole path. */
    uint32_t *holders;    /* For each piece and then each node: its node times four, plus a lane. */
    size_t order_capacity, bounds_capacity, holder_capacity;
} sinew_level;

static inline const sinew_piece *sinew_level_piece(const sinew_level *level, size_t index)
{
    return (const sinew_piece *)level->pieces->items[index];
}

/* NULL if the piece is where it was put. */
static inline sinew_path *sinew_level_path(const sinew_level *level, size_t index)
{
    sinew_path *path = level->paths[index];
    return path && path->count > 0 ? path : NULL;
}

sinew_waypoint sinew_level_locate(const sinew_level *level, size_t index, double position);

/* Neither changes a result. The first makes room for so many pieces, and the second for so many
 * waypoints of one. */
bool sinew_level_reserve(sinew_level *level, const sinew_allocator *allocator, size_t count);
bool sinew_level_reserve_path(sinew_level *level, const sinew_allocator *allocator, size_t index,
                              size_t length);
void sinew_level_close(sinew_level *level, const sinew_allocator *allocator);

/* After the table of pieces has got a new one at that index, and before it loses one. */
void sinew_level_note_put(sinew_level *level, const sinew_allocator *allocator, size_t index);
void sinew_level_note_drop(sinew_level *level, const sinew_allocator *allocator, size_t index);

/* The piece's path has been reserved. */
void sinew_level_place(sinew_level *level, size_t index, sinew_waypoint waypoint,
                       uint32_t tick_rate, uint32_t history_ticks);

/* Drops the waypoints that only times before position need. */
void sinew_level_forget(sinew_level *level, double position);

/* Builds the tree if it is stale, and returns what that cost. It never allocates. */
sinew_cost sinew_level_refresh(sinew_level *level);

/* The copy comes before that of the table of pieces. */
bool sinew_level_reserve_copy(sinew_level *to, const sinew_allocator *allocator,
                              const sinew_level *from);
void sinew_level_copy(sinew_level *to, const sinew_level *from);

#endif
