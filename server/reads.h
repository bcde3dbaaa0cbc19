/* The requests that change nothing. */
#ifndef SINEW_SERVER_READS_H
#define SINEW_SERVER_READS_H

#include "room.h"

/* As sinew_room_answer(), for anything but a command. */
sinew_status sinew_read(const sinew_room *room, const Sinew__V1__ClientMessage *request, double now,
                        sinew_codec *codec, Sinew__V1__ServerMessage *reply, sinew_error *error);

#endif
