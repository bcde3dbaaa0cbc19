#include "hearer.h"

#include "link/framing.h"
#include "replies.h"

#include <stdio.h>
#include <string.h>

static void hear_failure(const Sinew__V1__Failure *failure)
{
    fuzz_require(failure && failure->message);
    fuzz_require_message(failure->message);
    sinew_error error;
    sinew_status status =
        sinew_fail(&error, (sinew_status)failure->status, failure->field, "%s", failure->message);
    fuzz_require(status > SINEW_OK && status <= SINEW_EXPIRED);
    /* Once memory has run out, any refusal may follow from that. */
    if (status != SINEW_CLOSED && !fuzz_run.starved) {
        fuzz_accepted(status, &error);
    }
}

static void hear_welcome(fuzz_hearer *self, const Sinew__V1__Welcome *welcome)
{
    fuzz_require(!self->is_welcome && welcome->member != 0 && welcome->limits);
    self->is_welcome = true;
    snprintf(self->room, sizeof self->room, "%s", welcome->room);
    if (welcome->has_resume_key) {
        fuzz_require(welcome->resume_key.len == sizeof self->key);
        memcpy(self->key, welcome->resume_key.data, sizeof self->key);
    }
}

/* Each delta must be from a pose that it has. A reply that comes again is no part of a stream. */
static void follow(fuzz_hearer *self, sinew_codec *codec, const Sinew__V1__ServerMessage *message,
                   sinew_reply *reply)
{
    if (!self->follower.replies.destroy) {
        self->follower = sinew_follower_begin((sinew_allocator){0});
    }
    reply->sequence = message->sequence;
    if (message->sequence == 0 || message->sequence > self->answered) {
        sinew_follower_read(&self->follower, &self->definitions, 0, message->results, codec, reply);
    }
}

/* By libsinew-client's own decoders, to which a newcomer's definitions must have come first. */
static void decode(fuzz_hearer *self, sinew_codec *codec, const Sinew__V1__ServerMessage *message)
{
    sinew_reply reply = {0};
    bool has_heard_all = !self->has_gaps && !fuzz_run.starved;
    if (message->body_case == SINEW__V1__SERVER_MESSAGE__BODY_RESULTS) {
        sinew_results_decode(codec, message->results, &reply);
        if (has_heard_all) {
            follow(self, codec, message, &reply);
        }
    } else if (message->body_case != SINEW__V1__SERVER_MESSAGE__BODY_NEWS) {
        sinew_reply_decode(codec, message, &(sinew_expectation){.body = message->body_case},
                           &reply);
    } else if (has_heard_all) {
        sinew_news_decode(codec, message->news, &self->definitions, &reply);
    }
    fuzz_succeeded(codec->status, codec->error);
}

static void hear_message(fuzz_hearer *self, sinew_codec *codec,
                         const Sinew__V1__ServerMessage *message)
{
    fuzz_require(!self->is_dismissed);
    switch (message->body_case) {
    case SINEW__V1__SERVER_MESSAGE__BODY_WELCOME:
        hear_welcome(self, message->welcome);
        return;
    case SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY:
        self->is_dismissed = true;
        hear_failure(message->go_away->reason);
        return;
    case SINEW__V1__SERVER_MESSAGE__BODY_ROOM_SUMMARY:
        fuzz_require(message->room_summary->authorities + message->room_summary->players > 0);
        return;
    case SINEW__V1__SERVER_MESSAGE__BODY_REFUSAL:
        hear_failure(message->refusal);
        break;
    default:
        fuzz_require(message->body_case != SINEW__V1__SERVER_MESSAGE__BODY__NOT_SET);
        decode(self, codec, message);
    }
    fuzz_require(self->is_welcome || fuzz_run.starved);
    self->awaits_part = message->more;
    if (!message->more && message->sequence > self->answered) {
        self->answered = message->sequence;
    }
    self->heard += !message->fleeting && !message->more;
}

void fuzz_hear(fuzz_hearer *self, sinew_bytes messages, const sinew_limits *limits)
{
    const ProtobufCMessageDescriptor *type = &sinew__v1__server_message__descriptor;
    for (sinew_framed bytes; messages.start < messages.end; messages.start += bytes.span) {
        sinew_error error;
        sinew_heading heading;
        fuzz_succeeded(sinew_framing_peek(&messages, limits->message_bytes, &bytes, &error),
                       &error);
        fuzz_require(bytes.data);
        fuzz_succeeded(sinew_envelope_check(type, bytes.data, bytes.size, &heading, &error),
                       &error);
        sinew_arena arena = {0};
        ProtobufCMessage *message;
        if (fuzz_succeeded(
                sinew_envelope_unpack(type, bytes.data, bytes.size, &arena, &message, &error),
                &error)) {
            hear_message(self, &(sinew_codec){&arena, &error}, (Sinew__V1__ServerMessage *)message);
        }
        sinew_arena_free(&arena);
    }
    /* Nothing can come between the parts of a message. */
    fuzz_require(!self->awaits_part || fuzz_run.starved);
}

void fuzz_hearer_free(fuzz_hearer *self)
{
    sinew_follower_free(&self->follower);
    sinew_definitions_free(&self->definitions);
    *self = (fuzz_hearer){0};
}
