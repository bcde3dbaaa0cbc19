#include "requests/requests.h"

#include "publish/broadcast.h"
#include "requests/commands.h"
#include "requests/reads.h"
#include "rules/access.h"
#include "rules/frame_timing.h"

sinew_status sinew_request_answer(sinew_member *member, const Sinew__V1__ClientMessage *request,
                                  sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                                  sinew_error *error)
{
    static const Sinew__V1__Empty done = SINEW__V1__EMPTY__INIT;
    sinew_status status = sinew_access_check(member, request, error);
    if (status != SINEW_OK) {
        return status;
    }
    /* Unless the request has more to say. */
    reply->body_case = SINEW__V1__SERVER_MESSAGE__BODY_DONE;
    reply->done = (Sinew__V1__Empty *)&done;
    switch (request->body_case) {
    case SINEW__V1__CLIENT_MESSAGE__BODY_COMMAND:
        return sinew_command_run(member, request, codec, reply, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_SUBSCRIBE:
        return sinew_subscribe(member, request->subscribe, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_UNSUBSCRIBE:
        sinew_unsubscribe(member);
        return SINEW_OK;
    case SINEW__V1__CLIENT_MESSAGE__BODY_ADVANCE:
        return sinew_room_advance(member->room, request->advance, error);
    case SINEW__V1__CLIENT_MESSAGE__BODY_HELLO:
    case SINEW__V1__CLIENT_MESSAGE__BODY_SURVEY:
        return sinew_fail(error, SINEW_INVALID, "hello", "this connection is already in a room");
    case SINEW__V1__CLIENT_MESSAGE__BODY_SYNC:
    case SINEW__V1__CLIENT_MESSAGE__BODY_GOODBYE:
        return sinew_fail(error, SINEW_INVALID, "sequence", "a sync or a goodbye must have none");
    default:
        return sinew_read(member, request, codec, reply, error);
    }
}
