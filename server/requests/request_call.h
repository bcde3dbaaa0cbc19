/* One request on its way through a room, and the shape of the functions that carry one out. */
#ifndef SINEW_SERVER_REQUEST_CALL_H
#define SINEW_SERVER_REQUEST_CALL_H

#include "room/room.h"

typedef struct sinew_request_call {
    sinew_member *member;
    const Sinew__V1__ClientMessage *request;
    sinew_codec *codec;              /* Builds the reply. */
    Sinew__V1__ServerMessage *reply; /* Its body points into the world and the codec's arena. */
    sinew_error *error;
    sinew_bulk *bulk; /* If that has been taken out of a put already. */
} sinew_request_call;

/* Carries a request out, and fills the reply's body if there is more to say than "done". What it
 * returns is a refusal. A failure in the codec is not: the request may have been applied, and its
 * reply is lost. A step leaves the reply without a body, and answers by itself once it has run. */
typedef sinew_status sinew_request_handler(const sinew_request_call *call);

#endif
