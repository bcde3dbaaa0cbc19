#include "world/places.h"

#include "base/check.h"
#include "base/ticks.h"
#include "support/sized.h"

enum { PLACE_COST = 600, WAYPOINT_COST = 2, TICKS_BETWEEN_EXPIRIES = 16 };

static sinew_status prepare(sinew_world *world, const sinew_place_event *place,
                            sinew_cost_budget *budget, sinew_error *error)
{
    sinew_level *level = &world->context.level;
    size_t index, length = sinew_path_length(world->context.histories.ticks);
    if (!sinew_world_find_piece(world, place->piece, &index)) {
        sinew_name_table_find(level->pieces, place->piece, "piece", error);
        return SINEW_NOT_FOUND;
    }
    sinew_status status =
        sinew_cost_budget_spend(budget, PLACE_COST + length * WAYPOINT_COST, error);
    if (status == SINEW_OK && place->has_translation) {
        status = sinew_check_point(place->translation, "translation", error);
    }
    if (status == SINEW_OK && place->has_rotation) {
        status = sinew_check_rotation(place->rotation, "rotation", error);
    }
    if (status == SINEW_OK && !sinew_level_reserve_path(level, &world->allocator, index, length)) {
        status = sinew_out_of_memory(error);
    }
    return sinew_fail_within(error, status, "%s", place->piece);
}

static sinew_status check_time(bool has_time, double time, sinew_error *error)
{
    return sinew_check_range(has_time ? time : 0, -SINEW_MAX_TIME, SINEW_MAX_TIME, "time", error);
}

sinew_status sinew_places_prepare(sinew_world *world, const sinew_event *event,
                                  sinew_cost_budget *budget, sinew_error *error)
{
    world->may_have_places = true;
    sinew_status status = check_time(event->has_time, event->time, error);
    return status == SINEW_OK ? prepare(world, &event->place, budget, error) : status;
}

static void run(sinew_world *world, const sinew_place_event *place, double position)
{
    sinew_level *level = &world->context.level;
    size_t index = 0;
    sinew_world_find_piece(world, place->piece, &index);
    sinew_waypoint was = sinew_level_locate(level, index, position);
    sinew_waypoint waypoint = {
        position, place->has_translation ? place->translation : was.translation,
        place->has_rotation ? sinew_normalised(place->rotation) : was.rotation, place->teleport};
    sinew_level_place(level, index, waypoint, world->context.tick_rate,
                      world->context.histories.ticks);
}

static void run_events(sinew_world *world, const sinew_event *events, size_t count, double position)
{
    for (size_t i = 0; i < count; i++) {
        sinew_event event;
        SINEW_READ_SIZED(&event, events, i, NULL);
        if (event.kind == SINEW_EVENT_PLACE) {
            run(world, &event.place,
                event.has_time ? sinew_tick_position(event.time, world->context.tick_rate)
                               : position);
        }
    }
}

void sinew_places_run_batch(sinew_world *world, const sinew_batch *batch)
{
    for (size_t i = 0; world->may_have_places && i < batch->frame_count; i++) {
        sinew_frame frame;
        SINEW_READ_SIZED(&frame, batch->frames, i, NULL);
        const sinew_character *character =
            sinew_character_table_find(&world->characters, frame.character, NULL);
        double position = sinew_timeline_position(&world->context, &frame);
        /* A first frame runs the tick before its time. */
        run_events(world, frame.events, frame.event_count,
                   character->started ? position : sinew_floor(position));
    }
    world->may_have_places = false;
}

static double next_tick(const sinew_world *world)
{
    const sinew_histories *histories = &world->context.histories;
    return histories->started ? (double)histories->newest + 1 : SINEW_EARLIEST;
}

bool sinew_world_place_time(const sinew_world *world, double *time)
{
    *time = next_tick(world) / world->context.tick_rate;
    return world->context.histories.started;
}

void sinew_places_run_events(sinew_world *world, const sinew_character *character,
                             const sinew_event *events, size_t count)
{
    if (world->may_have_places) {
        run_events(world, events, count,
                   character->started ? (double)character->output.tick + 1 : next_tick(world));
    }
    world->may_have_places = false;
}

sinew_status sinew_places_apply(sinew_world *world, const sinew_place_list *given,
                                sinew_error *error)
{
    sinew_place_list list;
    sinew_status status = SINEW_READ_SIZED(&list, given, 0, error);
    if (status == SINEW_OK) {
        status = check_time(list.has_time, list.time, error);
    }
    if (status == SINEW_OK) {
        status =
            sinew_check_count(list.place_count, list.places, SINEW_MAX_PIECES, "places", error);
    }
    for (size_t i = 0; status == SINEW_OK && i < list.place_count; i++) {
        status = prepare(world, &list.places[i], &world->budget, error);
        sinew_fail_within(error, status, "places.%zu", i);
    }
    for (size_t i = 0; status == SINEW_OK && i < list.place_count; i++) {
        run(world, &list.places[i],
            list.has_time ? sinew_tick_position(list.time, world->context.tick_rate)
                          : next_tick(world));
    }
    return status;
}

void sinew_places_expire(sinew_world *world, int64_t newest_before)
{
    const sinew_histories *histories = &world->context.histories;
    if (histories->newest / TICKS_BETWEEN_EXPIRIES != newest_before / TICKS_BETWEEN_EXPIRIES) {
        sinew_level_forget(&world->context.level, (double)(histories->newest - histories->ticks));
    }
}
