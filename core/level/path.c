#include "level/path.h"

#include "math/elementary.h"
#include "math/placement.h"

#include <string.h>

/* A path keeps some ticks more than the history, for places that run ahead of the characters. It
 * has room for more again, so that old waypoints leave many at a time. */
enum { TICKS_AHEAD = 18, SPARE = 32 };

#define LONGEST_MOTION 0.125 /* Seconds between two places. */

size_t sinew_path_length(uint32_t history_ticks)
{
    return history_ticks + TICKS_AHEAD + SPARE;
}

static bool same_rotation(sinew_quat a, sinew_quat b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

static void include(sinew_path *path, const sinew_waypoint *waypoint)
{
    path->low = point_min(path->low, waypoint->translation);
    path->high = point_max(path->high, waypoint->translation);
    path->turns |= !same_rotation(waypoint->rotation, path->waypoints[0].rotation);
}

void sinew_path_measure(sinew_path *path)
{
    path->low = path->high = path->waypoints[0].translation;
    path->turns = false;
    for (size_t i = 1; i < path->count; i++) {
        include(path, &path->waypoints[i]);
    }
}

static void drop_first(sinew_path *path, size_t count)
{
    path->count -= count;
    memmove(path->waypoints, path->waypoints + count, path->count * sizeof *path->waypoints);
}

static double tick_of(double position)
{
    return position > SINEW_EARLIEST ? -sinew_floor(-position) : position;
}

void sinew_path_add(sinew_path *path, sinew_waypoint waypoint, uint32_t tick_rate,
                    uint32_t history_ticks)
{
    size_t had = path->count;
    const sinew_waypoint *last = &path->waypoints[had - 1];
    while (last > path->waypoints && last->position > waypoint.position) {
        last--;
    }
    double gap = waypoint.position - last->position;
    waypoint.is_jump |= gap > greater(1, LONGEST_MOTION * tick_rate);
    path->count = (size_t)(last - path->waypoints) + 1;
    if (tick_of(last->position) >= tick_of(waypoint.position)) {
        waypoint.is_jump |= last->is_jump;
        path->count--;
    }
    if (path->count == sinew_path_length(history_ticks)) {
        drop_first(path, SPARE);
    }
    path->waypoints[path->count++] = waypoint;
    if (path->count > had) {
        include(path, &waypoint);
    } else {
        sinew_path_measure(path);
    }
}

/* The index of the first waypoint at or after position, or the count. */
static size_t find(const sinew_path *path, double position)
{
    size_t low = 0, high = path->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (path->waypoints[middle].position < position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool sinew_path_forget(sinew_path *path, double position)
{
    size_t next = find(path, position);
    if (next > 1) {
        drop_first(path, next - 1);
        sinew_path_measure(path);
    }
    return next > 1;
}

sinew_waypoint sinew_path_at(const sinew_path *path, double position)
{
    const sinew_waypoint *last = &path->waypoints[path->count - 1];
    if (position >= last->position) {
        return *last;
    }
    const sinew_waypoint *b = &path->waypoints[find(path, position)];
    if (b == path->waypoints || b->position == position) {
        return *b;
    }
    sinew_waypoint a = b[-1];
    if (!b->is_jump) {
        double share = (position - a.position) / (b->position - a.position);
        a.translation = sinew_point_lerp(a.translation, b->translation, share);
        if (!same_rotation(a.rotation, b->rotation)) {
            a.rotation = sinew_quat_nlerp(a.rotation, b->rotation, (float)share);
        }
    }
    return a;
}

sinew_point sinew_path_velocity(const sinew_path *path, double position, sinew_point point)
{
    size_t next = find(path, position);
    if (next == 0 || next == path->count || path->waypoints[next].is_jump) {
        return (sinew_point){0, 0, 0};
    }
    const sinew_waypoint *b = &path->waypoints[next], *a = b - 1;
    sinew_point move = point_sub(b->translation, a->translation);
    if (!same_rotation(a->rotation, b->rotation)) {
        sinew_vec3 turn =
            sinew_quat_to_vector(sinew_quat_mul(b->rotation, sinew_quat_inverse(a->rotation)));
        sinew_point lever = point_sub(point, sinew_path_at(path, position).translation);
        move = point_add(move, point_cross(point_of(turn), lever));
    }
    return point_scale(move, 1 / greater(b->position - a->position, 1e-3));
}
