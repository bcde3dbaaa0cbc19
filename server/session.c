#include "session.h"

#include <inttypes.h>

static const ProtobufCMessageDescriptor *const request_type =
    &sinew__v1__client_message__descriptor;

static void forget_step(sinew_session *session)
{
    sinew_arena_recycle(&session->step_arena);
    session->step_parts = (sinew_parts){0};
    session->step_bytes = 0;
}

static sinew_status send_reply(sinew_session *session, Sinew__V1__ServerMessage *reply,
                               sinew_error *error)
{
    return sinew_parts_send(&reply->base, session->lobby->limits.message_bytes, session->sink,
                            error);
}

/* Without the arena, because running out of memory must be told too. */
static Sinew__V1__Failure failure_of(const sinew_error *error)
{
    Sinew__V1__Failure failure = SINEW__V1__FAILURE__INIT;
    sinew_wire_failure.encode(NULL, error, &failure);
    return failure;
}

void sinew_session_open(sinew_session *session, sinew_lobby *lobby, sinew_sink sink, double now)
{
    sinew_arena arena = {.allocator = lobby->scratch.allocator, .limit = lobby->scratch.limit};
    *session = (sinew_session){.lobby = lobby, .sink = sink, .opened = now, .step_arena = arena};
}

void sinew_session_close(sinew_session *session, const sinew_error *reason)
{
    sinew_lobby_leave(session->lobby, &session->member);
    sinew_arena_free(&session->step_arena);
    if (reason) {
        Sinew__V1__Failure failure = failure_of(reason);
        Sinew__V1__GoAway go_away = SINEW__V1__GO_AWAY__INIT;
        Sinew__V1__ServerMessage reply = SINEW__V1__SERVER_MESSAGE__INIT;
        go_away.reason = &failure;
        reply.body_case = SINEW__V1__SERVER_MESSAGE__BODY_GO_AWAY;
        reply.go_away = &go_away;
        send_reply(session, &reply, NULL);
    }
}

size_t sinew_session_message_limit(const sinew_session *session)
{
    const sinew_limits *limits = &session->lobby->limits;
    return session->member.room ? limits->message_bytes : limits->hello_bytes;
}

sinew_status sinew_session_check_time(const sinew_session *session, double now, sinew_error *error)
{
    double seconds = session->lobby->limits.hello_seconds;
    return session->member.room || now - session->opened < seconds
               ? SINEW_OK
               : sinew_fail(error, SINEW_TIMEOUT, "hello", "none came within %g seconds", seconds);
}

/* ---- The hello ---- */

static sinew_status send_welcome(sinew_session *session, sinew_error *error)
{
    sinew_room *room = session->member.room;
    Sinew__V1__Limits limits = SINEW__V1__LIMITS__INIT;
    SINEW_PUT(&limits, message_bytes, room->limits->message_bytes);
    SINEW_PUT(&limits, batch_bytes, room->limits->batch_bytes);
    SINEW_PUT(&limits, queued_bytes, room->limits->queued_bytes);
    SINEW_PUT(&limits, characters, (uint32_t)room->limits->characters);
    SINEW_PUT(&limits, room_bytes, room->limits->room_bytes);
    SINEW_PUT(&limits, hello_bytes, (uint32_t)room->limits->hello_bytes);
    SINEW_PUT(&limits, hello_seconds, room->limits->hello_seconds);

    Sinew__V1__Welcome welcome = SINEW__V1__WELCOME__INIT;
    SINEW_PUT(&welcome, version, SINEW_PROTOCOL_VERSION);
    SINEW_PUT(&welcome, tick_rate, sinew_world_tick_rate(room->world));
    SINEW_PUT(&welcome, role, SINEW__V1__ROLE__ROLE_AUTHORITY);
    SINEW_PUT(&welcome, clock, SINEW__V1__CLOCK__CLOCK_DRIVEN);
    welcome.server_version = (char *)sinew_version();
    welcome.room = room->name;
    welcome.limits = &limits;

    Sinew__V1__ServerMessage reply = SINEW__V1__SERVER_MESSAGE__INIT;
    reply.body_case = SINEW__V1__SERVER_MESSAGE__BODY_WELCOME;
    reply.welcome = &welcome;
    return send_reply(session, &reply, error);
}

static sinew_status greet(sinew_session *session, const uint8_t *data, size_t size, double now,
                          sinew_error *error)
{
    sinew_heading heading;
    ProtobufCMessage *envelope = NULL;
    sinew_status status = sinew_envelope_check(request_type, data, size, &heading, error);
    if (status == SINEW_OK) {
        status = sinew_envelope_unpack(request_type, data, size, &session->lobby->scratch,
                                       &envelope, error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    const Sinew__V1__ClientMessage *request = (const Sinew__V1__ClientMessage *)envelope;
    if (request->body_case != SINEW__V1__CLIENT_MESSAGE__BODY_HELLO) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL, "the first message must be a hello");
    }
    const Sinew__V1__Hello *hello = request->hello;
    if (hello->version < SINEW_PROTOCOL_VERSION) {
        return sinew_fail(error, SINEW_UNSUPPORTED, "version", "must be %d or later, not %" PRIu32,
                          SINEW_PROTOCOL_VERSION, hello->version);
    }
    status = sinew_lobby_join(session->lobby, sinew_or_empty(hello->room), hello->tick_rate, now,
                              &session->member, error);
    return status == SINEW_OK ? send_welcome(session, error) : status;
}

/* ---- Requests ---- */

static sinew_status take_sequence(sinew_session *session, uint64_t sequence, sinew_error *error)
{
    if (session->awaits_part && sequence != session->sequence) {
        return sinew_fail(error, SINEW_PROTOCOL, "sequence",
                          "must be %" PRIu64 " until that step's last part, not %" PRIu64,
                          session->sequence, sequence);
    }
    if (!session->awaits_part && sequence <= session->sequence) {
        return sinew_fail(error, SINEW_PROTOCOL, "sequence",
                          "must be above %" PRIu64 ", not %" PRIu64, session->sequence, sequence);
    }
    session->sequence = sequence;
    return SINEW_OK;
}

/* Gives the request once it is whole. */
static sinew_status unpack(sinew_session *session, const uint8_t *data, size_t size, bool more,
                           ProtobufCMessage **request, sinew_error *error)
{
    size_t limit = session->lobby->limits.batch_bytes;
    session->step_bytes += size;
    if (session->step_bytes > limit) {
        return sinew_fail(error, SINEW_LIMIT, NULL, "the step is over the limit of %zu bytes",
                          limit);
    }
    bool is_part = more || session->awaits_part;
    sinew_codec codec = {is_part ? &session->step_arena : &session->lobby->scratch, error};
    codec.status = sinew_envelope_unpack(request_type, data, size, codec.arena, request, error);
    if (codec.status == SINEW_OK) {
        *request = sinew_parts_add(&codec, &session->step_parts, *request, more);
    }
    return codec.status;
}

/* request is NULL if it has been refused already. */
static sinew_status answer(sinew_session *session, const ProtobufCMessage *request, double now,
                           sinew_error *error)
{
    Sinew__V1__ServerMessage reply = SINEW__V1__SERVER_MESSAGE__INIT;
    SINEW_PUT(&reply, sequence, session->sequence);
    sinew_codec codec = {&session->lobby->scratch, error};
    if (request && sinew_room_answer(&session->member, (const Sinew__V1__ClientMessage *)request,
                                     now, &codec, &reply, &session->refusal) == SINEW_OK) {
        return codec.status == SINEW_OK ? send_reply(session, &reply, error) : codec.status;
    }
    Sinew__V1__Failure failure = failure_of(&session->refusal);
    reply.body_case = SINEW__V1__SERVER_MESSAGE__BODY_REFUSAL;
    reply.refusal = &failure;
    return send_reply(session, &reply, error);
}

static sinew_status serve(sinew_session *session, const uint8_t *data, size_t size, double now,
                          sinew_error *error)
{
    sinew_heading heading;
    sinew_status status = sinew_envelope_check(request_type, data, size, &heading, error);
    if (status == SINEW_PROTOCOL || take_sequence(session, heading.sequence, error) != SINEW_OK) {
        return SINEW_PROTOCOL;
    }
    bool refused = session->awaits_part && session->refusal.status != SINEW_OK;
    ProtobufCMessage *request = NULL;
    if (!refused) {
        if (status == SINEW_OK) {
            status = unpack(session, data, size, heading.more, &request, error);
        }
        if (status == SINEW_PROTOCOL) {
            return status;
        }
        session->refusal.status = status;
        if (status != SINEW_OK) {
            session->refusal = *error;
            request = NULL;
        }
    }
    session->awaits_part = heading.more;
    status = heading.more ? SINEW_OK : answer(session, request, now, error);
    if (!heading.more || session->refusal.status != SINEW_OK) {
        forget_step(session);
    }
    return status;
}

sinew_status sinew_session_receive(sinew_session *session, const uint8_t *data, size_t size,
                                   double now, sinew_error *error)
{
    sinew_status status = session->member.room ? serve(session, data, size, now, error)
                                               : greet(session, data, size, now, error);
    sinew_arena_recycle(&session->lobby->scratch);
    return status;
}
