/* Where a member's requests come into its room: one row for each kind says who may send it, and
 * what carries it out. */
#ifndef SINEW_SERVER_REQUESTS_H
#define SINEW_SERVER_REQUESTS_H

#include "requests/request_call.h"
#include "rules/access.h"

typedef enum sinew_senders {
    SINEW_AUTHORITIES_ONLY,
    SINEW_PLAYERS_TOO,
    SINEW_VIEWERS_TOO,
} sinew_senders;

typedef struct sinew_request_rule {
    sinew_request_handler *run; /* NULL for a kind without a row, which no one may send. */
    sinew_senders senders;
    sinew_access_check *check;  /* If set, those who are no authority must pass this too. */
    const char *field, *action; /* For denying it to a player. */
} sinew_request_rule;

/* For a command, the rule is that of its kind. */
sinew_request_rule sinew_request_rule_of(const Sinew__V1__ClientMessage *request);

/* Holds a request to its rule, and runs it. */
sinew_request_handler sinew_request_run;

#endif
