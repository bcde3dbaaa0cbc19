/* A client's exchange joined to a server's session through memory. */
#ifndef SINEW_TESTS_SERVER_VISITOR_H
#define SINEW_TESTS_SERVER_VISITOR_H

#include "crowd.h"
#include "exchange.h"
#include "session.h"

typedef struct visitor {
    sinew_exchange exchange;
    sinew_session session;
    double now;
    bool closed;
    sinew_error end; /* Why, as the client heard it. */
    sinew_answer *answer;
    size_t requests_sent, replies_sent; /* In messages. */
} visitor;

/* Says hello. The answer is in end and exchange.welcome. */
void visitor_join(visitor *self, sinew_lobby *lobby, const char *room, uint32_t tick_rate);
void visitor_leave(visitor *self);

/* The reply, good until the next. NULL if the connection has ended. */
const sinew_reply *visitor_call(visitor *self, sinew_request request);
const sinew_reply *visitor_apply(visitor *self, sinew_command command);
const sinew_reply *visitor_spawn(visitor *self, sinew_character_id id);

/* Defines and spawns the crowd. */
void visitor_bring(visitor *self, const crowd *people);

#endif
