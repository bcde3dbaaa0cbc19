#include "requests.h"

#include "support/sized.h"

static void encode_view(sinew_codec *codec, const void *source, void *target)
{
    const sinew_view *view = source;
    Sinew__V1__View *message = target;
    SINEW_PUT_NONZERO(message, space, (Sinew__V1__Space)view->space);
    SINEW_PUT_ARRAY(codec, message, bones, view->bones, view->bone_count);
    SINEW_PUT_NONZERO(message, no_bones, view->no_bones);
    SINEW_PUT_NONZERO(message, hash, view->hash);
}

static Sinew__V1__View *view_of(sinew_codec *codec, const sinew_request *request)
{
    static const sinew_mapping mapping = {&sinew__v1__view__descriptor, sizeof(sinew_view), true,
                                          encode_view, NULL};
    return request->view ? sinew_encode(codec, &mapping, "view", request->view) : NULL;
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
    } else if (request->command->kind == SINEW_COMMAND_STEP) {
        message->view = view_of(codec, request);
        expected->body = SINEW__V1__SERVER_MESSAGE__BODY_RESULTS;
        expected->poses = message->command->step->n_frames;
        expected->verdicts = message->command->step->n_shots;
    }
}

static void ask_poses(sinew_codec *codec, const sinew_request *request,
                      Sinew__V1__ClientMessage *message, sinew_expectation *expected)
{
    message->view = view_of(codec, request);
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

/* For ping and describe, which share their place in the union. */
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
