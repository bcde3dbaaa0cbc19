/* A connection that asks one question, and joins no room. */
#include "client_def.h"
#include "transport/transport.h"
#include "wire/codec.h"
#include "wire/envelope.h"
#include "wire/mappings.h"

typedef struct survey {
    sinew_transport transport;
    sinew_bytes output, input;
    sinew_arena arena;
    sinew_room_visitor *visit;
    void *context;
    bool is_done;
} survey;

static void decode_character(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const Sinew__V1__CharacterSummary *message = source;
    *(sinew_character_summary *)target =
        (sinew_character_summary){message->character, sinew_or_empty(message->profile),
                                  message->owner, message->has_tick, message->tick};
}

static void tell_of_room(survey *self, sinew_codec *codec, const Sinew__V1__RoomSummary *message)
{
    static const sinew_mapping wire_character = {&sinew__v1__character_summary__descriptor,
                                                 sizeof(sinew_character_summary), false, NULL,
                                                 decode_character};
    sinew_room_summary room = {
        .name = sinew_or_empty(message->name),
        .clock = (sinew_clock)message->clock,
        .tick_rate = message->tick_rate,
        .time = message->time,
        .authorities = message->authorities,
        .players = message->players,
        .viewers = message->viewers,
        .bytes = message->bytes,
        .cost = message->cost,
        .character_count = message->character_count,
        .listed = sinew_decode_pointers(codec, &wire_character, "characters", message->characters,
                                        message->n_characters),
        .listed_count = message->n_characters,
    };
    if (codec->status == SINEW_OK) {
        self->visit(self->context, &room);
    }
}

static sinew_status take_message(survey *self, sinew_framed bytes, sinew_error *error)
{
    const ProtobufCMessageDescriptor *type = &sinew__v1__server_message__descriptor;
    sinew_heading heading;
    ProtobufCMessage *envelope = NULL;
    sinew_codec codec = {&self->arena, error};
    codec.status = sinew_envelope_check(type, bytes.data, bytes.size, &heading, error);
    if (codec.status == SINEW_OK) {
        codec.status =
            sinew_envelope_unpack(type, bytes.data, bytes.size, &self->arena, &envelope, error);
    }
    const Sinew__V1__ServerMessage *message = (const Sinew__V1__ServerMessage *)envelope;
    if (!message) {
        return codec.status;
    }
    if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY) {
        sinew_error reason;
        sinew_fail(&reason, SINEW_CLOSED, NULL, "the server ended the connection");
        sinew_decode_into(&codec, &sinew_wire_failure, NULL, message->go_away->reason, &reason);
        return sinew_fail(error, reason.status, reason.field, "%s", reason.message);
    }
    if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_ROOM_SUMMARY) {
        tell_of_room(self, &codec, message->room_summary);
    }
    self->is_done = message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_DONE;
    sinew_arena_clear(&self->arena);
    return codec.status;
}

static sinew_status move_bytes(survey *self, double deadline, sinew_error *cause)
{
    sinew_bytes *output = &self->output;
    size_t moved = 0;
    sinew_status status = sinew_socket_keep_connecting(&self->transport.socket, cause);
    if (status == SINEW_OK) {
        sinew_bytes_consume(output,
                            sinew_transport_write(&self->transport, sinew_bytes_front(output),
                                                  sinew_bytes_size(output)));
        status = sinew_transport_read(&self->transport, &self->input, &moved, cause);
    }
    double left = deadline - sinew_seconds();
    if (status == SINEW_OK && left <= 0) {
        return sinew_fail(cause, SINEW_TIMEOUT, NULL, "it did not answer in time");
    }
    if (status == SINEW_OK && moved == 0) {
        sinew_socket_wait(&self->transport.socket,
                          sinew_transport_events(&self->transport, sinew_bytes_size(output) > 0),
                          NULL, left);
    }
    return status;
}

static sinew_status fail_to_reach(const survey *self, const sinew_error *cause, sinew_error *error)
{
    char url[SINEW_URL_SIZE];
    sinew_url_format(&self->transport.url, url);
    return sinew_fail(error, cause->status, NULL, "cannot survey %s: %s", url, cause->message);
}

static sinew_status run_survey(survey *self, const sinew_client_def *def, sinew_error *error)
{
    double deadline = sinew_seconds() + def->timeout;
    Sinew__V1__Survey question = SINEW__V1__SURVEY__INIT;
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    question.token = (char *)def->token;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_SURVEY;
    message.survey = &question;
    sinew_status status =
        sinew_envelope_add(&message.base, &self->output) ? SINEW_OK : sinew_out_of_memory(error);
    while (status == SINEW_OK && !self->is_done) {
        sinew_error cause;
        sinew_framed bytes;
        status = sinew_framing_peek(&self->input, SINEW_DEFAULT_MESSAGE_BYTES, &bytes, error);
        if (bytes.data) {
            status = take_message(self, bytes, error);
            sinew_bytes_consume(&self->input, bytes.span);
        } else if (status == SINEW_OK && move_bytes(self, deadline, &cause) != SINEW_OK) {
            status = fail_to_reach(self, &cause, error);
        }
    }
    return status;
}

sinew_status sinew_client_survey(const sinew_client_def *given, sinew_room_visitor *visit,
                                 void *context, sinew_error *error)
{
    sinew_client_def def;
    sinew_url url;
    sinew_status status = sinew_client_def_read(given, &def, &url, error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_error cause;
    survey self = {.output = {def.allocator},
                   .input = {def.allocator},
                   .arena = {def.allocator, SINEW_DEFAULT_BATCH_BYTES},
                   .visit = visit,
                   .context = context};
    status = sinew_transport_open(&self.transport, &def, &url, true, &cause) == SINEW_OK
                 ? run_survey(&self, &def, error)
                 : fail_to_reach(&self, &cause, error);
    sinew_transport_close(&self.transport);
    sinew_bytes_free(&self.output);
    sinew_bytes_free(&self.input);
    sinew_arena_free(&self.arena);
    return status;
}
