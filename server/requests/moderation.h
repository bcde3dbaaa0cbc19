/* The requests with which an authority has the last word on who does what in its room. */
#ifndef SINEW_SERVER_MODERATION_H
#define SINEW_SERVER_MODERATION_H

#include "requests/request_call.h"

sinew_request_handler sinew_assign_character, sinew_remove_member, sinew_allow_spawns,
    sinew_read_members;

#endif
