#include "protocol/requests.h"

#include "support/sized.h"
#include "wire/envelope.h"

_Static_assert((int)SINEW_MAX_METADATA == (int)SINEW_METADATA_BYTES, "one limit, two headers");

static void encode_view(sinew_codec *codec, const void *source, void *target)
{
    const sinew_view *view = source;
    Sinew__V1__View *message = target;
    SINEW_PUT_NONZERO(message, space, (Sinew__V1__Space)view->space);
    SINEW_PUT_ARRAY(codec, message, bones, view->bones, view->bone_count);
    SINEW_PUT_NONZERO(message, no_bones, view->no_bones);
    SINEW_PUT_NONZERO(message, hash, view->hash);
    SINEW_PUT_NONZERO(message, precision, view->precision);
    SINEW_PUT_NONZERO(message, changed_only, view->changed_only);
}

static Sinew__V1__View *view_of(sinew_codec *codec, const sinew_view *view)
{
    static const sinew_mapping mapping = {&sinew__v1__view__descriptor, sizeof(sinew_view), true,
                                          encode_view, NULL};
    return view ? sinew_encode(codec, &mapping, "view", view) : NULL;
}

static void encode_budget(sinew_codec *codec, const void *source, void *target)
{
    const sinew_budget *budget = source;
    Sinew__V1__Budget *message = target;
    SINEW_PUT_NONZERO(message, bandwidth, budget->bandwidth);
    SINEW_PUT_NONZERO(message, follows, budget->follows);
    if (budget->has_position) {
        const sinew_point *position =
            sinew_codec_copy(codec, &budget->position, 1, sizeof *position);
        SINEW_PUT_NUMBERS(message, position, position);
    }
}

static const sinew_mapping wire_budget = {&sinew__v1__budget__descriptor, sizeof(sinew_budget),
                                          true, encode_budget, NULL};

static void encode_subscription(sinew_codec *codec, const void *source, void *target)
{
    const sinew_subscription *wanted = source;
    Sinew__V1__Subscription *message = target;
    SINEW_PUT_ARRAY(codec, message, characters, wanted->characters, wanted->character_count);
    message->view = view_of(codec, wanted->view);
    SINEW_PUT_NONZERO(message, rate, wanted->rate);
    SINEW_PUT_NONZERO(message, paused, wanted->paused);
    SINEW_PUT_NONZERO(message, verdicts, wanted->verdicts);
    SINEW_PUT_NONZERO(message, backlog, wanted->backlog);
    SINEW_PUT_NONZERO(message, player_verdicts, wanted->player_verdicts);
    SINEW_PUT_NONZERO(message, no_meshes, wanted->no_meshes);
    message->budget =
        wanted->budget ? sinew_encode(codec, &wire_budget, "budget", wanted->budget) : NULL;
}

Sinew__V1__Subscription *sinew_subscription_encode(sinew_codec *codec,
                                                   const sinew_subscription *subscription)
{
    static const sinew_mapping mapping = {&sinew__v1__subscription__descriptor,
                                          sizeof(sinew_subscription), true, encode_subscription,
                                          NULL};
    return subscription ? sinew_encode(codec, &mapping, "subscription", subscription)
                        : sinew_codec_message(codec, mapping.descriptor);
}

static void add_spawn_options(sinew_codec *codec, const sinew_spawn_options *given,
                              Sinew__V1__Spawn *message)
{
    sinew_spawn_options options;
    codec->status = sinew_fail_within(codec->error,
                                      SINEW_READ_SIZED(&options, given, 0, codec->error), "spawn");
    if (codec->status == SINEW_OK &&
        sinew_codec_check_list(codec, "metadata", options.metadata, options.metadata_size)) {
        SINEW_PUT_NONZERO(message, owner, options.owner);
        message->has_metadata = options.metadata_size > 0;
        message->metadata =
            (ProtobufCBinaryData){options.metadata_size, (uint8_t *)options.metadata};
        SINEW_PUT_ARRAY(codec, message, shared, options.shared, options.shared_count);
    }
}

static void use_compact_frames(sinew_codec *codec, const sinew_compact_bytes *compact,
                               Sinew__V1__Step *step)
{
    for (size_t i = 0; i < step->n_frames; i++) {
        Sinew__V1__Frame *frame = step->frames[i];
        if (compact[i].size > 0 &&
            sinew_codec_check_list(codec, "compact", compact[i].data, compact[i].size)) {
            frame->when_case = SINEW__V1__FRAME__WHEN__NOT_SET;
            frame->has_space = false;
            frame->root = NULL;
            frame->transforms = frame->translations = frame->rotations = frame->scales = NULL;
            SINEW_PUT(frame, compact,
                      ((ProtobufCBinaryData){compact[i].size, (uint8_t *)compact[i].data}));
        }
    }
}

static void ask_command(sinew_codec *codec, const sinew_request *request,
                        Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    sinew_codec_check_list(codec, "command", request->command, 1);
    message->command = sinew_encode(codec, &sinew_wire_command, NULL, request->command);
    if (codec->status != SINEW_OK) {
        return;
    }
    if (request->command->kind == SINEW_COMMAND_SPAWN) {
        expected->body = SINEW__V1__SERVER_MESSAGE__BODY_SPAWNED;
        if (request->spawn) {
            add_spawn_options(codec, request->spawn, message->command->spawn);
        }
    } else if (request->command->kind == SINEW_COMMAND_STEP) {
        message->view = view_of(codec, request->view);
        expected->body = SINEW__V1__SERVER_MESSAGE__BODY_RESULTS;
        expected->poses = message->command->step->n_frames;
        expected->verdicts = message->command->step->n_shots;
        if (request->compact) {
            use_compact_frames(codec, request->compact, message->command->step);
        }
    } else if (request->command->kind == SINEW_COMMAND_DESPAWN) {
        expected->despawned = request->command->despawn;
    }
}

static void ask_poses(sinew_codec *codec, const sinew_request *request,
                      Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    message->view = view_of(codec, request->view);
    message->read_poses = sinew_codec_message(codec, &sinew__v1__read_poses__descriptor);
    if (message->read_poses) {
        SINEW_PUT_ARRAY(codec, message->read_poses, characters, request->characters,
                        request->character_count);
    }
    expected->poses = request->character_count;
}

static void ask_query(sinew_codec *codec, const sinew_request *request,
                      Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    sinew_codec_check_list(codec, "query", request->query, 1);
    message->query = sinew_encode(codec, &sinew_wire_query, NULL, request->query);
    expected->verdicts = 1;
}

static void ask_bone(sinew_codec *codec, const sinew_request *request,
                     Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    message->read_bone = sinew_codec_message(codec, &sinew__v1__read_bone__descriptor);
    if (message->read_bone) {
        SINEW_PUT(message->read_bone, character, request->character);
        message->read_bone->bone = (char *)request->bone;
    }
}

static void ask_value(sinew_codec *codec, const sinew_request *request,
                      Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    message->read_value = sinew_codec_message(codec, &sinew__v1__read_value__descriptor);
    if (message->read_value) {
        SINEW_PUT(message->read_value, character, request->character);
        message->read_value->modifier = (char *)request->modifier;
        message->read_value->path = (char *)request->path;
    }
}

static void ask_stack(sinew_codec *codec, const sinew_request *request,
                      Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    message->read_stack = sinew_codec_message(codec, &sinew__v1__read_stack__descriptor);
    if (message->read_stack) {
        SINEW_PUT(message->read_stack, character, request->character);
    }
}

static void ask_gizmos(sinew_codec *codec, const sinew_request *request,
                       Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    message->read_gizmos = sinew_codec_message(codec, &sinew__v1__read_gizmos__descriptor);
    if (message->read_gizmos) {
        SINEW_PUT(message->read_gizmos, character, request->character);
        message->read_gizmos->modifier = (char *)request->modifier;
    }
}

static void ask_subscribe(sinew_codec *codec, const sinew_request *request,
                          Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    message->subscribe = sinew_subscription_encode(codec, request->subscription);
}

static void ask_hitboxes(sinew_codec *codec, const sinew_request *request,
                         Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    message->read_hitboxes = sinew_codec_message(codec, &sinew__v1__read_hitboxes__descriptor);
    if (message->read_hitboxes) {
        SINEW_PUT(message->read_hitboxes, character, request->character);
        message->read_hitboxes->has_time = request->has_time;
        message->read_hitboxes->time = request->time;
    }
}

/* For a snapshot, a blueprint and the input, which share their place in the union. */
static void ask_by_id(sinew_codec *codec, const sinew_request *request,
                      Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)codec;
    (void)expected;
    message->read_snapshot = request->character;
}

static void ask_advance(sinew_codec *codec, const sinew_request *request,
                        Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)codec;
    (void)expected;
    message->advance = request->time;
}

static void ask_renew(sinew_codec *codec, const sinew_request *request,
                      Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    sinew_codec_check_list(codec, "token", request->token, 1);
    message->renew = (char *)request->token;
}

static void ask_assign(sinew_codec *codec, const sinew_request *request,
                       Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    message->assign = sinew_codec_message(codec, &sinew__v1__assign__descriptor);
    if (message->assign) {
        SINEW_PUT(message->assign, character, request->character);
        SINEW_PUT_NONZERO(message->assign, owner, request->member);
    }
}

static void ask_remove(sinew_codec *codec, const sinew_request *request,
                       Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)codec;
    (void)expected;
    message->remove_member = request->member;
}

static void ask_allow_spawns(sinew_codec *codec, const sinew_request *request,
                             Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)codec;
    (void)expected;
    message->allow_spawns = request->allow;
}

static void encode_hidden(sinew_codec *codec, const void *source, void *target)
{
    const sinew_hidden *hidden = source;
    Sinew__V1__Hidden *message = target;
    SINEW_PUT_NONZERO(message, member, hidden->member);
    SINEW_PUT_ARRAY(codec, message, characters, hidden->characters, hidden->character_count);
    SINEW_PUT_NONZERO(message, all_but, hidden->all_but);
}

static void ask_hide(sinew_codec *codec, const sinew_request *request,
                     Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    static const sinew_mapping mapping = {&sinew__v1__hidden__descriptor, sizeof(sinew_hidden),
                                          true, encode_hidden, NULL};
    message->hide = sinew_codec_message(codec, &sinew__v1__hide__descriptor);
    if (message->hide) {
        SINEW_PUT_LIST(codec, message->hide, hidden, &mapping, request->hidden,
                       request->hidden_count);
    }
}

static void ask_budget(sinew_codec *codec, const sinew_request *request,
                       Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)expected;
    sinew_codec_check_list(codec, "budget", request->budget, 1);
    message->budget = sinew_encode(codec, &wire_budget, "budget", request->budget);
}

/* For ping, describe, unsubscribe and members, which share their place in the union. */
static void ask_plainly(sinew_codec *codec, const sinew_request *request,
                        Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    (void)request;
    (void)expected;
    message->ping = sinew_codec_message(codec, &sinew__v1__empty__descriptor);
}

#define BODIES(request, reply)                                                                     \
    SINEW__V1__CLIENT_MESSAGE__BODY_##request, SINEW__V1__SERVER_MESSAGE__BODY_##reply

static const struct {
    Sinew__V1__ClientMessage__BodyCase request;
    Sinew__V1__ServerMessage__BodyCase reply;
    void (*ask)(sinew_codec *codec, const sinew_request *request, Sinew__V1__ClientMessage *message,
                sinew_expectation *expected);
} kinds[] = {
    [SINEW_REQUEST_COMMAND] = {BODIES(COMMAND, DONE), ask_command},
    [SINEW_REQUEST_POSES] = {BODIES(READ_POSES, RESULTS), ask_poses},
    [SINEW_REQUEST_QUERY] = {BODIES(QUERY, RESULTS), ask_query},
    [SINEW_REQUEST_BONE] = {BODIES(READ_BONE, PLACEMENT), ask_bone},
    [SINEW_REQUEST_GET] = {BODIES(READ_VALUE, VALUE), ask_value},
    [SINEW_REQUEST_STACK] = {BODIES(READ_STACK, STACK), ask_stack},
    [SINEW_REQUEST_GIZMOS] = {BODIES(READ_GIZMOS, GIZMOS), ask_gizmos},
    [SINEW_REQUEST_DESCRIBE] = {BODIES(DESCRIBE, DESCRIPTION), ask_plainly},
    [SINEW_REQUEST_PING] = {BODIES(PING, PONG), ask_plainly},
    [SINEW_REQUEST_SUBSCRIBE] = {BODIES(SUBSCRIBE, DONE), ask_subscribe},
    [SINEW_REQUEST_UNSUBSCRIBE] = {BODIES(UNSUBSCRIBE, DONE), ask_plainly},
    [SINEW_REQUEST_SNAPSHOT] = {BODIES(READ_SNAPSHOT, SNAPSHOT), ask_by_id},
    [SINEW_REQUEST_ADVANCE] = {BODIES(ADVANCE, DONE), ask_advance},
    [SINEW_REQUEST_BLUEPRINT] = {BODIES(READ_BLUEPRINT, BLUEPRINT), ask_by_id},
    [SINEW_REQUEST_INPUT] = {BODIES(READ_INPUT, INPUT), ask_by_id},
    [SINEW_REQUEST_HITBOXES] = {BODIES(READ_HITBOXES, GIZMOS), ask_hitboxes},
    [SINEW_REQUEST_RENEW] = {BODIES(RENEW, DONE), ask_renew},
    [SINEW_REQUEST_ASSIGN] = {BODIES(ASSIGN, DONE), ask_assign},
    [SINEW_REQUEST_REMOVE] = {BODIES(REMOVE_MEMBER, DONE), ask_remove},
    [SINEW_REQUEST_ALLOW_SPAWNS] = {BODIES(ALLOW_SPAWNS, DONE), ask_allow_spawns},
    [SINEW_REQUEST_MEMBERS] = {BODIES(READ_MEMBERS, MEMBERS), ask_plainly},
    [SINEW_REQUEST_HIDE] = {BODIES(HIDE, DONE), ask_hide},
    [SINEW_REQUEST_BUDGET] = {BODIES(BUDGET, DONE), ask_budget},
};

void sinew_request_encode(sinew_codec *codec, const sinew_request *request,
                          Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    sinew_request known;
    codec->status = SINEW_READ_SIZED(&known, request, 0, codec->error);
    if ((size_t)known.kind >= SINEW_COUNT(kinds) || !kinds[known.kind].ask) {
        sinew_codec_fail(codec, SINEW_INVALID, "kind", "is no kind of request");
    } else if (codec->status == SINEW_OK) {
        message->body_case = kinds[known.kind].request;
        expected->kind = known.kind;
        expected->body = kinds[known.kind].reply;
        kinds[known.kind].ask(codec, &known, message, expected);
    }
}
