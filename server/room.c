#include "room.h"

#include "reads.h"
#include "results.h"

#include <stdio.h>

/* ---- Memory ---- */

static void *allocate_within_limit(void *context, size_t size)
{
    sinew_room *room = context;
    if (size > room->limits->room_bytes - room->world_bytes) {
        room->hit_memory_limit = true;
        return NULL;
    }
    void *block = sinew_allocate(&room->allocator, 1, size);
    room->world_bytes += block ? size : 0;
    return block;
}

static void release(void *context, void *block, size_t size)
{
    sinew_room *room = context;
    room->world_bytes -= size;
    sinew_release(&room->allocator, block, 1, size);
}

/* The world cannot tell the room's limit from the machine's. */
static sinew_status explain_memory(sinew_room *room, sinew_status status, sinew_error *error)
{
    bool limited = status == SINEW_NO_MEMORY && room->hit_memory_limit;
    room->hit_memory_limit = false;
    return limited ? sinew_fail(error, SINEW_LIMIT, NULL,
                                "the room would be over its limit of %zu bytes of memory",
                                room->limits->room_bytes)
                   : status;
}

/* ---- Life ---- */

sinew_status sinew_room_create(const char *name, const sinew_world_def *def,
                               const sinew_limits *limits, double now, sinew_room **room,
                               sinew_error *error)
{
    *room = NULL;
    sinew_room *made = sinew_allocate(&def->allocator, 1, sizeof *made);
    if (!made) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a room");
    }
    *made = (sinew_room){.limits = limits, .began = now, .allocator = def->allocator};
    snprintf(made->name, sizeof made->name, "%s", name);

    sinew_world_def limited = *def;
    limited.allocator = (sinew_allocator){allocate_within_limit, release, made};
    sinew_status status =
        explain_memory(made, sinew_world_create(&limited, &made->world, error), error);
    if (status != SINEW_OK) {
        sinew_release(&def->allocator, made, 1, sizeof *made);
        return status;
    }
    *room = made;
    return SINEW_OK;
}

void sinew_room_destroy(sinew_room *room)
{
    sinew_allocator allocator = room->allocator;
    sinew_world_destroy(room->world);
    sinew_release(&allocator, room->owned, room->owned_capacity, sizeof *room->owned);
    sinew_release(&allocator, room, 1, sizeof *room);
}

void sinew_room_enter(sinew_room *room, sinew_member *member)
{
    member->room = room;
    room->member_count++;
}

void sinew_room_leave(sinew_member *member)
{
    sinew_room *room = member->room;
    size_t kept = 0;
    for (size_t i = 0; i < room->owned_count; i++) {
        if (room->owned[i].owner == member) {
            sinew_world_despawn(room->world, room->owned[i].character, NULL);
        } else {
            room->owned[kept++] = room->owned[i];
        }
    }
    room->owned_count = kept;
    room->member_count--;
    member->room = NULL;
}

/* ---- Commands ---- */

static sinew_status apply(sinew_room *room, const sinew_command *command, sinew_error *error)
{
    return explain_memory(room, sinew_world_apply(room->world, command, error), error);
}

static sinew_status spawn(sinew_member *member, sinew_spawn_def def,
                          Sinew__V1__ServerMessage *reply, sinew_error *error)
{
    sinew_room *room = member->room;
    if (room->owned_count >= room->limits->characters) {
        return sinew_fail(error, SINEW_LIMIT, NULL, "the room is at its limit of %zu characters",
                          room->limits->characters);
    }
    if (!sinew_reserve(&room->allocator, &room->owned, &room->owned_capacity, room->owned_count + 1,
                       sizeof *room->owned)) {
        return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory for a character");
    }
    if (def.character == 0) {
        def.character = sinew_world_unused_id(room->world);
    }
    sinew_status status = apply(room, &(sinew_command){SINEW_COMMAND_SPAWN, .spawn = &def}, error);
    if (status == SINEW_OK) {
        room->owned[room->owned_count++] = (sinew_ownership){def.character, member};
        reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_SPAWNED;
        reply->spawned = def.character;
    }
    return status;
}

static void disown(sinew_room *room, sinew_character_id character)
{
    for (size_t i = 0; i < room->owned_count; i++) {
        if (room->owned[i].character == character) {
            room->owned[i] = room->owned[--room->owned_count];
            return;
        }
    }
}

static sinew_status step(sinew_room *room, const sinew_command *command,
                         const Sinew__V1__View *view, sinew_codec *codec,
                         Sinew__V1__ServerMessage *reply, sinew_error *error)
{
    const sinew_batch *batch = command->step;
    sinew_results results;
    sinew_status status = sinew_results_begin(&results, room, view, error);
    for (size_t i = 0; i < batch->frame_count && status == SINEW_OK; i++) {
        status = sinew_results_expect_pose(&results, batch->frames[i].character, error);
    }
    for (size_t i = 0; i < batch->shot_count && status == SINEW_OK; i++) {
        status = sinew_results_expect_verdict(&results, &batch->shots[i], error);
    }
    if (status == SINEW_OK) {
        status = apply(room, command, error);
    }
    if (status == SINEW_OK) {
        size_t count;
        const sinew_verdict *verdicts = sinew_world_verdicts(room->world, &count);
        sinew_results_reply(&results, verdicts, count, codec, reply);
        for (size_t i = 0; i < batch->frame_count; i++) {
            sinew_results_add_pose(&results, batch->frames[i].character, codec);
        }
    }
    return status;
}

static sinew_status obey(sinew_member *member, const Sinew__V1__ClientMessage *request,
                         sinew_codec *codec, Sinew__V1__ServerMessage *reply, sinew_error *error)
{
    sinew_codec decoder = {codec->arena, error};
    sinew_command command = {0};
    sinew_decode_into(&decoder, &sinew_wire_command, NULL, request->command, &command);
    if (decoder.status != SINEW_OK) {
        return decoder.status;
    }
    if (command.kind == SINEW_COMMAND_STEP) {
        return step(member->room, &command, request->view, codec, reply, error);
    }
    if (command.kind == SINEW_COMMAND_SPAWN) {
        return spawn(member, *command.spawn, reply, error);
    }
    sinew_status status = apply(member->room, &command, error);
    if (status == SINEW_OK && command.kind == SINEW_COMMAND_DESPAWN) {
        disown(member->room, command.despawn);
    }
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_DONE;
    reply->done = sinew_codec_message(codec, &sinew__v1__empty__descriptor);
    return status;
}

sinew_status sinew_room_answer(sinew_member *member, const Sinew__V1__ClientMessage *request,
                               double now, sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                               sinew_error *error)
{
    return request->body_case == SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND
               ? obey(member, request, codec, reply, error)
               : sinew_read(member->room, request, now, codec, reply, error);
}
