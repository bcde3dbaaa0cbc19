/* A server's messages as replies. */
#ifndef SINEW_CLIENT_REPLIES_H
#define SINEW_CLIENT_REPLIES_H

#include "protocol/requests.h"

/* Fills a zeroed reply. It fails if the message is not what its request calls for. */
void sinew_reply_decode(sinew_codec *codec, const Sinew__V1__ServerMessage *message,
                        const sinew_expectation *expected, sinew_reply *reply);

/* Sets its outputs and verdicts. */
void sinew_results_decode(sinew_codec *codec, const Sinew__V1__Results *message,
                          sinew_reply *reply);

#endif
