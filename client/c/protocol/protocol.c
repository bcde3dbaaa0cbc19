#include "protocol/protocol.h"

#include "link/link.h"
#include "protocol/protocol_datagrams.h"
#include "protocol/requests.h"
#include "support/text.h"
#include "wire/slices.h"

#include <math.h>
#include <string.h>

/* Until so much has come, telling the server that it need not keep it is not worth the bytes. */
enum { ACKNOWLEDGED_BYTES = 2048 };

/* No server takes a longer one, and it would spoil the hello that resumes. */
enum { LONGEST_TOKEN = 8192 };

static bool write_to_queue(void *queue, const ProtobufCMessage *envelope, size_t size)
{
    return sinew_envelope_write(envelope, size, queue);
}

/* ---- Hellos and goodbyes ---- */

static bool copy_queue(sinew_bytes *to, const sinew_bytes *from)
{
    return sinew_bytes_append(to, sinew_bytes_front(from), sinew_bytes_size(from));
}

static sinew_status queue_hello(sinew_protocol *self, Sinew__V1__Hello *hello, sinew_error *error)
{
    SINEW_PUT(hello, version, SINEW_PROTOCOL_VERSION);
    SINEW_PUT_NONZERO(hello, datagrams, self->datagram_context != NULL);
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_HELLO;
    message.hello = hello;
    return sinew_parts_send(&message.base, protobuf_c_message_get_packed_size(&message.base),
                            self->welcome.max_message_bytes,
                            (sinew_sink){write_to_queue, &self->control_output}, error);
}

sinew_status sinew_protocol_open(sinew_protocol *self, const sinew_client_def *def,
                                 sinew_error *error)
{
    sinew_bytes queue = {.allocator = def->allocator};
    *self = (sinew_protocol){
        .allocator = def->allocator,
        .max_queued = def->max_queued ? def->max_queued : SINEW_DEFAULT_QUEUED_BYTES,
        .hello = queue,
        .token = queue,
        .control_output = queue,
        .requests = queue,
        .expectations = queue,
        .input = queue,
        .slices = queue,
        .scratch = {.allocator = def->allocator},
        .definitions = {def->allocator},
        .pose_streams = sinew_pose_streams_make(def->allocator),
        .datagram_context = def->flags & SINEW_CLIENT_DATAGRAMS ? sinew_datagrams_prepare() : NULL,
        .waits = def->waits,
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
    hello.room = (char *)def->room;
    hello.token = (char *)def->token;
    SINEW_PUT_NONZERO(&hello, tick_rate, def->tick_rate);
    SINEW_PUT_NONZERO(&hello, role, (Sinew__V1__Role)def->role);
    SINEW_PUT_NONZERO(&hello, clock, (Sinew__V1__Clock)def->clock);
    SINEW_PUT_NONZERO(&hello, waits, def->waits);
    SINEW_PUT_NONZERO(&hello, predicts, def->predicts);
    SINEW_PUT_NONZERO(&hello, no_resume, def->no_resume);
    SINEW_PUT_NONZERO(&hello, partial_steps, !(def->flags & SINEW_CLIENT_WHOLE_STEPS));
    sinew_codec codec = {&self->scratch, error};
    if (def->subscription) {
        hello.subscription = sinew_subscription_encode(&codec, def->subscription);
    }
    sinew_status status =
        codec.status == SINEW_OK ? queue_hello(self, &hello, error) : codec.status;
    return status == SINEW_OK && !copy_queue(&self->hello, &self->control_output)
               ? sinew_out_of_memory(error)
               : status;
}

bool sinew_protocol_resume(sinew_protocol *self)
{
    if (!(self->welcomed ? self->may_resume : self->was_told_to_retry)) {
        return false;
    }
    sinew_protocol_end_datagrams(self);
    self->must_retry = false;
    self->is_recovering |= self->pose_streams.is_lost;
    self->is_in_room = self->pose_streams.is_lost = false;
    self->written = 0;
    self->parts = (sinew_parts){0};
    sinew_bytes_free(&self->slices);
    sinew_bytes_consume(&self->control_output, sinew_bytes_size(&self->control_output));
    sinew_bytes_consume(&self->input, sinew_bytes_size(&self->input));
    if (!self->welcomed) {
        return copy_queue(&self->control_output, &self->hello);
    }
    Sinew__V1__Hello hello = SINEW__V1__HELLO__INIT;
    hello.room = self->room;
    hello.token =
        sinew_bytes_size(&self->token) > 0 ? (char *)sinew_bytes_front(&self->token) : NULL;
    SINEW_PUT(&hello, resume_key, ((ProtobufCBinaryData){self->key_size, self->key}));
    SINEW_PUT(&hello, heard, self->heard);
    return queue_hello(self, &hello, NULL) == SINEW_OK;
}

/* Without memory for it, the server waits out the grace time. */
void sinew_protocol_say_goodbye(sinew_protocol *self)
{
    Sinew__V1__Empty goodbye = SINEW__V1__EMPTY__INIT;
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_GOODBYE;
    message.goodbye = &goodbye;
    sinew_protocol_end_datagrams(self);
    if (self->welcomed || !self->waits) {
        sinew_envelope_add(&message.base,
                           self->is_in_room ? &self->requests : &self->control_output);
    }
}

void sinew_protocol_close(sinew_protocol *self)
{
    sinew_protocol_end_datagrams(self);
    sinew_link_forget(self->datagram_context);
    sinew_pose_streams_free(&self->pose_streams);
    sinew_definitions_free(&self->definitions);
    sinew_bytes_free(&self->hello);
    sinew_bytes_free(&self->token);
    sinew_bytes_free(&self->control_output);
    sinew_bytes_free(&self->requests);
    sinew_bytes_free(&self->expectations);
    sinew_bytes_free(&self->input);
    sinew_bytes_free(&self->slices);
    sinew_arena_free(&self->scratch);
    sinew_protocol_free_answers(self);
}

/* ---- Asking ---- */

bool sinew_protocol_is_full(const sinew_protocol *self, size_t size)
{
    size_t queued = sinew_protocol_unwritten(self);
    return queued > 0 && queued + size > self->max_queued;
}

/* The name of the definition that a request puts, or NULL. */
static char *const *name_put_by(const Sinew__V1__ClientMessage *message)
{
    return message->body_case == SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND
               ? sinew_name_in_put(message->command)
               : NULL;
}

static sinew_status queue_slices(sinew_protocol *self, const Sinew__V1__ClientMessage *put,
                                 size_t size, sinew_error *error)
{
    size_t limit = self->welcome.max_batch_bytes;
    if (size > limit) {
        return sinew_fail(error, SINEW_LIMIT, NULL,
                          "\"%s\" takes %zu bytes, over the server's limit of %zu (batch_bytes)",
                          sinew_or_empty(*name_put_by(put)), size, limit);
    }
    return sinew_slices_write(put, size, self->welcome.max_message_bytes, &self->requests)
               ? SINEW_OK
               : sinew_out_of_memory(error);
}

/* The server counts what each part repeats, so the parts are measured as they are queued. */
static sinew_status queue_parts(sinew_protocol *self, Sinew__V1__ClientMessage *message,
                                size_t size, sinew_error *error)
{
    size_t limit = self->welcome.max_batch_bytes;
    size_t before = sinew_bytes_size(&self->requests);
    sinew_status status = SINEW_OK;
    if (size <= limit) {
        status = sinew_parts_send(&message->base, size, self->welcome.max_message_bytes,
                                  (sinew_sink){write_to_queue, &self->requests}, error);
        size = sinew_bytes_size(&self->requests) - before;
    }
    if (status == SINEW_OK && size > limit) {
        status = sinew_fail(error, SINEW_LIMIT, NULL,
                            "a request of %zu bytes is over the limit of %zu", size, limit);
    }
    return status;
}

static sinew_status queue(sinew_protocol *self, Sinew__V1__ClientMessage *message,
                          sinew_expectation *expected, size_t *size, sinew_error *error)
{
    *size = protobuf_c_message_get_packed_size(&message->base);
    if (sinew_protocol_is_full(self, *size)) {
        return sinew_fail(error, SINEW_LIMIT, "max_queued",
                          "%zu bytes wait to be written, and %zu more would be over %zu",
                          sinew_protocol_unwritten(self), *size, self->max_queued);
    }
    if (!sinew_bytes_reserve(&self->expectations, sizeof *expected)) {
        return sinew_out_of_memory(error);
    }
    size_t before = sinew_bytes_size(&self->requests);
    bool is_sliced = *size > self->welcome.max_message_bytes && name_put_by(message);
    sinew_status status = is_sliced ? queue_slices(self, message, *size, error)
                                    : queue_parts(self, message, *size, error);
    if (status != SINEW_OK) {
        self->requests.end = self->requests.start + before;
    } else {
        expected->bytes = sinew_bytes_size(&self->requests) - before;
        sinew_bytes_append(&self->expectations, expected, sizeof *expected);
        self->sequence++;
        sinew_protocol_route_request(self, message, expected->bytes);
    }
    return status;
}

static sinew_status keep_token(sinew_protocol *self, const char *token, sinew_error *error)
{
    size_t size = strlen(token) + 1, old_size = sinew_bytes_size(&self->token);
    if (size > LONGEST_TOKEN) {
        return sinew_fail(error, SINEW_INVALID, "token", "must be under 8 KiB");
    }
    if (!sinew_bytes_append(&self->token, token, size)) {
        return sinew_out_of_memory(error);
    }
    sinew_bytes_consume(&self->token, old_size);
    return SINEW_OK;
}

sinew_status sinew_protocol_queue_request(sinew_protocol *self, const sinew_request *request,
                                          size_t *size, sinew_error *error)
{
    *size = 0;
    sinew_expectation expected = {.sequence = self->sequence + 1};
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    SINEW_PUT(&message, sequence, expected.sequence);
    bool acknowledges = self->may_resume && self->unacknowledged > ACKNOWLEDGED_BYTES;
    SINEW_PUT_NONZERO(&message, heard, acknowledges ? self->heard : 0);
    self->unacknowledged = acknowledges ? 0 : self->unacknowledged;
    sinew_codec codec = {&self->scratch, error};
    sinew_request_encode(&codec, request, &message, &expected);
    if (codec.status == SINEW_OK && expected.kind == SINEW_REQUEST_RENEW) {
        codec.status = keep_token(self, message.renew, error);
    }
    sinew_status status =
        codec.status == SINEW_OK ? queue(self, &message, &expected, size, error) : codec.status;
    sinew_arena_clear(&self->scratch);
    return status;
}

double sinew_protocol_ping_time(const sinew_protocol *self)
{
    /* It cannot go in the middle of a request, and behind one it would measure the wait. */
    bool is_free =
        self->is_in_room && !self->sync.awaits_pong && sinew_protocol_unwritten(self) == 0;
    return is_free ? self->sync.next_at : HUGE_VAL;
}

void sinew_protocol_ping(sinew_protocol *self, double now)
{
    if (now < sinew_protocol_ping_time(self)) {
        return;
    }
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_SYNC;
    SINEW_PUT_NONZERO(&message, heard, self->heard);
    if (sinew_envelope_add(&message.base, &self->control_output)) {
        sinew_clock_sync_ping_sent(&self->sync, now);
    }
}

sinew_byte_span sinew_protocol_output(const sinew_protocol *self)
{
    if (sinew_bytes_size(&self->control_output) > 0) {
        return (sinew_byte_span){sinew_bytes_front(&self->control_output),
                                 sinew_bytes_size(&self->control_output)};
    }
    return self->is_in_room && sinew_protocol_unwritten(self) > 0
               ? (sinew_byte_span){sinew_bytes_front(&self->requests) + self->written,
                                   sinew_protocol_unwritten(self)}
               : (sinew_byte_span){0};
}

void sinew_protocol_wrote(sinew_protocol *self, size_t size)
{
    if (sinew_bytes_size(&self->control_output) > 0) {
        sinew_bytes_consume(&self->control_output, size);
    } else {
        self->written += size;
    }
}
