/* The half of sinew_protocol that turns bytes into replies and news. */
#include "protocol/protocol.h"

#include "link/framing.h"
#include "protocol/protocol_datagrams.h"
#include "protocol/replies.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

/* However much a server announces, it cannot make us hold more than a few times this. */
enum { LARGEST_LIMIT = 256 << 20 };

/* What a server spends on keeping a message, beyond its bytes. */
enum { KEEPING_BYTES = 128 };

static const ProtobufCMessageDescriptor *const reply_type = &sinew__v1__server_message__descriptor;

static size_t bounded(uint64_t announced, size_t usual)
{
    return announced == 0 ? usual : announced < LARGEST_LIMIT ? (size_t)announced : LARGEST_LIMIT;
}

/* One of zeros past the last. */
static sinew_expectation expectation_at(const sinew_protocol *self, size_t index)
{
    sinew_expectation expected = {0};
    if (index < sinew_bytes_size(&self->expectations) / sizeof expected) {
        memcpy(&expected, sinew_bytes_front(&self->expectations) + index * sizeof expected,
               sizeof expected);
    }
    return expected;
}

/* The replies to those that the server has had are on their way again. */
static void skip_requests(sinew_protocol *self, uint64_t last)
{
    sinew_expectation expected = expectation_at(self, 0);
    for (size_t i = 1; expected.sequence != 0 && expected.sequence <= last; i++) {
        self->written += expected.bytes;
        expected = expectation_at(self, i);
    }
}

static void take_welcome(sinew_protocol *self, sinew_codec *codec,
                         const Sinew__V1__Welcome *message, double now)
{
    if (self->is_in_room || !message->limits || message->version != SINEW_PROTOCOL_VERSION ||
        message->tick_rate == 0 || !(fabs(message->room_time) < HUGE_VAL) ||
        sinew_bytes_size(&self->control_output) > 0) {
        sinew_codec_fail(codec, SINEW_PROTOCOL, "welcome", "does not answer the hello");
        return;
    }
    sinew_text_clean(self->server_version, sizeof self->server_version,
                     sinew_or_empty(message->server_version));
    sinew_text_clean(self->room, sizeof self->room, sinew_or_empty(message->room));
    sinew_text_clean(self->node, sizeof self->node, sinew_or_empty(message->address));
    self->welcomed = self->is_in_room = true;
    self->welcome = (sinew_welcome){
        .server_version = self->server_version,
        .room = self->room,
        .tick_rate = message->tick_rate,
        .max_message_bytes = bounded(message->limits->message_bytes, SINEW_DEFAULT_MESSAGE_BYTES),
        .max_batch_bytes = bounded(message->limits->batch_bytes, SINEW_DEFAULT_BATCH_BYTES),
        .max_characters = (size_t)message->limits->room_characters,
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
        sinew_pose_streams_free(&self->pose_streams);
        sinew_definitions_free(&self->definitions);
    }
    sinew_pose_streams_reset_order(&self->pose_streams);
    skip_requests(self, message->sequence);
    sinew_protocol_begin_datagrams(self, message, now);
    sinew_clock_sync_start(&self->sync, self->welcome.clock == SINEW_CLOCK_LIVE, message->room_time,
                           now);
}

/* A message that is for the library itself. dismissal gets the reason if it is a go_away. */
static void take_control_message(sinew_protocol *self, sinew_codec *codec,
                                 const Sinew__V1__ServerMessage *message, double now,
                                 sinew_error *dismissal)
{
    if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_WELCOME) {
        take_welcome(self, codec, message->welcome, now);
    } else if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_PONG) {
        sinew_clock_sync_pong_received(&self->sync, message->pong->room_time, now);
    } else if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_HANDSHAKE) {
        sinew_protocol_shake(self, message->handshake, now);
    } else if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_PING) {
        self->sync.next_at = now;
    } else if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY) {
        sinew_fail(dismissal, SINEW_CLOSED, NULL, "the server ended the connection");
        sinew_decode_into(codec, &sinew_wire_failure, "go_away", message->go_away->reason,
                          dismissal);
        self->must_retry = message->go_away->may_resume && (!self->welcomed || self->may_resume);
        self->was_told_to_retry |= self->must_retry;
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

static void decode_poses(sinew_protocol *self, sinew_codec *codec,
                         const Sinew__V1__ServerMessage *message, sinew_reply *reply)
{
    sinew_pose_streams_drop_late(&self->pose_streams, message);
    sinew_results_decode(codec, message->results, reply);
    reply->news =
        reply->output_count + reply->verdict_count > 0 ? SINEW_NEWS_POSES : SINEW_NEWS_NONE;
}

/* True once self->partial holds a whole reply, or news. */
static bool take_answer(sinew_protocol *self, sinew_codec *codec, Sinew__V1__ServerMessage *part)
{
    sinew_expectation expected = expectation_at(self, 0);
    if (part->sequence != 0 && part->sequence == expected.sequence) {
        sinew_protocol_note_reply(self, expected.sequence, expected.bytes);
    }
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
    sinew_reply *reply = &self->partial->reply;
    *reply = (sinew_reply){0};
    if (part->sequence != 0) {
        sinew_reply_decode(codec, part, &expected, reply);
    } else if (part->body_case == SINEW__V1__SERVER_MESSAGE__BODY_NEWS) {
        sinew_news_decode(codec, part->news, &self->definitions, reply);
    } else {
        decode_poses(self, codec, part, reply);
    }
    if (codec->status == SINEW_OK && reply->news == SINEW_NEWS_SPAWN) {
        sinew_pose_streams_note_spawn(&self->pose_streams, reply->character, self->heard + 1,
                                      codec);
    }
    if (codec->status == SINEW_OK && reply->output_count > 0) {
        sinew_pose_streams_read(&self->pose_streams, &self->definitions, self->sequence, part,
                                codec, reply);
        self->is_recovering &= self->pose_streams.is_lost;
    }
    if (codec->status != SINEW_OK) {
        return false;
    }
    sinew_pose_streams_drop_ended(&self->pose_streams, reply, &expected);
    if (part->sequence != 0) {
        sinew_bytes_consume(&self->expectations, sizeof expected);
        sinew_bytes_consume(&self->requests, expected.bytes);
        self->written -= expected.bytes;
    }
    return part->sequence != 0 || reply->news != SINEW_NEWS_NONE;
}

/* NULL if out of memory. */
static sinew_answer *blank_answer(sinew_protocol *self)
{
    sinew_answer *answer =
        self->spare ? self->spare : sinew_allocate(&self->allocator, 1, sizeof *answer);
    self->spare = NULL;
    if (answer) {
        answer->arena.allocator = self->allocator;
    }
    return answer;
}

/* The bytes have been checked. NULL after a failure. */
static Sinew__V1__ServerMessage *unpack(const sinew_protocol *self, sinew_framed bytes,
                                        sinew_codec *codec)
{
    ProtobufCMessage *envelope = NULL;
    codec->arena->limit = sinew_unpacked_limit(self->welcome.max_batch_bytes);
    codec->status = sinew_envelope_unpack(reply_type, bytes.data, bytes.size, codec->arena,
                                          &envelope, codec->error);
    return (Sinew__V1__ServerMessage *)envelope;
}

/* Whatever is wrong with a server's message, the caller can only hang up. */
static sinew_status fail_as_protocol_error(sinew_status status, sinew_error *error)
{
    if (status == SINEW_OK || status == SINEW_NO_MEMORY) {
        return status;
    }
    return sinew_fail(error, SINEW_PROTOCOL, error->field, "the server broke the protocol: %s",
                      error->message);
}

/* The bytes have been checked. */
static sinew_status take_message(sinew_protocol *self, sinew_framed bytes, double now,
                                 sinew_answer **answer, sinew_error *error)
{
    self->partial = self->partial ? self->partial : blank_answer(self);
    if (!self->partial) {
        return sinew_out_of_memory(error);
    }
    sinew_codec codec = {&self->partial->arena, error};
    Sinew__V1__ServerMessage *message = unpack(self, bytes, &codec);
    if (!message) {
        return fail_as_protocol_error(codec.status, error);
    }
    sinew_error dismissal;
    dismissal.status = SINEW_OK;
    bool counts = is_counted(message), is_whole;
    self->unacknowledged += message->fleeting ? 0 : bytes.size + KEEPING_BYTES;
    if (!is_for_caller(message)) {
        take_control_message(self, &codec, message, now, &dismissal);
        is_whole = codec.status == SINEW_OK && tells_of_restart(message);
        if (is_whole) {
            self->partial->reply = (sinew_reply){.news = SINEW_NEWS_RESTART};
        }
    } else {
        is_whole = take_answer(self, &codec, message);
    }
    if (is_whole) {
        *answer = self->partial;
        self->partial = NULL;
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
    if (self->partial && !self->parts.newest) {
        sinew_arena_clear(codec.arena);
    }
    return fail_as_protocol_error(codec.status, error);
}

/* With the last slice, bytes becomes the message that they make; until then, nothing. */
static sinew_status add_slice(sinew_protocol *self, sinew_heading heading, sinew_framed *bytes,
                              sinew_error *error)
{
    sinew_bytes *slices = &self->slices;
    *bytes = (sinew_framed){0};
    if (sinew_bytes_size(slices) + heading.slice.len > self->welcome.max_batch_bytes) {
        return sinew_fail(error, SINEW_PROTOCOL, "slice", "the message is over batch_bytes");
    }
    if (!sinew_bytes_append(slices, heading.slice.data, heading.slice.len)) {
        return sinew_out_of_memory(error);
    }
    if (heading.more || sinew_bytes_size(slices) == 0) {
        return SINEW_OK;
    }
    *bytes = (sinew_framed){.data = sinew_bytes_front(slices), .size = sinew_bytes_size(slices)};
    return sinew_envelope_check(reply_type, bytes->data, bytes->size, &heading, error);
}

static sinew_status take_framed(sinew_protocol *self, sinew_framed bytes, double now,
                                sinew_answer **answer, sinew_error *error)
{
    sinew_heading heading;
    sinew_status status = sinew_envelope_check(reply_type, bytes.data, bytes.size, &heading, error);
    if (status == SINEW_OK && heading.slice.data) {
        status = add_slice(self, heading, &bytes, error);
    }
    status = status == SINEW_OK && bytes.data ? take_message(self, bytes, now, answer, error)
                                              : fail_as_protocol_error(status, error);
    if (heading.slice.data && !heading.more) {
        sinew_bytes_free(&self->slices);
    }
    return status;
}

sinew_status sinew_protocol_next(sinew_protocol *self, double now, sinew_answer **answer,
                                 sinew_error *error)
{
    *answer = NULL;
    sinew_status status = SINEW_OK;
    while (status == SINEW_OK && !*answer) {
        sinew_framed bytes;
        status = sinew_framing_peek(&self->input, self->welcome.max_message_bytes, &bytes, error);
        if (!bytes.data) {
            *answer = status == SINEW_OK ? sinew_protocol_next_datagram(self) : NULL;
            return fail_as_protocol_error(status, error);
        }
        status = take_framed(self, bytes, now, answer, error);
        sinew_bytes_consume(&self->input, bytes.span);
    }
    return status;
}

void sinew_protocol_take_poses(sinew_protocol *self, const uint8_t *data, size_t size,
                               sinew_answer **answer)
{
    sinew_error error;
    sinew_framed bytes;
    sinew_framing_peek(&(sinew_bytes){.data = (uint8_t *)data, .end = size}, size, &bytes, &error);
    sinew_heading heading;
    bool is_good =
        bytes.data && self->is_in_room &&
        sinew_envelope_check(reply_type, bytes.data, bytes.size, &heading, &error) == SINEW_OK;
    *answer = is_good ? blank_answer(self) : NULL;
    if (!*answer) {
        return;
    }
    sinew_codec codec = {&(*answer)->arena, &error};
    sinew_reply *reply = &(*answer)->reply;
    *reply = (sinew_reply){0};
    const Sinew__V1__ServerMessage *message = unpack(self, bytes, &codec);
    if (message && message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_RESULTS &&
        message->has_after && message->results->n_verdicts == 0) {
        decode_poses(self, &codec, message, reply);
    }
    if (codec.status == SINEW_OK && reply->output_count > 0) {
        /* One from before a new subscription may have lost its bases, and is merely lost too. */
        bool was_lost = self->pose_streams.is_lost;
        sinew_pose_streams_read(&self->pose_streams, &self->definitions, self->sequence, message,
                                &codec, reply);
        self->pose_streams.is_lost = was_lost;
    }
    if (codec.status != SINEW_OK || reply->output_count == 0) {
        sinew_protocol_release(self, *answer);
        *answer = NULL;
    }
}

static void free_answer(sinew_protocol *self, sinew_answer *answer)
{
    if (answer) {
        sinew_arena_free(&answer->arena);
        sinew_release(&self->allocator, answer, 1, sizeof *answer);
    }
}

void sinew_protocol_release(sinew_protocol *self, sinew_answer *answer)
{
    if (answer && !self->spare) {
        sinew_arena_clear(&answer->arena);
        self->spare = answer;
    } else {
        free_answer(self, answer);
    }
}

void sinew_protocol_free_answers(sinew_protocol *self)
{
    free_answer(self, self->partial);
    free_answer(self, self->spare);
}
