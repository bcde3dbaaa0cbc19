/* A caller's requests as messages. */
#ifndef SINEW_CLIENT_REQUESTS_H
#define SINEW_CLIENT_REQUESTS_H

#include "wire/mappings.h"

#include <sinew/client.h>

/* What the reply to a request must be, so that callers can index it without looking. */
typedef struct sinew_expectation {
    uint64_t sequence;
    sinew_request_kind kind;
    Sinew__V1__ServerMessage__BodyCase body;
    size_t poses, verdicts;
    sinew_character_id despawned;
    size_t bytes; /* Of the request, on the stream. */
} sinew_expectation;

/* Fills the message's body and view, and the expectation but for its sequence and bytes. */
void sinew_request_encode(sinew_codec *codec, const sinew_request *request,
                          Sinew__V1__ClientMessage *message, sinew_expectation *expected);

/* subscription may be NULL, for everything. */
Sinew__V1__Subscription *sinew_subscription_encode(sinew_codec *codec,
                                                   const sinew_subscription *subscription);

#endif
