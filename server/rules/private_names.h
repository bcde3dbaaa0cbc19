/* Keeps each player's definitions to itself. In the world, what player 7 calls "hero" is "@7/hero",
 * so the log of commands needs to know nothing of members. */
#ifndef SINEW_SERVER_PRIVATE_NAMES_H
#define SINEW_SERVER_PRIVATE_NAMES_H

#include "room/room.h"

/* Turns every name of a definition in a command into the world's, in the codec's arena, or fails
 * the codec. A player's own definition hides the room's of that name. */
void sinew_private_names_resolve(const sinew_member *member, Sinew__V1__Command *command,
                                 sinew_codec *codec);

/* The same for one frame of a step. */
void sinew_private_names_resolve_frame(const sinew_member *member, Sinew__V1__Frame *frame,
                                       sinew_codec *codec);

#endif
