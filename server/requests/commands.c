#include "requests/commands.h"

#include "publish/pose_stream.h"
#include "requests/apply.h"
#include "requests/step_job.h"
#include "rules/frame_bounds.h"
#include "rules/frame_timing.h"
#include "rules/member_quota.h"
#include "rules/private_names.h"
#include "support/text.h"

#include <inttypes.h>

/* Whether it is a player's own command on a character that it was given. character may be NULL. */
static bool is_bounded(const sinew_member *member, const sinew_room_character *character)
{
    return character && character->is_bound && character->owner == member;
}

/* Watchers and those who predict are sent it, or parts of it, as news. */
static void check_passing_on(const sinew_room *room, const void *message, sinew_codec *codec)
{
    if (codec->status == SINEW_OK) {
        codec->status = sinew_quota_check_message(room, protobuf_c_message_get_packed_size(message),
                                                  "passing it on would", codec->error);
    }
}

/* Gives the command in the world's names. The codec that it returns holds any refusal. */
static sinew_codec decode(const sinew_request_call *call, sinew_command *command)
{
    sinew_codec decoder = {call->codec->arena, call->error};
    *command = (sinew_command){0};
    sinew_private_names_resolve(call->member, call->request->command, &decoder);
    sinew_decode_into(&decoder, &sinew_wire_command, NULL, call->request->command, command);
    return decoder;
}

static sinew_status decode_to_pass_on(const sinew_request_call *call, sinew_command *command)
{
    sinew_codec decoder = decode(call, command);
    check_passing_on(call->member->room, call->request->command, &decoder);
    return decoder.status;
}

/* ---- Spawns ---- */

static sinew_status check_extras(const Sinew__V1__Spawn *spawn, sinew_error *error)
{
    if (spawn->metadata.len > SINEW_METADATA_BYTES) {
        return sinew_fail(error, SINEW_LIMIT, "metadata", "%zu bytes is over the limit of %d",
                          spawn->metadata.len, SINEW_METADATA_BYTES);
    }
    if (spawn->n_shared > SINEW_MAX_VARIABLES) {
        return sinew_fail(error, SINEW_LIMIT, "shared", "%zu is over the limit of %d",
                          spawn->n_shared, SINEW_MAX_VARIABLES);
    }
    /* They need not be the profile's: a swap may bring more. */
    for (size_t i = 0; i < spawn->n_shared; i++) {
        sinew_status status =
            sinew_check_name(spawn->shared[i], SINEW_MAX_VARIABLE_NAME, NULL, error);
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "shared.%zu", i);
        }
    }
    return SINEW_OK;
}

static sinew_status spawn(sinew_member *member, Sinew__V1__Command *message,
                          Sinew__V1__ServerMessage *reply, sinew_error *error)
{
    sinew_room *room = member->room;
    Sinew__V1__Spawn *wanted = message->spawn;
    if (wanted->character == 0) {
        SINEW_PUT(wanted, character, sinew_world_unused_id(room->world));
    }
    sinew_member *claimant =
        sinew_is_authority(member) ? sinew_room_claimant(room, wanted->character) : NULL;
    sinew_member *owner = wanted->owner ? sinew_room_member(room, wanted->owner)
                          : claimant    ? claimant
                                        : member;
    if (!owner) {
        return sinew_fail(error, SINEW_NOT_FOUND, "owner", "no member %" PRIu32, wanted->owner);
    }
    if (owner->role == SINEW__V1__ROLE__ROLE_VIEWER) {
        return sinew_fail(error, SINEW_INVALID, "owner", "member %" PRIu32 " is a viewer",
                          owner->id);
    }
    SINEW_PUT(wanted, owner, owner->id);
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_SPAWNED;
    reply->spawned = wanted->character;
    sinew_status status = check_extras(wanted, error);
    status = status == SINEW_OK ? sinew_quota_check_spawn(member, owner, error) : status;
    return status == SINEW_OK ? sinew_apply_spawn(member, owner, message, error) : status;
}

sinew_status sinew_command_spawn(const sinew_request_call *call)
{
    sinew_command command;
    sinew_status status = decode_to_pass_on(call, &command);
    return status == SINEW_OK
               ? spawn(call->member, call->request->command, call->reply, call->error)
               : status;
}

/* ---- Steps ---- */

/* Gives the reason if the frame has had to be changed, else NULL. */
static const sinew_error *correct_frame(const sinew_member *member, sinew_frame *frame,
                                        sinew_codec *codec)
{
    const sinew_room_character *character =
        sinew_room_find_character(member->room, frame->character);
    if (!character) {
        return NULL;
    }
    sinew_error reason;
    bool held = is_bounded(member, character) &&
                sinew_bounds_correct(member->room, character, frame, codec, &reason);
    /* Second, because the teleport that this may add must not excuse a leap. */
    bool moved = sinew_timing_correct(member, character, frame, codec, held ? NULL : &reason);
    if (frame->event_count > 0 || character->owner->predicts) {
        check_passing_on(member->room, sinew_encode(codec, &sinew_wire_frame, NULL, frame), codec);
    }
    return held || moved ? sinew_codec_copy(codec, &reason, 1, sizeof reason) : NULL;
}

static sinew_status check_frame(const sinew_member *member, const sinew_frame *frame,
                                sinew_error *error)
{
    const sinew_room *room = member->room;
    const sinew_room_character *character = sinew_room_find_character(room, frame->character);
    sinew_status status = sinew_timing_check(member, frame, error);
    if (status != SINEW_OK || !is_bounded(member, character)) {
        return status;
    }
    status = sinew_character_check_player(room->world, frame, error);
    if (status != SINEW_OK) {
        return status;
    }
    size_t waiting =
        sinew_character_would_tick(room->world, frame->character, sinew_frame_time(room, frame))
            ? 0
            : sinew_character_pending(room->world, frame->character);
    return sinew_quota_check_changes(waiting, frame->variable_count, frame->event_count, error);
}

static sinew_status check_step(const sinew_member *member, const sinew_batch *batch,
                               sinew_results *results, sinew_error *error)
{
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < batch->frame_count && status == SINEW_OK; i++) {
        status = check_frame(member, &batch->frames[i], error);
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "frames.%zu", i);
        }
        status = sinew_results_expect_pose(results, batch->frames[i].character, error);
    }
    for (size_t i = 0; i < batch->shot_count && status == SINEW_OK; i++) {
        status = sinew_results_expect_verdict(results, &batch->shots[i], error);
    }
    return status;
}

static sinew_status step(sinew_member *member, const sinew_batch *given,
                         const Sinew__V1__View *view, sinew_arena *arena, sinew_error *error)
{
    sinew_step_job step_job = {member, given, *given, .results = sinew_results_for(member, view)};
    sinew_codec checker = {arena, error, sinew_view_check(view, error)};
    if (checker.status == SINEW_OK) {
        checker.status = check_step(member, given, &step_job.results, error);
    }
    if (checker.status == SINEW_OK) {
        checker.status = sinew_quota_check_queries(member, given->shot_count, error);
    }
    size_t count = given->frame_count;
    sinew_frame *frames = sinew_codec_copy(&checker, given->frames, count, sizeof *frames);
    const sinew_error **corrections = sinew_codec_allocate(&checker, count, sizeof *corrections);
    for (size_t i = 0; i < count && checker.status == SINEW_OK; i++) {
        corrections[i] = correct_frame(member, &frames[i], &checker);
    }
    step_job.batch.frames = frames;
    step_job.corrections = corrections;
    return checker.status == SINEW_OK ? sinew_step_job_begin(member->room, &step_job, error)
                                      : checker.status;
}

sinew_status sinew_command_step(const sinew_request_call *call)
{
    sinew_command command;
    sinew_codec decoder = decode(call, &command);
    if (decoder.status == SINEW_OK) {
        sinew_frame_streams_read(call->member, call->request->command->step,
                                 (sinew_frame *)command.step->frames, &decoder);
    }
    call->reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY__NOT_SET;
    return decoder.status == SINEW_OK
               ? step(call->member, command.step, call->request->view, decoder.arena, call->error)
               : decoder.status;
}

/* ---- The rest ---- */

sinew_status sinew_command_events(const sinew_request_call *call)
{
    const sinew_room *room = call->member->room;
    sinew_command command;
    sinew_codec decoder = decode(call, &command);
    /* As the room will write it, with the defaults that its sender left out. */
    check_passing_on(room, sinew_encode(&decoder, &sinew_wire_command, NULL, &command), &decoder);
    if (decoder.status != SINEW_OK) {
        return decoder.status;
    }
    const sinew_event_list *list = command.events;
    sinew_status status =
        is_bounded(call->member, sinew_room_find_character(room, list->character))
            ? sinew_quota_check_changes(sinew_character_pending(room->world, list->character), 0,
                                        list->event_count, call->error)
            : SINEW_OK;
    if (status == SINEW_OK &&
        is_bounded(call->member, sinew_room_find_character(room, list->character))) {
        sinew_frame events = {sizeof events, list->character, .events = list->events,
                              .event_count = list->event_count};
        status = sinew_character_check_player(room->world, &events, call->error);
    }
    return status == SINEW_OK ? sinew_apply_events(call->member, list, call->error) : status;
}

sinew_status sinew_command_put(const sinew_request_call *call)
{
    sinew_command command;
    sinew_status status = decode_to_pass_on(call, &command);
    return status == SINEW_OK
               ? sinew_apply_put(call->member, &command, call->request->command, call->error)
               : status;
}

sinew_status sinew_command_drop(const sinew_request_call *call)
{
    sinew_command command;
    sinew_status status = decode_to_pass_on(call, &command);
    return status == SINEW_OK ? sinew_apply_drop(call->member, &command, call->error) : status;
}

sinew_status sinew_command_despawn(const sinew_request_call *call)
{
    return sinew_apply_despawn(call->member, call->request->command->despawn, call->error);
}

sinew_status sinew_command_wind(const sinew_request_call *call)
{
    sinew_command command;
    sinew_status status = decode_to_pass_on(call, &command);
    return status == SINEW_OK ? sinew_apply_wind(call->member, command.wind, call->error) : status;
}
