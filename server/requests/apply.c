#include "requests/apply.h"

#include "rules/member_quota.h"
#include "publish/broadcast.h"
#include "rules/frame_bounds.h"
#include "rules/frame_timing.h"
#include "publish/prediction_reports.h"
#include "support/crc32.h"

#include <string.h>

static sinew_status apply(sinew_member *author, const sinew_command *command, sinew_error *error)
{
    sinew_room *room = author->room;
    sinew_allowance_begin(room, author, SIZE_MAX);
    sinew_status status = sinew_world_apply(room->world, command, error);
    if (status == SINEW_OK) {
        sinew_journal_command(&room->journal, command);
    }
    if (status == SINEW_OK && command->kind != SINEW_COMMAND_EVENTS) {
        sinew_room_note_change(room);
    }
    return sinew_allowance_end(room, status, error);
}

/* ---- What the whole room shares ---- */

sinew_status sinew_commit_put(sinew_member *author, const sinew_command *command,
                              const Sinew__V1__Command *message, sinew_error *error)
{
    sinew_room *room = author->room;
    sinew_allowance_begin(room, author, sinew_allowed_bytes(author));
    sinew_definition *copy =
        sinew_library_copy(&room->library, message, sinew_is_authority(author) ? 0 : author->id);
    sinew_status status =
        copy ? sinew_world_apply(room->world, command, error) : sinew_out_of_memory(error);
    status = sinew_allowance_end(room, status, error);
    if (copy && status == SINEW_OK) {
        copy->bytes = room->spending.bytes;
        sinew_journal_command(&room->journal, command);
        sinew_library_add(&room->library, copy);
        sinew_room_note_change(room);
        sinew_report_to_all(author, command);
    }
    sinew_library_release(&room->library, copy);
    return status;
}

sinew_status sinew_commit_drop(sinew_member *author, const sinew_command *command,
                               sinew_error *error)
{
    sinew_library *library = &author->room->library;
    sinew_status status = apply(author, command, error);
    if (status == SINEW_OK) {
        sinew_report_to_all(author, command);
        sinew_library_drop(
            library, sinew_library_find(library, sinew_put_for(command->kind), command->drop));
    }
    return status;
}

sinew_status sinew_commit_wind(sinew_member *author, const sinew_wind *wind, sinew_error *error)
{
    sinew_command command = {SINEW_COMMAND_WIND, .wind = wind};
    sinew_status status = apply(author, &command, error);
    if (status == SINEW_OK) {
        author->room->wind = *wind;
        sinew_report_to_all(author, &command);
    }
    return status;
}

/* ---- Coming and going ---- */

sinew_status sinew_commit_spawn(sinew_member *author, sinew_member *owner,
                                const Sinew__V1__Command *message, sinew_error *error)
{
    sinew_room *room = author->room;
    sinew_allowance_begin(room, author, sinew_allowed_bytes(author));
    sinew_actor *actor = sinew_cast_prepare(&room->cast, message->spawn);
    if (!actor) {
        return sinew_allowance_end(room, sinew_out_of_memory(error), error);
    }
    sinew_spawn_def def = {sizeof def, actor->id, message->spawn->profile};
    sinew_command command = {SINEW_COMMAND_SPAWN, .spawn = &def};
    sinew_status status =
        sinew_allowance_end(room, sinew_world_apply(room->world, &command, error), error);
    if (status != SINEW_OK) {
        sinew_cast_remove(&room->cast, actor);
        return status;
    }
    sinew_meter_add(&room->house->meters.characters, 1);
    actor->bytes = room->spending.bytes;
    actor->owner = owner;
    actor->maker = author->id;
    actor->is_bound = owner != author && !sinew_is_authority(owner);
    actor->profile = sinew_definition_hold(
        sinew_library_find(&room->library, SINEW_COMMAND_PUT_PROFILE, def.profile));
    sinew_cast_add(&room->cast, actor);
    sinew_room_note_change(room);
    sinew_journal_message(&room->journal, message);
    sinew_audience_spawn(room, actor);
    sinew_report_to_owner(author, actor, &command);
    return SINEW_OK;
}

sinew_status sinew_commit_despawn(sinew_member *author, sinew_character_id character,
                                  sinew_error *error)
{
    sinew_room *room = author->room;
    sinew_command command = {SINEW_COMMAND_DESPAWN, .despawn = character};
    sinew_actor *actor = sinew_cast_find(&room->cast, character);
    if (actor) {
        sinew_audience_farewell(room, actor);
    }
    sinew_status status = apply(author, &command, error);
    if (actor && status == SINEW_OK) {
        sinew_audience_despawn(author, actor);
        sinew_report_to_owner(author, actor, &command);
        sinew_library_release(&room->library, actor->profile);
        sinew_cast_remove(&room->cast, actor);
        sinew_meter_take(&room->house->meters.characters, 1);
    }
    return status;
}

/* ---- Events and frames ---- */

static bool is_only_motion(const sinew_event *event)
{
    return event->kind == SINEW_EVENT_RESET || event->kind == SINEW_EVENT_TELEPORT ||
           event->kind == SINEW_EVENT_HIT || event->kind == SINEW_EVENT_IMPULSE ||
           event->kind == SINEW_EVENT_PLAY;
}

/* A variable that every frame brings needs no saving; one that comes now and then does. */
static void follow_variables(const sinew_room *room, sinew_actor *actor, const sinew_frame *frame)
{
    uint32_t names = 0;
    for (size_t i = 0; room->tenure && i < frame->variable_count; i++) {
        const char *name = frame->variables[i].variable;
        names = sinew_crc32(names, name, strlen(name) + 1);
    }
    if (names != actor->variables) {
        actor->variables = names;
        sinew_room_note_change(room);
    }
}

static void follow_events(sinew_room *room, sinew_actor *actor, const sinew_event *events,
                          size_t count, int64_t tick)
{
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind == SINEW_EVENT_SWAP) {
            sinew_definition *old = actor->profile;
            actor->profile = sinew_definition_hold(sinew_library_find(
                &room->library, SINEW_COMMAND_PUT_PROFILE, events[i].swap.profile));
            sinew_library_release(&room->library, old);
        }
        if (!is_only_motion(&events[i])) {
            sinew_room_note_change(room);
        }
        sinew_audience_event(room, actor->id, &events[i], tick);
    }
}

sinew_status sinew_commit_events(sinew_member *author, const sinew_event_list *list,
                                 sinew_error *error)
{
    sinew_room *room = author->room;
    sinew_command command = {SINEW_COMMAND_EVENTS, .events = list};
    sinew_status status = apply(author, &command, error);
    if (status == SINEW_OK) {
        sinew_actor *actor = sinew_cast_find(&room->cast, list->character);
        actor->may_jump = actor->may_jump || sinew_has_teleport(list->events, list->event_count);
        actor->pending += sinew_changes_in(0, list->event_count);
        follow_events(room, actor, list->events, list->event_count, sinew_actor_next_tick(actor));
        sinew_report_to_owner(author, actor, &command);
    }
    return status;
}

/* The actor is still as it was before the frame. */
static void follow_frame(sinew_room *room, sinew_actor *actor, const sinew_frame *frame)
{
    const sinew_output *output = sinew_character_output(room->world, actor->id);
    bool ticked = output->tick > actor->tick;
    bool has_run = actor->step == 0 ||
                   (ticked && sinew_frame_time(room, frame) - output->time <= SINEW_SNAP_SECONDS);
    actor->pending = (ticked ? 0 : actor->pending) +
                     (has_run ? 0 : sinew_changes_in(frame->variable_count, frame->event_count));
    follow_variables(room, actor, frame);
    follow_events(room, actor, frame->events, frame->event_count, output->tick + !has_run);
    for (size_t i = 0; i < output->notice_count; i++) {
        sinew_audience_notice(room, actor->id, &output->notices[i]);
    }
}

static void follow_hits(sinew_room *room, const sinew_member *author)
{
    size_t count;
    const sinew_dealt_hit *hits = sinew_world_hits(room->world, &count);
    for (size_t i = 0; i < count; i++) {
        const sinew_actor *actor = sinew_cast_find(&room->cast, hits[i].character);
        sinew_event event = {SINEW_EVENT(HIT), .hit = hits[i].hit};
        sinew_audience_event(room, actor->id, &event, sinew_actor_next_tick(actor));
        sinew_report_hit(author, actor, &event);
    }
}

sinew_status sinew_commit_begin_step(sinew_room *room, const sinew_member *author,
                                     const sinew_batch *batch, sinew_error *error)
{
    sinew_allowance_begin(room, author, SIZE_MAX);
    return sinew_allowance_end(room, sinew_world_begin_step(room->world, batch, error), error);
}

void sinew_commit_end_step(sinew_room *room, const sinew_member *author, const sinew_batch *batch,
                           const sinew_error *const *corrections)
{
    sinew_meters *meters = &room->house->meters;
    sinew_meter_add(author ? &meters->frames : &meters->stand_in_frames, batch->frame_count);
    sinew_journal_command(&room->journal, &(sinew_command){SINEW_COMMAND_STEP, .step = batch});
    room->steps++;
    for (size_t i = 0; i < batch->frame_count; i++) {
        const sinew_frame *frame = &batch->frames[i];
        sinew_actor *actor = sinew_cast_find(&room->cast, frame->character);
        follow_frame(room, actor, frame);
        sinew_report_frame(author, actor, frame, corrections && corrections[i]);
        actor->tick_before = actor->tick;
        actor->tick = sinew_character_output(room->world, actor->id)->tick;
        actor->is_first_step = actor->step == 0;
        actor->step = room->steps;
        actor->pace.stood_in = !author;
    }
    size_t count;
    const sinew_verdict *verdicts = sinew_world_verdicts(room->world, &count);
    sinew_audience_step(room, batch, verdicts, count);
    follow_hits(room, author);
}
