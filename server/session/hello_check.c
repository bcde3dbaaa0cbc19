#include "session/hello_check.h"

#include "support/text.h"
#include "wire/codec.h"

#include <inttypes.h>
#include <string.h>

sinew_status sinew_hello_unpack(const uint8_t *data, size_t size, sinew_arena *arena,
                                Sinew__V1__ClientMessage **message, sinew_error *error)
{
    const ProtobufCMessageDescriptor *type = &sinew__v1__client_message__descriptor;
    sinew_heading heading;
    ProtobufCMessage *envelope = NULL;
    sinew_status status = sinew_envelope_check(type, data, size, &heading, error);
    if (status == SINEW_OK) {
        status = sinew_envelope_unpack(type, data, size, arena, &envelope, error);
    }
    *message = (Sinew__V1__ClientMessage *)envelope;
    if (*message && (*message)->body_case != SINEW__V1__CLIENT_MESSAGE__BODY_HELLO &&
        (*message)->body_case != SINEW__V1__CLIENT_MESSAGE__BODY_SURVEY) {
        *message = NULL;
        return sinew_fail(error, SINEW_PROTOCOL, NULL, "the first message must be a hello");
    }
    return status;
}

bool sinew_hello_refuse(const sinew_error *reason, sinew_redirect redirect, sinew_bytes *messages)
{
    sinew_go_away go_away_message;
    return sinew_envelope_add(&sinew_go_away_of(&go_away_message, reason, redirect)->base,
                              messages);
}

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
    return *hello->room ? sinew_check_name(hello->room, SINEW_MAX_NAME, "room", error) : SINEW_OK;
}

static sinew_status check_grant(const Sinew__V1__Hello *hello, const sinew_grant *grant,
                                sinew_error *error)
{
    if (!sinew_grant_covers(grant, hello->room)) {
        return sinew_fail(error, SINEW_DENIED, "token", "is for %s \"%s\", not for room \"%s\"",
                          grant->is_prefix ? "rooms that begin with" : "room", grant->room,
                          hello->room);
    }
    /* A greater role has a lower number. */
    if (hello->role < grant->role) {
        char role[16] = "";
        sinew_words_get(SINEW_ROLE_WORDS, (int)grant->role - 1, role, sizeof role);
        return sinew_fail(error, SINEW_DENIED, "role", "the token is only a %s's", role);
    }
    return !*hello->room && (hello->waits || hello->role == SINEW__V1__ROLE__ROLE_VIEWER)
               ? sinew_fail(error, SINEW_INVALID, "room",
                            "is required of a viewer, and of a client that waits")
               : SINEW_OK;
}

sinew_status sinew_hello_check(Sinew__V1__Hello *hello, const sinew_grant *grant,
                               sinew_error *error)
{
    if (!*sinew_or_empty(hello->room)) {
        hello->room = (char *)(grant->is_prefix ? "" : grant->room);
    }
    if (hello->role == SINEW__V1__ROLE__ROLE_UNSPECIFIED) {
        hello->role = grant->role;
    }
    sinew_status status = check_hello(hello, error);
    return status != SINEW_OK || hello->has_resume_key ? status : check_grant(hello, grant, error);
}
