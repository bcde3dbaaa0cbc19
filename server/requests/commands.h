/* A member's commands: what the room decodes and checks before the world is called. */
#ifndef SINEW_SERVER_COMMANDS_H
#define SINEW_SERVER_COMMANDS_H

#include "requests/request_call.h"

sinew_request_handler sinew_command_put, sinew_command_drop, sinew_command_spawn,
    sinew_command_despawn, sinew_command_events, sinew_command_wind, sinew_command_drop_piece,
    sinew_command_place;

#endif
