#include "greeting.h"

#include "audience.h"
#include "reports.h"
#include "support/text.h"

#include <inttypes.h>
#include <string.h>

static Sinew__V1__Limits announce(const sinew_limits *limits)
{
    Sinew__V1__Limits message = SINEW__V1__LIMITS__INIT;
    SINEW_PUT(&message, message_bytes, limits->message_bytes);
    SINEW_PUT(&message, batch_bytes, limits->batch_bytes);
    SINEW_PUT(&message, queued_bytes, limits->queued_bytes);
    SINEW_PUT(&message, characters, (uint32_t)limits->characters);
    SINEW_PUT(&message, room_bytes, limits->room_bytes);
    SINEW_PUT(&message, hello_bytes, (uint32_t)limits->hello_bytes);
    SINEW_PUT(&message, hello_seconds, limits->hello_seconds);
    SINEW_PUT(&message, grace_seconds, limits->grace_seconds);
    SINEW_PUT(&message, resend_bytes, limits->resend_bytes);
    SINEW_PUT(&message, news_bytes, limits->news_bytes);
    return message;
}

static sinew_status welcome(sinew_session *session, sinew_member *member, double now,
                            sinew_error *error)
{
    sinew_room *room = member->room;
    session->mailbox.member = member;
    member->mailbox = &session->mailbox;
    sinew_room_set_clock(room, now);

    Sinew__V1__Limits limits = announce(&room->house->limits);
    Sinew__V1__Welcome body = SINEW__V1__WELCOME__INIT;
    SINEW_PUT(&body, version, SINEW_PROTOCOL_VERSION);
    SINEW_PUT(&body, tick_rate, sinew_world_tick_rate(room->world));
    SINEW_PUT(&body, role, member->role);
    SINEW_PUT(&body, clock,
              room->is_live ? SINEW__V1__CLOCK__CLOCK_LIVE : SINEW__V1__CLOCK__CLOCK_DRIVEN);
    SINEW_PUT(&body, member, member->id);
    SINEW_PUT(&body, sequence, member->sequence);
    SINEW_PUT(&body, room_time, room->time);
    body.server_version = (char *)sinew_version();
    body.room = room->name;
    body.limits = &limits;
    body.has_resume_key = member->may_resume;
    body.resume_key = (ProtobufCBinaryData){sizeof member->key, member->key};

    Sinew__V1__ServerMessage message = SINEW__V1__SERVER_MESSAGE__INIT;
    message.body_case = SINEW__V1__SERVER_MESSAGE__BODY_WELCOME;
    message.welcome = &body;
    return sinew_session_say(session, &message, error);
}

/* ---- Resuming ---- */

static sinew_status resume(sinew_session *session, const Sinew__V1__Hello *hello, double now,
                           sinew_error *error)
{
    sinew_member *member = sinew_lobby_find_member(session->lobby, hello);
    if (!member) {
        return sinew_fail(error, SINEW_NOT_FOUND, "resume_key",
                          "cannot resume: the grace time has passed, the client was sent away, or "
                          "the room has ended");
    }
    if (hello->has_heard && !sinew_member_can_resend(member, hello->heard)) {
        return sinew_fail(error, SINEW_EXPIRED, "heard",
                          "cannot resume: the messages after number %" PRIu64 " are not kept",
                          hello->heard);
    }
    if (member->mailbox) {
        sinew_mailbox_end(member->mailbox, SINEW_CLOSED, "resume_key",
                          "another connection has taken this one's place");
        member->mailbox->member = NULL;
    }
    sinew_status status = welcome(session, member, now, error);
    if (status == SINEW_OK) {
        if (hello->has_heard) {
            sinew_member_resend(member, hello->heard);
        }
        sinew_audience_refresh(member);
    }
    return status;
}

/* ---- Joining ---- */

static sinew_status join(sinew_session *session, const Sinew__V1__Hello *hello, double now,
                         sinew_error *error)
{
    sinew_member *member;
    sinew_status status = sinew_lobby_join(session->lobby, hello, now, &member, error);
    if (status == SINEW_OK) {
        status = welcome(session, member, now, error);
    }
    if (status == SINEW_OK && member->predicts) {
        sinew_report_room(member);
    }
    if (status == SINEW_OK && hello->subscription) {
        status = sinew_fail_within(error, sinew_audience_join(member, hello->subscription, error),
                                   "subscription");
    }
    return status;
}

void sinew_stop_waiting(sinew_session *session)
{
    if (session->awaited) {
        sinew_session **link = &session->lobby->waiting;
        while (*link != session) {
            link = &(*link)->next_waiting;
        }
        *link = session->next_waiting;
        session->awaited = NULL;
    }
}

/* They come in before the room's maker can do anything, and so miss nothing. */
static void admit_those_waiting(sinew_lobby *lobby, const char *room, double now)
{
    for (sinew_session *session = lobby->waiting, *next; session; session = next) {
        next = session->next_waiting;
        const Sinew__V1__Hello *hello = session->awaited;
        if (strcmp(hello->room, room) != 0) {
            continue;
        }
        sinew_stop_waiting(session);
        sinew_error error;
        if (join(session, hello, now, &error) != SINEW_OK) {
            sinew_mailbox_end(&session->mailbox, error.status, error.field, error.message);
        }
    }
}

/* ---- The hello itself ---- */

static sinew_status check_hello(const Sinew__V1__Hello *hello, sinew_error *error)
{
    if (hello->version < SINEW_PROTOCOL_VERSION) {
        return sinew_fail(error, SINEW_UNSUPPORTED, "version", "must be %d or later, not %" PRIu32,
                          SINEW_PROTOCOL_VERSION, hello->version);
    }
    if ((unsigned)hello->role > SINEW__V1__ROLE__ROLE_VIEWER) {
        return sinew_fail(error, SINEW_UNSUPPORTED, "role", "this server has no role %d",
                          (int)hello->role);
    }
    if ((unsigned)hello->clock > SINEW__V1__CLOCK__CLOCK_LIVE) {
        return sinew_fail(error, SINEW_UNSUPPORTED, "clock", "this server has no clock %d",
                          (int)hello->clock);
    }
    if (*sinew_or_empty(hello->room)) {
        return sinew_check_name(hello->room, SINEW_MAX_NAME, "room", error);
    }
    return hello->waits || hello->role == SINEW__V1__ROLE__ROLE_VIEWER
               ? sinew_fail(error, SINEW_INVALID, "room",
                            "is required of a viewer, and of a client that waits")
               : SINEW_OK;
}

/* It lives in the session's arena, since it may have to wait. */
static sinew_status unpack_hello(sinew_session *session, const uint8_t *data, size_t size,
                                 const Sinew__V1__Hello **hello, sinew_error *error)
{
    const ProtobufCMessageDescriptor *type = &sinew__v1__client_message__descriptor;
    sinew_heading heading;
    ProtobufCMessage *envelope = NULL;
    sinew_status status = sinew_envelope_check(type, data, size, &heading, error);
    if (status == SINEW_OK) {
        status = sinew_envelope_unpack(type, data, size, &session->arena, &envelope, error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    const Sinew__V1__ClientMessage *message = (const Sinew__V1__ClientMessage *)envelope;
    if (message->body_case != SINEW__V1__CLIENT_MESSAGE__BODY_HELLO) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL, "the first message must be a hello");
    }
    *hello = message->hello;
    return check_hello(*hello, error);
}

sinew_status sinew_greet(sinew_session *session, const uint8_t *data, size_t size, double now,
                         sinew_error *error)
{
    if (session->awaited) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL,
                          "a client that waits for a room must send nothing before the welcome");
    }
    const Sinew__V1__Hello *hello = NULL;
    sinew_status status = unpack_hello(session, data, size, &hello, error);
    if (status != SINEW_OK || !hello) {
        return status;
    }
    if (hello->has_resume_key) {
        return resume(session, hello, now, error);
    }
    sinew_lobby *lobby = session->lobby;
    if (hello->waits && !sinew_lobby_find(lobby, hello->room)) {
        session->awaited = hello;
        session->next_waiting = lobby->waiting;
        lobby->waiting = session;
        return SINEW_OK;
    }
    status = join(session, hello, now, error);
    if (status == SINEW_OK) {
        admit_those_waiting(lobby, sinew_or_empty(hello->room), now);
    }
    return status;
}
