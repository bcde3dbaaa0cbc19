/* A member's commands: what the room settles before the world is called, and their replies. */
#ifndef SINEW_SERVER_COMMANDS_H
#define SINEW_SERVER_COMMANDS_H

#include "room/room.h"

/* As sinew_request_answer(), for a command that the member may send. */
sinew_status sinew_command_run(sinew_member *member, const Sinew__V1__ClientMessage *request,
                               sinew_codec *codec, Sinew__V1__ServerMessage *reply,
                               sinew_error *error);

#endif
