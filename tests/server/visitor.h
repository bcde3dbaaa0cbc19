/* A client's exchange joined to a server's session through memory, on a clock that tests move. */
#ifndef SINEW_TESTS_SERVER_VISITOR_H
#define SINEW_TESTS_SERVER_VISITOR_H

#include "crowd.h"
#include "protocol/protocol.h"
#include "session.h"

/* One that sets no limit of its own, and whose keys count up. */
sinew_host plain_host(void);

/* Opens a lobby with the default limits, and sets the clock to its start. */
void lobby_open(sinew_lobby *lobby, sinew_allocator allocator);

double lobby_now(void);

void lobby_finish_strides(sinew_lobby *lobby);

/* Moves the clock on, attending to the lobby at each of its deadlines on the way. */
void lobby_wait(sinew_lobby *lobby, double seconds);

/* For a session whose packets the test takes when it likes. */
sinew_bell silent_bell(void);

typedef struct visitor {
    sinew_protocol protocol;
    sinew_session session;
    const sinew_grant *grant;
    bool leaves_strides; /* Else each that it begins runs to its end at once. */
    bool closed;
    sinew_error end;                    /* Why, as the client heard it. */
    sinew_answer *unread, *answer;      /* News and replies, oldest first; and the one lent. */
    size_t requests_sent, replies_sent; /* In messages. */
} visitor;

/* Each says hello. The answer is in end and exchange.welcome. The second asks for no grace time. */
void visitor_enter(visitor *self, sinew_lobby *lobby, sinew_client_def def);
void visitor_enter_with(visitor *self, sinew_lobby *lobby, sinew_client_def def,
                        const sinew_grant *grant);
void visitor_join(visitor *self, sinew_lobby *lobby, const char *room, uint32_t tick_rate);

/* For one whose exchange is open already. */
void visitor_connect(visitor *self, sinew_lobby *lobby);

/* Says goodbye. Harmless for one that is all zero, as it leaves it. */
void visitor_leave(visitor *self);

/* Loses the connection, with all that was on its way; and makes a new one. */
void visitor_drop(visitor *self);
void visitor_resume(visitor *self);

/* Sends a request without reading anything. */
void visitor_send(visitor *self, sinew_request request);

/* Reads all that waits, and gives the oldest news or reply; NULL if there is none. Each of these is
 * good until the next. */
const sinew_reply *visitor_hear(visitor *self);

/* The reply; news stays unread. NULL if the connection has ended. */
const sinew_reply *visitor_call(visitor *self, sinew_request request);
const sinew_reply *visitor_apply(visitor *self, sinew_command command);
const sinew_reply *visitor_spawn(visitor *self, sinew_character_id id);

/* Defines and spawns the crowd. */
void visitor_bring(visitor *self, const crowd *people);

#endif
