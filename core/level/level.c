/* A place only refits the boxes above its piece. Once enough places have gone far from where the
 * tree was built for, it is built again. */

#include "level/level.h"

enum { REFRESH_COST = 120, PIECES_PER_STRAY = 8, LEAST_STRAYS = 8 };
#define STRAY_DISTANCE 4.0

sinew_waypoint sinew_level_locate(const sinew_level *level, size_t index, double position)
{
    const sinew_path *path = sinew_level_path(level, index);
    const sinew_piece_def *def = &sinew_level_piece(level, index)->def;
    return path ? sinew_path_at(path, position)
                : (sinew_waypoint){SINEW_EARLIEST, def->translation, def->rotation, true};
}

/* ---- Memory ---- */

bool sinew_level_reserve(sinew_level *level, const sinew_allocator *allocator, size_t count)
{
    sinew_tree *tree = &level->tree;
    size_t nodes = count > 0 ? sinew_tree_most_nodes(count) : 0;
    return sinew_reserve(allocator, &level->paths, &level->capacity, count, sizeof(sinew_path *)) &&
           sinew_reserve(allocator, &level->bounds, &level->bounds_capacity, count,
                         sizeof *level->bounds) &&
           sinew_reserve(allocator, &level->holders, &level->holder_capacity, count + nodes,
                         sizeof *level->holders) &&
           sinew_reserve(allocator, &tree->order, &level->order_capacity, count,
                         sizeof *tree->order) &&
           sinew_reserve(allocator, &tree->nodes, &tree->node_capacity, nodes, sizeof *tree->nodes);
}

bool sinew_level_reserve_path(sinew_level *level, const sinew_allocator *allocator, size_t index,
                              size_t length)
{
    if (!level->paths[index]) {
        level->paths[index] = sinew_allocate(allocator, 1, sizeof(sinew_path));
    }
    sinew_path *path = level->paths[index];
    return path && sinew_reserve(allocator, &path->waypoints, &path->capacity, length,
                                 sizeof *path->waypoints);
}

static void release_path(sinew_level *level, const sinew_allocator *allocator, size_t index)
{
    sinew_path *path = level->paths[index];
    if (path) {
        sinew_release(allocator, path->waypoints, path->capacity, sizeof *path->waypoints);
        sinew_release(allocator, path, 1, sizeof *path);
        level->paths[index] = NULL;
    }
}

void sinew_level_close(sinew_level *level, const sinew_allocator *allocator)
{
    for (size_t i = 0; i < level->capacity; i++) {
        release_path(level, allocator, i);
    }
    sinew_release(allocator, level->paths, level->capacity, sizeof(sinew_path *));
    sinew_release(allocator, level->bounds, level->bounds_capacity, sizeof *level->bounds);
    sinew_release(allocator, level->holders, level->holder_capacity, sizeof *level->holders);
    sinew_release(allocator, level->tree.order, level->order_capacity, sizeof(uint32_t));
    sinew_release(allocator, level->tree.nodes, level->tree.node_capacity, sizeof(sinew_tree_node));
}

void sinew_level_note_put(sinew_level *level, const sinew_allocator *allocator, size_t index)
{
    if (level->count < level->pieces->count) {
        release_path(level, allocator, level->count);
        memmove(&level->paths[index + 1], &level->paths[index],
                (level->count++ - index) * sizeof(sinew_path *));
        level->paths[index] = NULL;
    }
    release_path(level, allocator, index);
    level->is_stale = true;
}

void sinew_level_note_drop(sinew_level *level, const sinew_allocator *allocator, size_t index)
{
    release_path(level, allocator, index);
    memmove(&level->paths[index], &level->paths[index + 1],
            (--level->count - index) * sizeof(sinew_path *));
    level->paths[level->count] = NULL;
    level->strays = level->count > 0 ? level->strays : 0;
    level->is_stale = true;
}

/* ---- The tree ---- */

/* Round a box of that half size whose centre is anywhere from low to high, whatever the rounding.
 */
static sinew_bounds bounds_between(sinew_point low, sinew_point high, sinew_point half)
{
    sinew_point size = point_add(point_max(point_abs(low), point_abs(high)), half);
    double slack = (size.x + size.y + size.z) * 0x1p-22 + 1e-6;
    half = point_add(half, (sinew_point){slack, slack, slack});
    return (sinew_bounds){sinew_vec4_of(point_rounded(point_sub(low, half))),
                          sinew_vec4_of(point_rounded(point_add(high, half)))};
}

/* For a piece turned as axes are, whose origin is anywhere from low to high. */
static sinew_bounds bounds_turned(const sinew_piece *piece, const sinew_axes *axes, sinew_point low,
                                  sinew_point high)
{
    sinew_axes sizes = {point_abs(axes->x), point_abs(axes->y), point_abs(axes->z)};
    sinew_point centre = axes_vector_out(axes, piece->centre);
    return bounds_between(point_add(low, centre), point_add(high, centre),
                          axes_vector_out(&sizes, piece->half));
}

static sinew_bounds bounds_of(const sinew_level *level, size_t index)
{
    const sinew_piece *piece = sinew_level_piece(level, index);
    const sinew_path *path = sinew_level_path(level, index);
    if (!path) {
        return bounds_turned(piece, &piece->axes, piece->axes.origin, piece->axes.origin);
    }
    if (path->turns) {
        double reach = point_length(point_add(point_abs(piece->centre), piece->half));
        return bounds_between(path->low, path->high, (sinew_point){reach, reach, reach});
    }
    sinew_axes axes = axes_from(path->low, path->waypoints[0].rotation);
    return bounds_turned(piece, &axes, path->low, path->high);
}

static sinew_bounds bounds_of_child(const sinew_level *level, uint32_t child)
{
    sinew_bounds all = sinew_bounds_empty();
    for (uint32_t i = 0; i < child % 8; i++) {
        all = sinew_bounds_unite(all, level->bounds[level->tree.order[child / 8 + i]]);
    }
    for (size_t lane = 0; child % 8 == 0 && lane < 4; lane++) {
        const sinew_vec4 *sides = level->tree.nodes[child / 8].bounds.sides;
        all = sinew_bounds_unite(all,
                                 (sinew_bounds){{sides[0][lane], sides[1][lane], sides[2][lane]},
                                                {sides[3][lane], sides[4][lane], sides[5][lane]}});
    }
    return all;
}

static void refit(sinew_level *level, size_t index)
{
    if (level->is_stale) {
        return;
    }
    level->bounds[index] = bounds_of(level, index);
    for (size_t at = index; level->tree.node_count > 0 && at != level->count;) {
        uint32_t holder = level->holders[at];
        sinew_tree_node *node = &level->tree.nodes[holder / 4];
        sinew_tree_set_bounds(node, holder % 4, bounds_of_child(level, node->children[holder % 4]));
        at = level->count + holder / 4;
    }
}

/* From the last node, since children come after their parents. */
static void fit_nodes(sinew_level *level)
{
    for (size_t holder = 4 * level->tree.node_count; holder-- > 0;) {
        sinew_tree_node *node = &level->tree.nodes[holder / 4];
        uint32_t child = node->children[holder % 4];
        if (child == 0) {
            continue;
        }
        sinew_tree_set_bounds(node, holder % 4, bounds_of_child(level, child));
        if (child % 8 == 0) {
            level->holders[level->count + child / 8] = (uint32_t)holder;
        }
        for (uint32_t i = 0; i < child % 8; i++) {
            level->holders[level->tree.order[child / 8 + i]] = (uint32_t)holder;
        }
    }
}

static sinew_point home_of(const sinew_level *level, size_t index)
{
    const sinew_path *path = sinew_level_path(level, index);
    return path ? path->home : sinew_level_piece(level, index)->axes.origin;
}

sinew_cost sinew_level_refresh(sinew_level *level)
{
    if (!level->is_stale) {
        return 0;
    }
    level->layers = 0;
    for (size_t i = 0; i < level->count; i++) {
        const sinew_piece *piece = sinew_level_piece(level, i);
        sinew_point home = home_of(level, i);
        level->bounds[i] = bounds_turned(piece, &piece->axes, home, home);
        level->bounds[i].low[3] = (float)i;
        level->layers |= piece->def.layers;
    }
    sinew_tree_build(&level->tree, NULL, level->bounds, level->count);
    for (size_t i = 0; i < level->count; i++) {
        level->bounds[i] = bounds_of(level, i);
    }
    fit_nodes(level);
    level->is_stale = false;
    return level->count * REFRESH_COST;
}

/* ---- Moving pieces ---- */

static void move_homes(sinew_level *level)
{
    for (size_t i = 0; i < level->count; i++) {
        sinew_path *path = sinew_level_path(level, i);
        if (path) {
            path->home = path->waypoints[path->count - 1].translation;
        }
    }
    level->strays = 0;
    level->is_stale = true;
}

void sinew_level_place(sinew_level *level, size_t index, sinew_waypoint waypoint,
                       uint32_t tick_rate, uint32_t history_ticks)
{
    sinew_path *path = level->paths[index];
    if (path->count == 0) {
        path->waypoints[0] = sinew_level_locate(level, index, SINEW_LATEST);
        path->home = path->waypoints[0].translation;
        path->count = 1;
        sinew_path_measure(path);
    }
    sinew_path_add(path, waypoint, tick_rate, history_ticks);
    level->strays += point_length(point_sub(waypoint.translation, path->home)) > STRAY_DISTANCE;
    if (level->strays > LEAST_STRAYS + level->count / PIECES_PER_STRAY) {
        move_homes(level);
    }
    refit(level, index);
}

void sinew_level_forget(sinew_level *level, double position)
{
    for (size_t i = 0; i < level->count; i++) {
        sinew_path *path = sinew_level_path(level, i);
        if (path && sinew_path_forget(path, position)) {
            refit(level, i);
        }
    }
}

/* ---- Copying ---- */

bool sinew_level_reserve_copy(sinew_level *to, const sinew_allocator *allocator,
                              const sinew_level *from)
{
    bool reserved = sinew_level_reserve(to, allocator, from->count);
    for (size_t i = 0; reserved && i < from->count; i++) {
        const sinew_path *path = sinew_level_path(from, i);
        reserved = !path || sinew_level_reserve_path(to, allocator, i, path->capacity);
    }
    return reserved;
}

static bool same_point(sinew_point a, sinew_point b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static void copy_path(sinew_path *to, const sinew_path *from)
{
    sinew_path own = *to;
    *to = from ? *from : (sinew_path){0};
    to->waypoints = own.waypoints;
    to->capacity = own.capacity;
    if (from) {
        memcpy(to->waypoints, from->waypoints, from->count * sizeof *to->waypoints);
    }
}

/* A rollback seldom undoes a put or a new home, so it mostly keeps its tree. */
void sinew_level_copy(sinew_level *to, const sinew_level *from)
{
    to->is_stale = to->is_stale || to->count != from->count ||
                   (to->count > 0 && memcmp(to->pieces->items, from->pieces->items,
                                            to->count * sizeof(void *)) != 0);
    for (size_t i = 0; i < from->count; i++) {
        if (to->paths[i]) {
            to->is_stale = to->is_stale || !same_point(home_of(to, i), home_of(from, i));
            copy_path(to->paths[i], sinew_level_path(from, i));
            refit(to, i);
        }
    }
    to->count = from->count;
    to->strays = from->strays;
}
