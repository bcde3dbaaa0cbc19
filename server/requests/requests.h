/* Where a member's requests come into its room. */
#ifndef SINEW_SERVER_REQUESTS_H
#define SINEW_SERVER_REQUESTS_H

#include "room/room.h"

/* Carries out a request, and fills the body of its reply, which points into the world and the
 * codec's arena. What it returns is a refusal. A failure in the codec is not: the request may have
 * been applied, and its reply is lost. A step leaves the reply without a body, and answers by
 * itself once it has run. */
sinew_status sinew_request_answer(sinew_member *member, const Sinew__V1__ClientMessage *request,
                                  sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                                  sinew_error *error);

#endif
