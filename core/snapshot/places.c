/* The walk over the paths of the level's pieces. */

#include "snapshot/walks.h"

#include "base/check.h"

static size_t count_paths(const sinew_level *level)
{
    size_t count = 0;
    for (size_t i = 0; i < level->count; i++) {
        count += sinew_level_path(level, i) != NULL;
    }
    return count;
}

bool sinew_archive_has_places(const sinew_archive *a)
{
    return a->world->context.level.strays > 0 || count_paths(&a->world->context.level) > 0;
}

static void walk_point(sinew_archive *a, sinew_point *point)
{
    sinew_archive_doubles(a, point, 3);
    sinew_archive_expect(a, sinew_check_point(*point, NULL, NULL) == SINEW_OK, "a place");
}

static void walk_waypoint(sinew_archive *a, sinew_waypoint *waypoint, double after)
{
    sinew_archive_doubles(a, &waypoint->position, 1);
    walk_point(a, &waypoint->translation);
    sinew_archive_floats(a, &waypoint->rotation, 4);
    sinew_archive_bool(a, &waypoint->is_jump);
    double position = waypoint->position, most = SINEW_MAX_TIME * a->world->context.tick_rate + 1;
    sinew_archive_expect(
        a,
        position > after && (position == SINEW_EARLIEST || fabs(position) <= most) &&
            fabsf(sinew_quat_dot(waypoint->rotation, waypoint->rotation) - 1) < 1e-3f,
        "a place");
}

static void walk_path(sinew_archive *a, sinew_path *path, size_t length)
{
    walk_point(a, &path->home);
    if (a->is_still && a->mode == SINEW_WRITING) {
        /* Restored characters may start at any time. */
        sinew_waypoint latest = path->waypoints[path->count - 1];
        latest.position = SINEW_EARLIEST;
        latest.is_jump = true;
        sinew_archive_count(a, 1, length);
        walk_waypoint(a, &latest, -HUGE_VAL);
        return;
    }
    size_t count = sinew_archive_count(a, path->count, length);
    sinew_archive_expect(a, count > 0, "a place");
    for (size_t i = 0; i < count; i++) {
        walk_waypoint(a, &path->waypoints[i], i > 0 ? path->waypoints[i - 1].position : -HUGE_VAL);
    }
    if (sinew_archive_reads(a)) {
        path->count = count;
        sinew_path_measure(path);
    }
}

void sinew_archive_places(sinew_archive *a)
{
    sinew_level *level = &a->world->context.level;
    size_t length = sinew_path_length(a->world->context.histories.ticks);
    uint32_t strays =
        (uint32_t)sinew_archive_number(a, (int32_t)level->strays, 0, SINEW_MAX_PIECES);
    size_t count = sinew_archive_count(a, count_paths(level), level->count);
    if (a->mode == SINEW_READING) {
        level->strays = strays;
    }
    for (int32_t index = 0; count > 0 && sinew_archive_ok(a); count--, index++) {
        int32_t least = index;
        while (a->mode != SINEW_READING && !sinew_level_path(level, (size_t)index)) {
            index++;
        }
        index = sinew_archive_number(a, index, least, (int32_t)level->count - 1);
        if (sinew_archive_reads(a)) {
            sinew_archive_has(
                a, sinew_level_reserve_path(level, &a->world->allocator, (size_t)index, length));
        }
        if (sinew_archive_ok(a)) {
            walk_path(a, level->paths[index], length);
        }
    }
}
