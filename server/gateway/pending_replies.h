/* The last thing that a pending connection is told, unless it is let in. */
#ifndef SINEW_SERVER_PENDING_REPLIES_H
#define SINEW_SERVER_PENDING_REPLIES_H

#include "gateway/pending_connection.h"
#include "session/hello_check.h"

bool sinew_pending_is_answered(const sinew_pending_connection *self);

/* ---- In HTTP ---- */

void sinew_pending_respond(sinew_pending_connection *self, sinew_response response);
void sinew_pending_respond_in_words(sinew_pending_connection *self, unsigned status,
                                    const sinew_error *words);
void sinew_pending_refuse_request(sinew_pending_connection *self, unsigned status,
                                  const sinew_error *reason);

/* ---- In messages ---- */

void sinew_pending_send(sinew_pending_connection *self, const sinew_bytes *messages);

/* The reason is NULL if all went well. */
void sinew_pending_finish(sinew_pending_connection *self, const sinew_error *reason);

/* ---- In whatever it speaks so far. These do nothing to one that has had its answer. ---- */

void sinew_pending_send_away(sinew_pending_connection *self, const sinew_error *reason,
                             sinew_redirect redirect);
void sinew_pending_refuse(sinew_pending_connection *self, const sinew_error *reason);

/* Among several servers, it is told to try again. */
void sinew_pending_refuse_for_now(sinew_pending_connection *self, const sinew_error *reason);

#endif
