#include "protocol/replies.h"

#include <string.h>

static void decode_details(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Pose *message = source;
    sinew_pose_details *details = target;
    details->bones = message->transforms ? message->transforms->bones : NULL;
    details->variables = SINEW_TAKE_LIST(codec, message, variables, &sinew_wire_assignment,
                                         &details->variable_count);
    if (message->correction) {
        details->correction =
            sinew_decode(codec, &sinew_wire_failure, "correction", message->correction);
    }
    if (message->refusal) {
        details->refusal = sinew_decode(codec, &sinew_wire_failure, "refusal", message->refusal);
    }
}

static const sinew_mapping wire_details = {&sinew__v1__pose__descriptor, sizeof(sinew_pose_details),
                                           false, NULL, decode_details};

void sinew_results_decode(sinew_codec *codec, const Sinew__V1__Results *message, sinew_reply *reply)
{
    reply->output_count = message->n_poses;
    reply->outputs =
        sinew_decode_pointers(codec, &sinew_wire_pose, "poses", message->poses, message->n_poses);
    reply->details =
        sinew_decode_pointers(codec, &wire_details, "poses", message->poses, message->n_poses);
    uint64_t *hashes = sinew_codec_allocate(codec, message->n_poses, sizeof *hashes);
    for (size_t i = 0; hashes && i < message->n_poses; i++) {
        hashes[i] = message->poses[i]->hash;
    }
    reply->hashes = hashes;
    reply->verdicts =
        SINEW_TAKE_LIST(codec, message, verdicts, &sinew_wire_verdict, &reply->verdict_count);
    if (message->n_verdicts > 0) {
        reply->member = message->verdicts[0]->member;
        reply->by_player = message->verdicts[0]->by_player;
        reply->is_query = message->verdicts[0]->is_query;
    }
}

static bool was_left_out(const sinew_verdict *verdict)
{
    return verdict->status != SINEW_OK && verdict->status != SINEW_EXPIRED &&
           verdict->contact_count == 0;
}

/* A step that had no good part has changed nothing, so the caller gets its first fault. */
static void refuse_if_all_left_out(sinew_reply *reply)
{
    bool has_good_part = reply->output_count + reply->verdict_count == 0;
    for (size_t i = 0; i < reply->output_count && !has_good_part; i++) {
        has_good_part = !reply->details[i]->refusal;
    }
    for (size_t i = 0; i < reply->verdict_count && !has_good_part; i++) {
        has_good_part = !was_left_out(&reply->verdicts[i]);
    }
    if (has_good_part) {
        return;
    }
    sinew_error fault;
    if (reply->output_count > 0) {
        fault = *reply->details[0]->refusal;
    } else {
        /* Its message begins with any field, and a colon. */
        const char *text = sinew_or_empty(reply->verdicts[0].message);
        size_t word = strcspn(text, ": ");
        bool has_field = strncmp(text + word, ": ", 2) == 0;
        sinew_fail(&fault, reply->verdicts[0].status, NULL, "%s",
                   text + (has_field ? word + 2 : 0));
        sinew_fail_within(&fault, fault.status, "%.*s", has_field ? (int)word : 0, text);
    }
    sinew_fail_within(&fault, fault.status, "%s.0", reply->output_count > 0 ? "frames" : "shots");
    *reply = (sinew_reply){reply->kind, reply->sequence, fault};
}

static void decode_member(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__Member *message = source;
    *(sinew_member_info *)target = (sinew_member_info){
        message->member, (sinew_member_role)message->role, message->is_away, message->bytes};
}

static const sinew_mapping wire_member = {&sinew__v1__member__descriptor, sizeof(sinew_member_info),
                                          false, NULL, decode_member};

static void decode_entry(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__StackEntry *message = source;
    *(sinew_stack_entry *)target =
        (sinew_stack_entry){sinew_or_empty(message->name), sinew_or_empty(message->type)};
}

static const sinew_mapping wire_entry = {&sinew__v1__stack_entry__descriptor,
                                         sizeof(sinew_stack_entry), false, NULL, decode_entry};

static void decode_type(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__ModifierType *message = source;
    sinew_type_info *type = target;
    type->name = sinew_or_empty(message->name);
    type->meaning = sinew_or_empty(message->meaning);
    type->example = sinew_or_empty(message->example);
    type->row_count = message->n_rows;
    type->rows =
        sinew_decode_pointers(codec, &sinew_wire_row, "rows", message->rows, message->n_rows);
}

static const sinew_mapping wire_type = {&sinew__v1__modifier_type__descriptor,
                                        sizeof(sinew_type_info), false, NULL, decode_type};

static void decode_description(sinew_codec *codec, const Sinew__V1__Description *message,
                               sinew_reply *reply)
{
    reply->type_count = message->n_types;
    reply->types =
        sinew_decode_pointers(codec, &wire_type, "types", message->types, message->n_types);
    reply->common_row_count = message->n_common_rows;
    reply->common_rows = sinew_decode_pointers(codec, &sinew_wire_row, "common_rows",
                                               message->common_rows, message->n_common_rows);
}

void sinew_reply_decode(sinew_codec *codec, const Sinew__V1__ServerMessage *message,
                        const sinew_expectation *expected, sinew_reply *reply)
{
    reply->kind = expected->kind;
    reply->sequence = expected->sequence;
    if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_REFUSAL) {
        sinew_decode_into(codec, &sinew_wire_failure, "refusal", message->refusal, &reply->error);
        return;
    }
    if (message->body_case != expected->body) {
        sinew_codec_fail(codec, SINEW_PROTOCOL, "body", "does not answer its request");
        return;
    }
    switch (message->body_case) {
    case SINEW__V1__SERVER_MESSAGE__BODY_RESULTS:
        if (message->results->n_poses != expected->poses ||
            message->results->n_verdicts != expected->verdicts) {
            sinew_codec_fail(codec, SINEW_PROTOCOL, "results",
                             "must have a pose for each character and a verdict for each shot");
        }
        sinew_results_decode(codec, message->results, reply);
        if (codec->status == SINEW_OK) {
            refuse_if_all_left_out(reply);
        }
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_MEMBERS:
        reply->member_count = message->members->n_members;
        reply->members = sinew_decode_pointers(codec, &wire_member, "members",
                                               message->members->members, reply->member_count);
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_SNAPSHOT:
        reply->snapshot = message->snapshot.data;
        reply->snapshot_size = message->snapshot.len;
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_SPAWNED:
        reply->character = message->spawned;
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_PLACEMENT:
        sinew_decode_into(codec, &sinew_wire_placement, "placement", message->placement,
                          &reply->placement);
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_VALUE:
        sinew_decode_into(codec, &sinew_wire_value, "value", message->value, &reply->value);
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_STACK:
        reply->stack =
            SINEW_TAKE_LIST(codec, message->stack, modifiers, &wire_entry, &reply->modifier_count);
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_GIZMOS:
        reply->gizmo_count = message->gizmos->n_gizmos;
        reply->gizmos = sinew_decode_pointers(codec, &sinew_wire_gizmo, "gizmos",
                                              message->gizmos->gizmos, reply->gizmo_count);
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_DESCRIPTION:
        decode_description(codec, message->description, reply);
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_PONG:
        reply->room_time = message->pong->room_time;
        reply->step_seconds = message->pong->step_seconds;
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_BLUEPRINT:
        reply->command_count = message->blueprint->n_commands;
        reply->commands = sinew_decode_pointers(codec, &sinew_wire_command, "commands",
                                                message->blueprint->commands, reply->command_count);
        break;
    case SINEW__V1__SERVER_MESSAGE__BODY_INPUT:
        reply->frame = sinew_decode(codec, &sinew_wire_frame, "input", message->input);
        break;
    default:
        break;
    }
}
