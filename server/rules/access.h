/* What each role may ask for. Every failure here is SINEW_DENIED. */
#ifndef SINEW_SERVER_ACCESS_H
#define SINEW_SERVER_ACCESS_H

#include "room/room.h"

/* A character that does not exist passes: that is for the world to refuse. */
sinew_status sinew_access_check(const sinew_member *member, const Sinew__V1__ClientMessage *request,
                                sinew_error *error);

#endif
