#include "requests/reads.h"

#include "publish/broadcast.h"
#include "publish/results.h"
#include "rules/member_quota.h"
#include "wire/envelope.h"

#include <sinew/snapshot.h>

#include <inttypes.h>
#include <string.h>

static sinew_status require_character(const sinew_world *world, sinew_character_id id,
                                      const char *field, sinew_error *error)
{
    return sinew_character_rig(world, id)
               ? SINEW_OK
               : sinew_fail(error, SINEW_NOT_FOUND, field, "no character %" PRIu32, id);
}

static sinew_status read_poses(sinew_member *member, const Sinew__V1__ClientMessage *request,
                               sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                               sinew_error *error)
{
    const sinew_room *room = member->room;
    const Sinew__V1__ReadPoses *read = request->read_poses;
    sinew_results results = sinew_results_for(member, request->view);
    sinew_status status = sinew_view_check(request->view, error);
    for (size_t i = 0; i < read->n_characters && status == SINEW_OK; i++) {
        status = require_character(room->world, read->characters[i], NULL, error);
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "characters.%zu", i);
        }
        status = sinew_results_expect_pose(&results, read->characters[i], error);
    }
    if (status == SINEW_OK) {
        sinew_results_reply(&results, NULL, 0, codec, reply);
        for (size_t i = 0; i < read->n_characters; i++) {
            sinew_results_add_pose(&results, read->characters[i], codec);
        }
    }
    return status;
}

static sinew_status read_contacts(sinew_member *member, const Sinew__V1__Query *message,
                                  sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                                  sinew_error *error)
{
    sinew_room *room = member->room;
    sinew_codec decoder = {codec->arena, error, sinew_quota_check_queries(member, 1, error)};
    const sinew_query *query = sinew_decode(&decoder, &sinew_wire_query, NULL, message);
    size_t most =
        message->max_contacts < SINEW_MAX_CONTACTS ? message->max_contacts + 1 : SINEW_MAX_CONTACTS;
    sinew_contact *contacts = sinew_codec_allocate(&decoder, most, sizeof *contacts);
    if (decoder.status != SINEW_OK) {
        return decoder.status;
    }
    sinew_verdict verdict = {.contacts = contacts};
    sinew_results results = sinew_results_for(member, NULL);
    sinew_status status = sinew_results_expect_verdict(&results, query, error);
    if (status == SINEW_OK) {
        status = sinew_world_query(room->world, query, contacts, &verdict.contact_count, error);
    }
    if (status == SINEW_OK) {
        sinew_record_query(&room->recording, message);
        sinew_broadcast_step(room, &(sinew_batch){sizeof(sinew_batch)}, &verdict, 1);
        sinew_results_reply(&results, &verdict, 1, codec, reply);
    }
    return status;
}

static sinew_status read_bone(const sinew_world *world, const Sinew__V1__ReadBone *read,
                              sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                              sinew_error *error)
{
    sinew_bone bone = SINEW_NO_BONE;
    sinew_placement placement;
    sinew_status status = require_character(world, read->character, "character", error);
    if (status == SINEW_OK) {
        const sinew_rig *rig = sinew_character_rig(world, read->character);
        status = sinew_fail_within(error, sinew_rig_require(rig, read->bone, &bone, error), "bone");
    }
    if (status == SINEW_OK) {
        status = sinew_character_bone(world, read->character, bone, &placement, error);
    }
    if (status == SINEW_OK) {
        reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_PLACEMENT;
        reply->placement = sinew_encode(codec, &sinew_wire_placement, NULL,
                                        sinew_codec_copy(codec, &placement, 1, sizeof placement));
    }
    return status;
}

static sinew_status read_value(const sinew_world *world, const Sinew__V1__ReadValue *read,
                               sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                               sinew_error *error)
{
    sinew_value value;
    sinew_status status = sinew_character_get(world, read->character, read->modifier,
                                              sinew_or_empty(read->path), &value, error);
    if (status == SINEW_OK) {
        reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_VALUE;
        reply->value = sinew_encode(codec, &sinew_wire_value, NULL,
                                    sinew_codec_copy(codec, &value, 1, sizeof value));
    }
    return status;
}

static sinew_status read_snapshot(const sinew_room *room, sinew_character_id id, sinew_codec *codec,
                                  Sinew__V1__ServerMessage *reply, sinew_error *error)
{
    size_t size = 0;
    sinew_status status = sinew_character_snapshot(room->world, id, NULL, 0, &size, error);
    if (status != SINEW_LIMIT) {
        return status;
    }
    status = sinew_quota_check_message(room, size, "the snapshot's values", error);
    if (status != SINEW_OK) {
        return status;
    }
    uint8_t *bytes = sinew_codec_allocate(codec, size, 1);
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_SNAPSHOT;
    reply->snapshot = (ProtobufCBinaryData){size, bytes};
    return bytes ? sinew_character_snapshot(room->world, id, bytes, size, &size, error) : SINEW_OK;
}

/* A list of messages whose length is not known beforehand. */
typedef struct collection {
    sinew_codec *codec;
    void *messages;
    size_t count, capacity;
} collection;

static void collect(collection *list, void *message)
{
    if (list->count == list->capacity) {
        list->capacity = list->count ? 2 * list->count : 16;
        void *grown = sinew_codec_allocate(list->codec, list->capacity, sizeof message);
        if (grown && list->count) {
            memcpy(grown, list->messages, list->count * sizeof message);
        }
        list->messages = grown;
    }
    if (list->messages) {
        ((void **)list->messages)[list->count++] = message;
    }
}

static sinew_status read_stack(const sinew_world *world, sinew_character_id id, sinew_codec *codec,
                               Sinew__V1__ServerMessage *reply, sinew_error *error)
{
    collection entries = {codec};
    const char *name, *type;
    for (size_t i = 0; sinew_character_modifier(world, id, i, &name, &type); i++) {
        Sinew__V1__StackEntry *entry =
            sinew_codec_message(codec, &sinew__v1__stack_entry__descriptor);
        if (entry) {
            entry->name = (char *)name;
            entry->type = (char *)type;
            collect(&entries, entry);
        }
    }
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_STACK;
    reply->stack = sinew_codec_message(codec, &sinew__v1__stack__descriptor);
    if (reply->stack) {
        SINEW_PUT_ARRAY(codec, reply->stack, modifiers, entries.messages, entries.count);
    }
    return require_character(world, id, "character", error);
}

static void collect_gizmo(void *context, const sinew_gizmo *gizmo)
{
    collection *gizmos = context;
    collect(gizmos, sinew_encode(gizmos->codec, &sinew_wire_gizmo, NULL, gizmo));
}

static void put_gizmos(const collection *gizmos, Sinew__V1__ServerMessage *reply)
{
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_GIZMOS;
    reply->gizmos = sinew_codec_message(gizmos->codec, &sinew__v1__gizmos__descriptor);
    if (reply->gizmos) {
        SINEW_PUT_ARRAY(gizmos->codec, reply->gizmos, gizmos, gizmos->messages, gizmos->count);
    }
}

static sinew_status read_gizmos(sinew_world *world, const Sinew__V1__ReadGizmos *read,
                                sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                                sinew_error *error)
{
    collection gizmos = {codec};
    sinew_status status = sinew_character_gizmos(
        world, read->character, sinew_or_empty(read->modifier), collect_gizmo, &gizmos, error);
    put_gizmos(&gizmos, reply);
    return status;
}

static sinew_status read_hitboxes(const sinew_world *world, const Sinew__V1__ReadHitboxes *read,
                                  sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                                  sinew_error *error)
{
    collection gizmos = {codec};
    sinew_status status = sinew_character_hitboxes(
        world, read->character, read->has_time ? &read->time : NULL, collect_gizmo, &gizmos, error);
    put_gizmos(&gizmos, reply);
    return status;
}

/* A message points into what it was encoded from, which here does not last. */
static void collect_command(void *context, const sinew_command *command)
{
    collection *commands = context;
    sinew_codec *codec = commands->codec;
    ProtobufCMessage *message = sinew_encode(codec, &sinew_wire_command, NULL, command);
    size_t size = codec->status == SINEW_OK ? protobuf_c_message_get_packed_size(message) : 0;
    uint8_t *bytes = sinew_codec_allocate(codec, size, 1);
    if (codec->status == SINEW_OK) {
        sinew_envelope_pack(message, bytes);
        codec->status = sinew_envelope_unpack(message->descriptor, bytes, size, codec->arena,
                                              &message, codec->error);
        collect(commands, message);
    }
}

static sinew_status read_blueprint(const sinew_world *world, sinew_character_id id,
                                   sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                                   sinew_error *error)
{
    collection commands = {codec};
    sinew_status status = sinew_character_blueprint(world, id, collect_command, &commands, error);
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_BLUEPRINT;
    reply->blueprint = sinew_codec_message(codec, &sinew__v1__blueprint__descriptor);
    if (reply->blueprint) {
        SINEW_PUT_ARRAY(codec, reply->blueprint, commands, commands.messages, commands.count);
    }
    return status;
}

static sinew_status read_input(const sinew_world *world, sinew_character_id id, sinew_codec *codec,
                               Sinew__V1__ServerMessage *reply, sinew_error *error)
{
    sinew_frame frame = {sizeof frame};
    sinew_status status = require_character(world, id, "character", error);
    if (status == SINEW_OK && !sinew_character_input(world, id, &frame)) {
        status =
            sinew_fail(error, SINEW_NOT_FOUND, "character", "%" PRIu32 " has had no frame", id);
    }
    if (status == SINEW_OK) {
        reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_INPUT;
        reply->input = sinew_encode(codec, &sinew_wire_frame, NULL,
                                    sinew_codec_copy(codec, &frame, 1, sizeof frame));
    }
    return status;
}

static void collect_row(void *context, const sinew_row_info *row)
{
    collection *rows = context;
    collect(rows, sinew_encode(rows->codec, &sinew_wire_row, NULL, row));
}

static Sinew__V1__ModifierType *describe_type(const sinew_modifier_type *type, sinew_codec *codec)
{
    collection rows = {codec};
    sinew_describe(type->rows, collect_row, &rows);
    Sinew__V1__ModifierType *message =
        sinew_codec_message(codec, &sinew__v1__modifier_type__descriptor);
    if (message) {
        message->name = (char *)type->name;
        message->meaning = (char *)type->meaning;
        message->example = (char *)type->example;
        SINEW_PUT_ARRAY(codec, message, rows, rows.messages, rows.count);
    }
    return message;
}

static void describe(const sinew_world *world, sinew_codec *codec, Sinew__V1__ServerMessage *reply)
{
    collection rows = {codec}, described = {codec};
    sinew_describe(sinew_common_rows(), collect_row, &rows);
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(world, &count);
    for (size_t i = 0; i < count; i++) {
        collect(&described, describe_type(types[i], codec));
    }
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_DESCRIPTION;
    reply->description = sinew_codec_message(codec, &sinew__v1__description__descriptor);
    if (reply->description) {
        SINEW_PUT_ARRAY(codec, reply->description, common_rows, rows.messages, rows.count);
        SINEW_PUT_ARRAY(codec, reply->description, types, described.messages, described.count);
    }
}

static void pong(const sinew_room *room, sinew_codec *codec, Sinew__V1__ServerMessage *reply)
{
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_PONG;
    reply->pong = sinew_codec_message(codec, &sinew__v1__pong__descriptor);
    if (reply->pong) {
        SINEW_PUT(reply->pong, room_time, room->time);
        SINEW_PUT(reply->pong, step_seconds, room->step_seconds);
    }
}

sinew_status sinew_read(sinew_member *member, const Sinew__V1__ClientMessage *request,
                        sinew_codec *codec, Sinew__V1__ServerMessage *reply, sinew_error *error)
{
    sinew_room *room = member->room;
    switch (request->body_case) {
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_POSES:
        return read_poses(member, request, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_QUERY:
        return read_contacts(member, request->query, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_BONE:
        return read_bone(room->world, request->read_bone, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_VALUE:
        return read_value(room->world, request->read_value, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_STACK:
        return read_stack(room->world, request->read_stack->character, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_GIZMOS:
        return read_gizmos(room->world, request->read_gizmos, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_HITBOXES:
        return read_hitboxes(room->world, request->read_hitboxes, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_BLUEPRINT:
        return read_blueprint(room->world, request->read_blueprint, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_INPUT:
        return read_input(room->world, request->read_input, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_DESCRIBE:
        describe(room->world, codec, reply);
        return SINEW_OK;
    case SINEW__V1__CLIENT_MESSAGE__BODY_PING:
        pong(room, codec, reply);
        return SINEW_OK;
    case SINEW__V1__CLIENT_MESSAGE__BODY_READ_SNAPSHOT:
        return read_snapshot(room, request->read_snapshot, codec, reply, error);
    default:
        return sinew_fail(error, SINEW_INVALID, "body", "is required");
    }
}
