/* One client's side of the protocol: whole messages in, envelopes out. It knows no transport, and
 * times are seconds on any clock that never runs back. */
#ifndef SINEW_SERVER_SESSION_H
#define SINEW_SERVER_SESSION_H

#include "lobby.h"
#include "wire/parts.h"

typedef struct sinew_session {
    sinew_lobby *lobby;
    sinew_sink sink;
    double opened;
    sinew_member member;
    uint64_t sequence; /* The newest request's. */

    /* A step that comes in parts. Once one is at fault, the rest are dropped as they come. */
    bool awaits_part;
    size_t step_bytes;
    sinew_arena step_arena;
    sinew_parts step_parts;
    sinew_error refusal;
} sinew_session;

/* It must not move from here on. */
void sinew_session_open(sinew_session *session, sinew_lobby *lobby, sinew_sink sink, double now);

/* Leaves its room. With a reason, it tells the client first. */
void sinew_session_close(sinew_session *session, const sinew_error *reason);

/* The most bytes that the next message may have. */
size_t sinew_session_message_limit(const sinew_session *session);

/* A failure from either of these is a reason to close, and error must be given to hold it. Refusals
 * go to the sink. */
sinew_status sinew_session_receive(sinew_session *session, const uint8_t *data, size_t size,
                                   double now, sinew_error *error);
sinew_status sinew_session_check_time(const sinew_session *session, double now, sinew_error *error);

#endif
