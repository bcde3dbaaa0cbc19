/* The last thing that a guest is told, unless it is let in. */
#ifndef SINEW_SERVER_PENDING_REPLIES_H
#define SINEW_SERVER_PENDING_REPLIES_H

#include "session/hello_check.h"
#include "gateway/pending_connection.h"

bool sinew_guest_is_answered(const sinew_guest *self);

/* ---- In HTTP ---- */

void sinew_guest_respond(sinew_guest *self, sinew_response response);
void sinew_guest_respond_in_words(sinew_guest *self, unsigned status, const sinew_error *words);
void sinew_guest_refuse_request(sinew_guest *self, unsigned status, const sinew_error *reason);

/* ---- In messages ---- */

void sinew_guest_send(sinew_guest *self, const sinew_bytes *messages);

/* The reason is NULL if all went well. */
void sinew_guest_finish(sinew_guest *self, const sinew_error *reason);

/* ---- In whatever it speaks so far. These do nothing to one that has had its answer. ---- */

void sinew_guest_send_away(sinew_guest *self, const sinew_error *reason, sinew_referral referral);
void sinew_guest_refuse(sinew_guest *self, const sinew_error *reason);

/* Among several servers, it is told to try again. */
void sinew_guest_put_off(sinew_guest *self, const sinew_error *reason);

#endif
