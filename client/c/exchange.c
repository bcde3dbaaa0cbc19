#include "exchange.h"

#include "link/framing.h"
#include "replies.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

/* However much a server announces, it cannot make us hold more than a few times this. */
enum { LARGEST_LIMIT = 256 << 20 };

/* Until so much has come, telling the server that it need not keep it is not worth the bytes. */
enum { ACKNOWLEDGED_BYTES = 2048, KEEPING_BYTES = 128 };

static const ProtobufCMessageDescriptor *const reply_type = &sinew__v1__server_message__descriptor;

static sinew_status fail_memory(sinew_error *error)
{
    return sinew_fail(error, SINEW_NO_MEMORY, NULL, "out of memory");
}

static bool write_to_queue(void *queue, const ProtobufCMessage *envelope, size_t size)
{
    return sinew_envelope_write(envelope, size, queue);
}

/* ---- Hellos and goodbyes ---- */

static bool copy_queue(sinew_bytes *to, const sinew_bytes *from)
{
    return sinew_bytes_append(to, sinew_bytes_front(from), sinew_bytes_size(from));
}

static sinew_status queue_hello(sinew_exchange *self, Sinew__V1__Hello *hello, sinew_error *error)
{
    SINEW_PUT(hello, version, SINEW_PROTOCOL_VERSION);
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_HELLO;
    message.hello = hello;
    return sinew_parts_send(&message.base, self->welcome.max_message_bytes,
                            (sinew_sink){write_to_queue, &self->remarks}, error);
}

sinew_status sinew_exchange_open(sinew_exchange *self, const sinew_client_def *def,
                                 sinew_error *error)
{
    sinew_bytes queue = {.allocator = def->allocator};
    *self = (sinew_exchange){
        .allocator = def->allocator,
        .max_queued = def->max_queued ? def->max_queued : SINEW_DEFAULT_QUEUED_BYTES,
        .hello = queue,
        .remarks = queue,
        .requests = queue,
        .expectations = queue,
        .input = queue,
        .scratch = {.allocator = def->allocator},
        .definitions = {def->allocator},
        .follower = sinew_follower_begin(def->allocator),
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
    sinew_codec codec = {&self->scratch, error};
    if (def->subscription) {
        hello.subscription = sinew_subscription_encode(&codec, def->subscription);
    }
    sinew_status status =
        codec.status == SINEW_OK ? queue_hello(self, &hello, error) : codec.status;
    return status == SINEW_OK && !copy_queue(&self->hello, &self->remarks) ? fail_memory(error)
                                                                           : status;
}

bool sinew_exchange_resume(sinew_exchange *self)
{
    if (!(self->welcomed ? self->may_resume : self->was_referred)) {
        return false;
    }
    self->is_referred = false;
    self->is_recovering |= self->follower.is_lost;
    self->is_in_room = self->follower.is_lost = false;
    self->written = 0;
    self->parts = (sinew_parts){0};
    sinew_bytes_consume(&self->remarks, sinew_bytes_size(&self->remarks));
    sinew_bytes_consume(&self->input, sinew_bytes_size(&self->input));
    if (!self->welcomed) {
        return copy_queue(&self->remarks, &self->hello);
    }
    Sinew__V1__Hello hello = SINEW__V1__HELLO__INIT;
    hello.room = self->room;
    SINEW_PUT(&hello, resume_key, ((ProtobufCBinaryData){self->key_size, self->key}));
    SINEW_PUT(&hello, heard, self->heard);
    return queue_hello(self, &hello, NULL) == SINEW_OK;
}

/* Without memory for it, the server waits out the grace time. */
void sinew_exchange_say_goodbye(sinew_exchange *self)
{
    Sinew__V1__Empty goodbye = SINEW__V1__EMPTY__INIT;
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_GOODBYE;
    message.goodbye = &goodbye;
    if (self->welcomed || !self->waits) {
        sinew_envelope_add(&message.base, self->is_in_room ? &self->requests : &self->remarks);
    }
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
    sinew_follower_free(&self->follower);
    sinew_definitions_free(&self->definitions);
    sinew_bytes_free(&self->hello);
    sinew_bytes_free(&self->remarks);
    sinew_bytes_free(&self->requests);
    sinew_bytes_free(&self->expectations);
    sinew_bytes_free(&self->input);
    sinew_arena_free(&self->scratch);
    free_answer(self, self->growing);
    free_answer(self, self->spare);
}

/* ---- Asking ---- */

static size_t unwritten(const sinew_exchange *self)
{
    return sinew_bytes_size(&self->requests) - self->written;
}

bool sinew_exchange_is_full(const sinew_exchange *self, size_t size)
{
    size_t queued = unwritten(self);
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
                          sinew_expectation *expected, size_t *size, sinew_error *error)
{
    *size = protobuf_c_message_get_packed_size(&message->base);
    if (sinew_exchange_is_full(self, *size)) {
        return sinew_fail(error, SINEW_LIMIT, "max_queued",
                          "%zu bytes wait to be written, and %zu more would be over %zu",
                          unwritten(self), *size, self->max_queued);
    }
    if (!sinew_bytes_reserve(&self->expectations, sizeof *expected)) {
        return fail_memory(error);
    }
    size_t before = sinew_bytes_size(&self->requests);
    sinew_status status = queue_parts(self, message, *size, error);
    if (status == SINEW_OK) {
        expected->bytes = sinew_bytes_size(&self->requests) - before;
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
    bool acknowledges = self->may_resume && self->unacknowledged > ACKNOWLEDGED_BYTES;
    SINEW_PUT_NONZERO(&message, heard, acknowledges ? self->heard : 0);
    self->unacknowledged = acknowledges ? 0 : self->unacknowledged;
    sinew_codec codec = {&self->scratch, error};
    sinew_request_encode(&codec, request, &message, &expected);
    sinew_status status =
        codec.status == SINEW_OK ? queue(self, &message, &expected, size, error) : codec.status;
    sinew_arena_clear(&self->scratch);
    return status;
}

double sinew_exchange_ping_time(const sinew_exchange *self)
{
    /* It cannot go in the middle of a request, and behind one it would measure the wait. */
    bool is_free = self->is_in_room && !self->sync.is_asking && unwritten(self) == 0;
    return is_free ? self->sync.next_at : HUGE_VAL;
}

void sinew_exchange_ping(sinew_exchange *self, double now)
{
    if (now < sinew_exchange_ping_time(self)) {
        return;
    }
    Sinew__V1__ClientMessage message = SINEW__V1__CLIENT_MESSAGE__INIT;
    message.body_case = SINEW__V1__CLIENT_MESSAGE__BODY_SYNC;
    SINEW_PUT_NONZERO(&message, heard, self->heard);
    if (sinew_envelope_add(&message.base, &self->remarks)) {
        sinew_sync_ask(&self->sync, now);
    }
}

sinew_span sinew_exchange_output(const sinew_exchange *self)
{
    if (sinew_bytes_size(&self->remarks) > 0) {
        return (sinew_span){sinew_bytes_front(&self->remarks), sinew_bytes_size(&self->remarks)};
    }
    return self->is_in_room && unwritten(self) > 0
               ? (sinew_span){sinew_bytes_front(&self->requests) + self->written, unwritten(self)}
               : (sinew_span){0};
}

void sinew_exchange_wrote(sinew_exchange *self, size_t size)
{
    if (sinew_bytes_size(&self->remarks) > 0) {
        sinew_bytes_consume(&self->remarks, size);
    } else {
        self->written += size;
    }
}

/* ---- Hearing ---- */

static size_t bounded(uint64_t announced, size_t usual)
{
    return announced == 0 ? usual : announced < LARGEST_LIMIT ? (size_t)announced : LARGEST_LIMIT;
}

/* One of zeros past the last. */
static sinew_expectation expectation_at(const sinew_exchange *self, size_t index)
{
    sinew_expectation expected = {0};
    if (index < sinew_bytes_size(&self->expectations) / sizeof expected) {
        memcpy(&expected, sinew_bytes_front(&self->expectations) + index * sizeof expected,
               sizeof expected);
    }
    return expected;
}

/* The replies to those that the server has had are on their way again. */
static void skip_requests(sinew_exchange *self, uint64_t last)
{
    sinew_expectation expected = expectation_at(self, 0);
    for (size_t i = 1; expected.sequence != 0 && expected.sequence <= last; i++) {
        self->written += expected.bytes;
        expected = expectation_at(self, i);
    }
}

static void take_welcome(sinew_exchange *self, sinew_codec *codec,
                         const Sinew__V1__Welcome *message, double now)
{
    if (self->is_in_room || !message->limits || message->version != SINEW_PROTOCOL_VERSION ||
        message->tick_rate == 0 || !(fabs(message->room_time) < HUGE_VAL) ||
        sinew_bytes_size(&self->remarks) > 0) {
        sinew_codec_fail(codec, SINEW_PROTOCOL, "welcome", "does not answer the hello");
        return;
    }
    sinew_text_clean(self->server_version, sizeof self->server_version,
                     sinew_or_empty(message->server_version));
    sinew_text_clean(self->room, sizeof self->room, sinew_or_empty(message->room));
    self->welcomed = self->is_in_room = true;
    self->welcome = (sinew_welcome){
        .server_version = self->server_version,
        .room = self->room,
        .tick_rate = message->tick_rate,
        .max_message_bytes = bounded(message->limits->message_bytes, SINEW_DEFAULT_MESSAGE_BYTES),
        .max_batch_bytes = bounded(message->limits->batch_bytes, SINEW_DEFAULT_BATCH_BYTES),
        .max_characters = message->limits->room_characters,
        .member = message->member,
        .role = (sinew_member_role)message->role,
        .clock = (sinew_clock)message->clock,
        .grace_seconds = fmax(message->limits->grace_seconds, 0),
        .idle_seconds = message->limits->idle_seconds,
        .frame_ticks = (uint32_t)message->limits->frame_ticks,
        .history_seconds = message->limits->history_seconds,
        .restarts = self->welcome.restarts + (message->restarted != 0),
    };
    sinew_bytes_free(&self->hello);
    self->key_size = message->resume_key.len;
    self->may_resume = self->key_size > 0 && self->key_size <= sizeof self->key;
    if (self->may_resume) {
        memcpy(self->key, message->resume_key.data, self->key_size);
    }
    if (message->restarted) {
        sinew_follower_free(&self->follower);
        sinew_definitions_free(&self->definitions);
    }
    skip_requests(self, message->sequence);
    sinew_sync_start(&self->sync, self->welcome.clock == SINEW_CLOCK_LIVE, message->room_time, now);
}

/* A message that is for the library itself. dismissal gets the reason if it is a go_away. */
static void take_remark(sinew_exchange *self, sinew_codec *codec,
                        const Sinew__V1__ServerMessage *message, double now, sinew_error *dismissal)
{
    if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_WELCOME) {
        take_welcome(self, codec, message->welcome, now);
    } else if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_PONG) {
        sinew_sync_hear(&self->sync, message->pong->room_time, now);
    } else if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_PING) {
        self->sync.next_at = now;
    } else if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY) {
        sinew_fail(dismissal, SINEW_CLOSED, NULL, "the server ended the connection");
        sinew_decode_into(codec, &sinew_wire_failure, "go_away", message->go_away->reason,
                          dismissal);
        self->is_referred = message->go_away->may_resume && (!self->welcomed || self->may_resume);
        self->was_referred |= self->is_referred;
        sinew_text_clean(self->redirect, sizeof self->redirect,
                         sinew_or_empty(message->go_away->redirect));
    }
}

static bool is_for_caller(const Sinew__V1__ServerMessage *message)
{
    return message->sequence != 0 || message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_NEWS ||
           message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_RESULTS;
}

static bool tells_of_restart(const Sinew__V1__ServerMessage *message)
{
    return message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_WELCOME &&
           message->welcome->restarted;
}

static bool is_counted(const Sinew__V1__ServerMessage *message)
{
    return !message->fleeting && !message->more &&
           message->body_case != SINEW__V1__SERVER_MESSAGE__BODY_WELCOME &&
           message->body_case != SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY;
}

/* True once self->growing holds a whole reply, or news. */
static bool take_answer(sinew_exchange *self, sinew_codec *codec, Sinew__V1__ServerMessage *part)
{
    sinew_expectation expected = expectation_at(self, 0);
    bool is_next = part->sequence == expected.sequence && expected.bytes <= self->written;
    if (!self->is_in_room || (part->sequence != 0 && !is_next) ||
        (self->parts.newest && part->sequence != self->parts_sequence)) {
        sinew_codec_fail(codec, SINEW_PROTOCOL, "sequence", "is not that of the next request");
        return false;
    }
    self->parts_sequence = part->sequence;
    if (!sinew_parts_add(codec, &self->parts, &part->base, part->more)) {
        return false;
    }
    sinew_reply *reply = &self->growing->reply;
    *reply = (sinew_reply){0};
    if (part->sequence != 0) {
        sinew_reply_decode(codec, part, &expected, reply);
    } else if (part->body_case == SINEW__V1__SERVER_MESSAGE__BODY_NEWS) {
        sinew_news_decode(codec, part->news, &self->definitions, reply);
    } else {
        reply->news = SINEW_NEWS_POSES;
        sinew_results_decode(codec, part->results, reply);
    }
    if (codec->status == SINEW_OK && reply->output_count > 0) {
        sinew_follower_read(&self->follower, &self->definitions, self->sequence, part->results,
                            codec, reply);
        self->is_recovering &= self->follower.is_lost;
    }
    if (codec->status != SINEW_OK) {
        return false;
    }
    sinew_follower_note(&self->follower, reply, &expected);
    if (part->sequence != 0) {
        sinew_bytes_consume(&self->expectations, sizeof expected);
        sinew_bytes_consume(&self->requests, expected.bytes);
        self->written -= expected.bytes;
    }
    return part->sequence != 0 || reply->news != SINEW_NEWS_NONE;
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
        self->growing->arena.limit = sinew_unpacked_limit(self->welcome.max_batch_bytes);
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

static sinew_status take_message(sinew_exchange *self, sinew_framed bytes, double now,
                                 sinew_answer **answer, sinew_error *error)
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
    if (!envelope) {
        return blame_server(codec.status, error);
    }
    Sinew__V1__ServerMessage *message = (Sinew__V1__ServerMessage *)envelope;
    sinew_error dismissal;
    dismissal.status = SINEW_OK;
    bool counts = is_counted(message), is_whole;
    self->unacknowledged += message->fleeting ? 0 : bytes.size + KEEPING_BYTES;
    if (!is_for_caller(message)) {
        take_remark(self, &codec, message, now, &dismissal);
        is_whole = codec.status == SINEW_OK && tells_of_restart(message);
        if (is_whole) {
            self->growing->reply = (sinew_reply){.news = SINEW_NEWS_RESTART};
        }
    } else {
        is_whole = take_answer(self, &codec, message);
    }
    if (is_whole) {
        *answer = self->growing;
        self->growing = NULL;
    }
    self->heard += counts && codec.status == SINEW_OK;
    /* One that was idle may come back, and will when the server has hung up. */
    bool may_return = dismissal.status == SINEW_TIMEOUT && self->is_in_room && self->may_resume;
    if (codec.status == SINEW_OK && dismissal.status != SINEW_OK && !may_return) {
        /* To our callers, SINEW_TIMEOUT means that they should ask again. */
        return sinew_fail(error,
                          dismissal.status == SINEW_TIMEOUT ? SINEW_CLOSED : dismissal.status,
                          dismissal.field, "%s", dismissal.message);
    }
    if (self->growing && !self->parts.newest) {
        sinew_arena_clear(codec.arena);
    }
    return blame_server(codec.status, error);
}

sinew_status sinew_exchange_next(sinew_exchange *self, double now, sinew_answer **answer,
                                 sinew_error *error)
{
    *answer = NULL;
    sinew_status status = SINEW_OK;
    while (status == SINEW_OK && !*answer) {
        sinew_framed bytes;
        status = sinew_framing_peek(&self->input, self->welcome.max_message_bytes, &bytes, error);
        if (!bytes.data) {
            return blame_server(status, error);
        }
        status = take_message(self, bytes, now, answer, error);
        sinew_bytes_consume(&self->input, bytes.span);
    }
    return status;
}

void sinew_exchange_release(sinew_exchange *self, sinew_answer *answer)
{
    if (answer && !self->spare) {
        sinew_arena_clear(&answer->arena);
        self->spare = answer;
    } else {
        free_answer(self, answer);
    }
}
