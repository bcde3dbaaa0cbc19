#include "exchange.h"

#include "link/framing.h"
#include "replies.h"
#include "support/text.h"
#include "wire/envelope.h"

#include <string.h>

/* However much a server announces, it cannot make us hold more than a few times this. */
enum { LARGEST_LIMIT = 256 << 20 };

static const ProtobufCMessageDescriptor *const reply_type = &sinew__v1__server_message__descriptor;

static sinew_status fail_memory(sinew_error *error)
{
    return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory");
}

static bool write_to_queue(void *queue, const ProtobufCMessage *envelope, size_t size)
{
    return sinew_envelope_write(envelope, size, queue);
}

sinew_status sinew_exchange_open(sinew_exchange *self, const sinew_client_def *def,
                                 sinew_error *error)
{
    sinew_bytes queue = {.allocator = def->allocator};
    *self = (sinew_exchange){
        .allocator = def->allocator,
        .max_queued = def->max_queued ? def->max_queued : SINEW_DEFAULT_QUEUED_BYTES,
        .hello = queue,
        .requests = queue,
        .expectations = queue,
        .input = queue,
        .scratch = {.allocator = def->allocator},
        .welcome = {.max_message_bytes = SINEW_DEFAULT_MESSAGE_BYTES,
                    .max_batch_bytes = SINEW_DEFAULT_BATCH_BYTES},
    };
    if (def->room && *def->room) {
        sinew_status status = sinew_check_name(def->room, SINEW_MAX_NAME, "room", error);
        if (status != SINEW_OK) {
            return status;
        }
    }
    Sinew__V1__Hello hello = SINEW__V1__HELLO__INIT;
    SINEW_PUT(&hello, version, SINEW_PROTOCOL_VERSION);
    SINEW_PUT_NONZERO(&hello, tick_rate, def->tick_rate);
    hello.room = (char *)def->room;
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_HELLO;
    message.hello = &hello;
    return sinew_parts_send(&message.base, self->welcome.max_message_bytes,
                            (sinew_sink){write_to_queue, &self->hello}, error);
}

static void free_answer(sinew_exchange *self, sinew_answer *answer)
{
    if (answer) {
        sinew_arena_free(&answer->arena);
        sinew_release(&self->allocator, answer, 1, sizeof *answer);
    }
}

void sinew_exchange_close(sinew_exchange *self)
{
    sinew_bytes_free(&self->hello);
    sinew_bytes_free(&self->requests);
    sinew_bytes_free(&self->expectations);
    sinew_bytes_free(&self->input);
    sinew_arena_free(&self->scratch);
    free_answer(self, self->growing);
    free_answer(self, self->spare);
}

/* ---- Asking ---- */

bool sinew_exchange_is_full(const sinew_exchange *self, size_t size)
{
    size_t queued = sinew_bytes_size(&self->requests);
    return queued > 0 && queued + size > self->max_queued;
}

/* The server counts what each part repeats, so the parts are measured as they are queued. */
static sinew_status queue_parts(sinew_exchange *self, Sinew__V1__ClientMessage *message,
                                size_t size, sinew_error *error)
{
    size_t limit = self->welcome.max_batch_bytes;
    size_t before = sinew_bytes_size(&self->requests);
    sinew_status status = SINEW_OK;
    if (size <= limit) {
        status = sinew_parts_send(&message->base, self->welcome.max_message_bytes,
                                  (sinew_sink){write_to_queue, &self->requests}, error);
        size = sinew_bytes_size(&self->requests) - before;
    }
    if (status == SINEW_OK && size > limit) {
        status = sinew_fail(error, SINEW_LIMIT, NULL,
                            "a request of %zu bytes is over the limit of %zu", size, limit);
    }
    if (status != SINEW_OK) {
        self->requests.end = self->requests.start + before;
    }
    return status;
}

static sinew_status queue(sinew_exchange *self, Sinew__V1__ClientMessage *message,
                          const sinew_expectation *expected, size_t *size, sinew_error *error)
{
    *size = protobuf_c_message_get_packed_size(&message->base);
    if (sinew_exchange_is_full(self, *size)) {
        return sinew_fail(error, SINEW_LIMIT, "max_queued",
                          "%zu bytes wait to be written, and %zu more would be over %zu",
                          sinew_bytes_size(&self->requests), *size, self->max_queued);
    }
    if (!sinew_bytes_reserve(&self->expectations, sizeof *expected)) {
        return fail_memory(error);
    }
    sinew_status status = queue_parts(self, message, *size, error);
    if (status == SINEW_OK) {
        sinew_bytes_append(&self->expectations, expected, sizeof *expected);
        self->sequence++;
    }
    return status;
}

sinew_status sinew_exchange_ask(sinew_exchange *self, const sinew_request *request, size_t *size,
                                sinew_error *error)
{
    *size = 0;
    sinew_expectation expected = {.sequence = self->sequence + 1};
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    SINEW_PUT(&message, sequence, expected.sequence);
    sinew_codec codec = {&self->scratch, error};
    sinew_request_encode(&codec, request, &message, &expected);
    sinew_status status =
        codec.status == SINEW_OK ? queue(self, &message, &expected, size, error) : codec.status;
    sinew_arena_recycle(&self->scratch);
    return status;
}

const sinew_bytes *sinew_exchange_output(const sinew_exchange *self)
{
    return self->welcomed ? &self->requests : &self->hello;
}

void sinew_exchange_wrote(sinew_exchange *self, size_t size)
{
    sinew_bytes_consume(self->welcomed ? &self->requests : &self->hello, size);
}

/* ---- Hearing ---- */

static size_t bounded(uint64_t announced, size_t usual)
{
    return announced == 0 ? usual : announced < LARGEST_LIMIT ? (size_t)announced : LARGEST_LIMIT;
}

static void take_welcome(sinew_exchange *self, sinew_codec *codec,
                         const Sinew__V1__Welcome *message)
{
    if (self->welcomed || !message->limits || message->version != SINEW_PROTOCOL_VERSION ||
        message->tick_rate == 0 || sinew_bytes_size(&self->hello) > 0) {
        sinew_codec_fail(codec, SINEW_PROTOCOL, "welcome", "does not answer the hello");
        return;
    }
    sinew_text_clean(self->server_version, sizeof self->server_version,
                     sinew_or_empty(message->server_version));
    sinew_text_clean(self->room, sizeof self->room, sinew_or_empty(message->room));
    self->welcomed = true;
    self->welcome = (sinew_welcome){
        .server_version = self->server_version,
        .room = self->room,
        .tick_rate = message->tick_rate,
        .max_message_bytes = bounded(message->limits->message_bytes, SINEW_DEFAULT_MESSAGE_BYTES),
        .max_batch_bytes = bounded(message->limits->batch_bytes, SINEW_DEFAULT_BATCH_BYTES),
        .max_characters = message->limits->characters,
    };
}

/* A message that answers no request. dismissal gets the reason if it is a go_away. */
static void take_news(sinew_exchange *self, sinew_codec *codec,
                      const Sinew__V1__ServerMessage *message, sinew_error *dismissal)
{
    if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_WELCOME) {
        take_welcome(self, codec, message->welcome);
    } else if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY) {
        sinew_fail(dismissal, SINEW_CLOSED, NULL, "the server ended the connection");
        sinew_decode_into(codec, &sinew_wire_failure, "go_away", message->go_away->reason,
                          dismissal);
    }
}

/* True once self->growing holds a whole reply. */
static bool take_reply(sinew_exchange *self, sinew_codec *codec, ProtobufCMessage *envelope,
                       sinew_heading heading)
{
    sinew_expectation expected = {0};
    if (self->welcomed && sinew_bytes_size(&self->expectations) > 0) {
        memcpy(&expected, sinew_bytes_front(&self->expectations), sizeof expected);
    }
    if (heading.sequence != expected.sequence) {
        sinew_codec_fail(codec, SINEW_PROTOCOL, "sequence", "is not that of the next request");
        return false;
    }
    const ProtobufCMessage *whole = sinew_parts_add(codec, &self->parts, envelope, heading.more);
    if (!whole) {
        return false;
    }
    self->growing->reply = (sinew_reply){0};
    sinew_reply_decode(codec, (const Sinew__V1__ServerMessage *)whole, &expected,
                       &self->growing->reply);
    if (codec->status == SINEW_OK) {
        sinew_bytes_consume(&self->expectations, sizeof expected);
    }
    return codec->status == SINEW_OK;
}

static bool make_room_for_answer(sinew_exchange *self)
{
    if (!self->growing) {
        self->growing =
            self->spare ? self->spare : sinew_allocate(&self->allocator, 1, sizeof *self->growing);
        self->spare = NULL;
    }
    if (self->growing) {
        self->growing->arena.allocator = self->allocator;
        self->growing->arena.limit = 4 * self->welcome.max_batch_bytes;
    }
    return self->growing != NULL;
}

/* Whatever is wrong with a server's message, the caller can only hang up. */
static sinew_status blame_server(sinew_status status, sinew_error *error)
{
    if (status == SINEW_OK || status == SINEW_NO_MEMORY) {
        return status;
    }
    return sinew_fail(error, SINEW_PROTOCOL, error->field, "the server broke the protocol: %s",
                      error->message);
}

static sinew_status take_message(sinew_exchange *self, sinew_framed bytes, sinew_answer **answer,
                                 sinew_error *error)
{
    if (!make_room_for_answer(self)) {
        return fail_memory(error);
    }
    sinew_heading heading;
    ProtobufCMessage *envelope = NULL;
    sinew_codec codec = {&self->growing->arena, error};
    codec.status = sinew_envelope_check(reply_type, bytes.data, bytes.size, &heading, error);
    if (codec.status == SINEW_OK) {
        codec.status = sinew_envelope_unpack(reply_type, bytes.data, bytes.size, codec.arena,
                                             &envelope, error);
    }
    if (codec.status == SINEW_OK && heading.sequence == 0) {
        sinew_error dismissal = {SINEW_OK};
        take_news(self, &codec, (const Sinew__V1__ServerMessage *)envelope, &dismissal);
        if (codec.status == SINEW_OK && dismissal.status != SINEW_OK) {
            /* To our callers, SINEW_TIMEOUT means that they should ask again. */
            return sinew_fail(error,
                              dismissal.status == SINEW_TIMEOUT ? SINEW_CLOSED : dismissal.status,
                              dismissal.field, "%s", dismissal.message);
        }
        if (!self->parts.newest) {
            sinew_arena_recycle(codec.arena);
        }
    } else if (codec.status == SINEW_OK && take_reply(self, &codec, envelope, heading)) {
        *answer = self->growing;
        self->growing = NULL;
    }
    return blame_server(codec.status, error);
}

sinew_status sinew_exchange_next(sinew_exchange *self, sinew_answer **answer, sinew_error *error)
{
    *answer = NULL;
    sinew_status status = SINEW_OK;
    while (status == SINEW_OK && !*answer) {
        sinew_framed bytes;
        status = sinew_framing_peek(&self->input, self->welcome.max_message_bytes, &bytes, error);
        if (!bytes.data) {
            return blame_server(status, error);
        }
        status = take_message(self, bytes, answer, error);
        sinew_bytes_consume(&self->input, bytes.span);
    }
    return status;
}

void sinew_exchange_release(sinew_exchange *self, sinew_answer *answer)
{
    if (answer && !self->spare) {
        sinew_arena_recycle(&answer->arena);
        self->spare = answer;
    } else {
        free_answer(self, answer);
    }
}
