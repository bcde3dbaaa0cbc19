/* The requests that change nothing. */
#ifndef SINEW_SERVER_READS_H
#define SINEW_SERVER_READS_H

#include "room/room.h"

/* As sinew_request_answer(). */
sinew_status sinew_read(sinew_member *member, const Sinew__V1__ClientMessage *request,
                        sinew_codec *codec, Sinew__V1__ServerMessage *reply, sinew_error *error);

#endif
