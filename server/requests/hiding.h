/* An authority hides characters from members, and shows them again. */
#ifndef SINEW_SERVER_HIDING_H
#define SINEW_SERVER_HIDING_H

#include "requests/request_call.h"

sinew_status sinew_hide_characters(const sinew_request_call *call);

/* Gives a character another owner, which may change who sees it, and tells all who are to hear. */
void sinew_change_owner(sinew_member *author, sinew_room_character *character, sinew_member *owner);

/* Ends each track of a character that is hidden from the tracker's owner. */
void sinew_end_hidden_tracks(sinew_member *author);

#endif
