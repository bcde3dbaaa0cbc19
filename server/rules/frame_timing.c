#include "rules/frame_timing.h"

#include <math.h>
#include <string.h>

static const double STALL_SECONDS = 0.25;

/* A frame that is later than this does not keep stand-ins away. */
static const double MOST_LAG_SECONDS = 1;

/* How much further than max_lag a player's character may trail between two of its frames. */
static const double FRAME_GAP_SECONDS = 0.1;

/* In estimated microseconds, the most that one batch of stand-ins keeps its room waiting. */
static const double STAND_INS_COST = 10000;

/* As for a frame. */
static const double LATEST_SECONDS = 1e12;

double sinew_frame_time(const sinew_room *room, const sinew_frame *frame)
{
    return frame->by_tick ? (double)frame->tick / sinew_world_tick_rate(room->world) : frame->time;
}

static const char *time_field(const sinew_frame *frame)
{
    return frame->by_tick ? "tick" : "time";
}

sinew_status sinew_timing_check(const sinew_member *sender, const sinew_frame *frame,
                                sinew_error *error)
{
    const sinew_room *room = sender->room;
    double time = sinew_frame_time(room, frame);
    if (room->is_live && time > room->time + SINEW_MOST_LEAD_SECONDS) {
        return sinew_fail(error, SINEW_DENIED, time_field(frame),
                          "%.3f s is over %g ms ahead of this live room, which is at %.3f s", time,
                          SINEW_MOST_LEAD_SECONDS * 1000, room->time);
    }
    if (!room->is_live && !sinew_is_authority(sender) &&
        sinew_world_tick_position(room->world, time) >
            sinew_world_tick_position(room->world, room->time)) {
        return sinew_fail(error, SINEW_DENIED, time_field(frame),
                          "%.15g s is past the authority's time, %.15g s, in this driven room",
                          time, room->time);
    }
    return SINEW_OK;
}

void sinew_timing_date_events(const sinew_room *room, sinew_event *events, size_t count)
{
    for (size_t i = 0; room->is_live && i < count; i++) {
        bool is_label = events[i].kind == SINEW_EVENT_LAYERS || events[i].kind == SINEW_EVENT_TAG;
        if (is_label && !events[i].has_time) {
            events[i].has_time = true;
            events[i].time = room->time;
        }
    }
}

double sinew_room_present(const sinew_room *room)
{
    return room->is_live ? room->time : room->newest_frame;
}

static void add_teleport(sinew_frame *frame, sinew_codec *codec)
{
    sinew_event *events = sinew_codec_allocate(codec, frame->event_count + 1, sizeof *events);
    if (!events) {
        return;
    }
    /* Last, so that a refusal gives the sender's own events their own numbers. */
    if (frame->event_count > 0) {
        memcpy(events, frame->events, frame->event_count * sizeof *events);
    }
    events[frame->event_count++] = (sinew_event){SINEW_EVENT(TELEPORT)};
    frame->events = events;
}

/* Whether it is others' frames that this one has lost a race with. A sender whose own times do not
 * increase is left for the world to refuse. */
static bool is_overtaken(const sinew_member *sender, const sinew_room_character *character,
                         double time, double reached)
{
    if (!(time <= reached) || !isfinite(time)) {
        return false;
    }
    return sender == character->owner
               ? time > character->timing.owner_time
               : !sinew_is_authority(character->owner) || character->timing.stood_in;
}

/* How far a character may trail its room. A player's own profile cannot allow more than usual,
 * since watchers draw everyone as late as the latest. */
static double most_lag(const sinew_room_character *character)
{
    const sinew_room *room = character->owner->room;
    if (sinew_is_authority(character->owner) ||
        (room->is_live && room->time < room->forgives_lag_until)) {
        return HUGE_VAL;
    }
    return (double)(character->is_bound ? sinew_character_bounds(room->world, character->id)
                                        : &(sinew_bounds_def)SINEW_DEFAULT_BOUNDS)
        ->max_lag;
}

/* Later than a frame at that time, but too little so to run a tick. */
static double just_after(double time)
{
    return nextafter(time + 1e-9, HUGE_VAL);
}

/* Moves a player's late frame up to the earliest time that it may have. */
static bool limit_lag(const sinew_member *sender, const sinew_room_character *character,
                      double reached, sinew_frame *frame, sinew_error *correction)
{
    const sinew_room *room = sender->room;
    double time = sinew_frame_time(room, frame), most = most_lag(character);
    double present = sinew_room_present(room);
    if (sender != character->owner || !(time < present - most) ||
        time <= character->timing.owner_time) {
        return false;
    }
    sinew_fail(correction, SINEW_LIMIT, time_field(frame),
               "%.3f s behind the room was held to max_lag, %g s", present - time, most);
    frame->by_tick = false;
    frame->time = fmax(present - most, just_after(reached));
    return true;
}

bool sinew_timing_correct(const sinew_member *sender, const sinew_room_character *character,
                          sinew_frame *frame, sinew_codec *codec, sinew_error *correction)
{
    const sinew_room *room = sender->room;
    sinew_frame held = {sizeof held};
    bool has_input = sinew_character_input(room->world, character->id, &held);
    bool is_late =
        limit_lag(sender, character, has_input ? held.time : -HUGE_VAL, frame, correction);
    if (!has_input) {
        return is_late;
    }
    correction = is_late ? NULL : correction;
    double time = sinew_frame_time(room, frame);
    if (is_overtaken(sender, character, time, held.time)) {
        sinew_fail(correction, SINEW_EXPIRED, time_field(frame),
                   "the character was already at %.6f s, so the frame for %.6f s counts as a "
                   "teleport there, and its events run on the next tick",
                   held.time, time);
        frame->by_tick = false;
        frame->time = just_after(held.time);
    } else if (character->timing.stood_in) {
        sinew_fail(correction, SINEW_TIMEOUT, time_field(frame),
                   "stand-in frames ran until %.6f s, so this frame counts as a teleport",
                   held.time);
    } else {
        return is_late;
    }
    add_teleport(frame, codec);
    return true;
}

/* Always a tick's own time, so that lateness in waking never adds up. */
static void wake_at_next_tick(sinew_room *room)
{
    double rate = sinew_world_tick_rate(room->world);
    room->due = fmin(room->due, room->began + (floor(room->time * rate) + 1) / rate);
}

void sinew_timing_note_frame(const sinew_member *sender, sinew_room_character *character,
                             double time)
{
    sinew_room *room = sender->room;
    sinew_frame_timing *timing = &character->timing;
    timing->owner_time = sender == character->owner ? time : timing->owner_time;
    timing->real_time = fmax(timing->real_time, time);
    if (!room->is_live) {
        room->time = sinew_is_authority(sender) ? fmax(room->time, time) : room->time;
        if (!sinew_is_players_own(character)) {
            room->newest_frame = fmax(room->newest_frame, time);
        }
        return;
    }
    double lag = fmin(fmax(room->time - time, 0), most_lag(character));
    if (lag <= MOST_LAG_SECONDS) {
        timing->heard_at = room->time;
        timing->lag = (int64_t)ceil(lag * sinew_world_tick_rate(room->world));
    }
    wake_at_next_tick(room);
}

static bool has_stalled(const sinew_room *room, const sinew_room_character *character)
{
    double behind = room->time - (double)character->tick / sinew_world_tick_rate(room->world);
    return room->time - character->timing.heard_at >= STALL_SECONDS ||
           (character->timing.stood_in && room->time >= room->forgives_lag_until) ||
           (behind > FRAME_GAP_SECONDS && behind > FRAME_GAP_SECONDS + most_lag(character));
}

/* Stand-ins keep the lag that the owner's frames had, so that those fit in when they are back. */
static bool find_stand_in(const sinew_room *room, const sinew_room_character *character,
                          sinew_frame *frame)
{
    if (character->step == 0 || !has_stalled(room, character)) {
        return false;
    }
    double ticks = floor(sinew_world_tick_position(room->world, room->time));
    *frame = (sinew_frame){sizeof *frame, character->id, .by_tick = true,
                           .tick = (int64_t)ticks - character->timing.lag};
    return frame->tick > character->tick;
}

sinew_batch sinew_timing_stand_ins(sinew_room *room, sinew_arena *arena)
{
    sinew_batch batch = {sizeof batch};
    if (!room->is_live || room->characters.count == 0) {
        return batch;
    }
    wake_at_next_tick(room);
    if (room->time < room->stand_ins_rest_until) {
        return batch;
    }
    /* Characters take turns if they do not all fit in one batch. */
    size_t count = room->characters.count, first = 0;
    while (first < count && sinew_room_character_at(room, first)->id < room->next_stand_in) {
        first++;
    }
    room->next_stand_in = 0;
    sinew_frame *frames = NULL;
    double cost = 0;
    for (size_t i = 0; i < count; i++) {
        const sinew_room_character *character = sinew_room_character_at(room, (first + i) % count);
        sinew_frame frame;
        if (!find_stand_in(room, character, &frame)) {
            continue;
        }
        frames = frames ? frames : sinew_arena_allocate(arena, count - i, sizeof frame);
        if (!frames || cost >= STAND_INS_COST) {
            room->next_stand_in = character->id;
            break;
        }
        cost += sinew_character_cost(room->world, character->id) *
                fmin((double)(frame.tick - character->tick), sinew_world_frame_ticks(room->world));
        frames[batch.frame_count++] = frame;
    }
    /* They take half of the thread at most. */
    room->stand_ins_rest_until = room->time + 2e-6 * cost;
    batch.frames = frames;
    return batch;
}

sinew_status sinew_room_advance(sinew_room *room, double time, sinew_error *error)
{
    if (room->is_live) {
        return sinew_fail(error, SINEW_INVALID, "time", "a live room's time moves by itself");
    }
    if (!(fabs(time) <= LATEST_SECONDS)) {
        return sinew_fail(error, SINEW_INVALID, "time", "must be a finite number, within %g of 0",
                          LATEST_SECONDS);
    }
    room->time = fmax(room->time, time);
    return SINEW_OK;
}
