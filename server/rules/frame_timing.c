#include "rules/frame_timing.h"

#include <math.h>
#include <string.h>

static const double MOST_LEAD_SECONDS = 0.1, STALL_SECONDS = 0.25;

/* A frame that is later than this does not keep stand-ins away. */
static const double MOST_LAG_SECONDS = 1;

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
    if (room->is_live && time > room->time + MOST_LEAD_SECONDS) {
        return sinew_fail(error, SINEW_DENIED, time_field(frame),
                          "%.3f s is over %g ms ahead of this live room, which is at %.3f s", time,
                          MOST_LEAD_SECONDS * 1000, room->time);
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

bool sinew_timing_correct(const sinew_member *sender, const sinew_room_character *character,
                          sinew_frame *frame, sinew_codec *codec, sinew_error *correction)
{
    const sinew_room *room = sender->room;
    double time = sinew_frame_time(room, frame);
    sinew_frame held = {sizeof held};
    if (!sinew_character_input(room->world, character->id, &held)) {
        return false;
    }
    if (is_overtaken(sender, character, time, held.time)) {
        sinew_fail(correction, SINEW_EXPIRED, time_field(frame),
                   "the character was already at %.6f s, so the frame for %.6f s counts as a "
                   "teleport there, and its events run on the next tick",
                   held.time, time);
        /* Later than the last frame, but too little so to run a tick. */
        frame->by_tick = false;
        frame->time = nextafter(held.time + 1e-9, HUGE_VAL);
    } else if (character->timing.stood_in) {
        sinew_fail(correction, SINEW_TIMEOUT, time_field(frame),
                   "stand-in frames ran until %.6f s, so this frame counts as a teleport",
                   held.time);
    } else {
        return false;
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
        return;
    }
    double lag = fmax(room->time - time, 0);
    if (lag <= MOST_LAG_SECONDS) {
        timing->heard_at = room->time;
        timing->lag = (int64_t)ceil(lag * sinew_world_tick_rate(room->world));
    }
    wake_at_next_tick(room);
}

/* Stand-ins keep the lag that the owner's frames had, so that those fit in when they are back. */
static bool find_stand_in(const sinew_room *room, const sinew_room_character *character,
                          sinew_frame *frame)
{
    if (character->step == 0 || room->time - character->timing.heard_at < STALL_SECONDS) {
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
    sinew_frame *frames = NULL;
    for (size_t i = 0; i < room->characters.count; i++) {
        sinew_frame frame;
        if (find_stand_in(room, sinew_room_character_at(room, i), &frame)) {
            frames = frames ? frames
                            : sinew_arena_allocate(arena, room->characters.count - i, sizeof frame);
            if (!frames) {
                break;
            }
            frames[batch.frame_count++] = frame;
        }
    }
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
