#include "gateway/pending_replies.h"

#include "io/clock.h"

#include <string.h>

bool sinew_pending_is_answered(const sinew_pending_connection *self)
{
    return self->stream.is_finishing || sinew_stream_is_closing(&self->stream);
}

void sinew_pending_finish(sinew_pending_connection *self, const sinew_error *reason)
{
    self->answered_at = sinew_now();
    sinew_list_remove(&self->list_request.in_queue);
    sinew_list_remove(&self->lookup.in_queue);
    sinew_stream_finish(&self->stream, reason);
    sinew_stream_wait(&self->stream, false);
}

void sinew_pending_respond(sinew_pending_connection *self, sinew_response response)
{
    const char *method = self->request ? sinew_http_head_of(self->request)->method : NULL;
    response.is_head_only = method && strcmp(method, "HEAD") == 0;
    if (sinew_http_respond(&response, sinew_link_draft(&self->stream.endpoint.link))) {
        sinew_pending_finish(self, NULL);
    } else {
        sinew_stream_close(&self->stream);
    }
}

void sinew_pending_respond_in_words(sinew_pending_connection *self, unsigned status,
                                    const sinew_error *words)
{
    char text[sizeof *words];
    int size = snprintf(text, sizeof text, "%s%s%s\n", words->field, words->field[0] ? ": " : "",
                        words->message);
    sinew_pending_respond(self, (sinew_response){status, .body = text, .size = (size_t)size});
}

static void note_refusal(sinew_pending_connection *self, const sinew_error *reason)
{
    const char *peer = self->stream.endpoint.peer;
    bool is_routine = reason->status == SINEW_CLOSED || reason->status == SINEW_NOT_FOUND;
    sinew_counter_add(&self->gateway->counters.closures[reason->status], 1);
    sinew_log_about(is_routine ? SINEW_LOG_DEBUG : SINEW_LOG_WARNING,
                    (sinew_log_topic){peer, .error = reason}, "refused %s", peer);
}

void sinew_pending_refuse_request(sinew_pending_connection *self, unsigned status,
                                  const sinew_error *reason)
{
    note_refusal(self, reason);
    sinew_pending_respond_in_words(self, status, reason);
}

void sinew_pending_send(sinew_pending_connection *self, const sinew_bytes *messages)
{
    struct iovec piece = {sinew_bytes_front(messages), sinew_bytes_size(messages)};
    sinew_stream_send(&self->stream, &piece, 1);
}

void sinew_pending_send_away(sinew_pending_connection *self, const sinew_error *reason,
                             sinew_redirect redirect)
{
    if (sinew_pending_is_answered(self)) {
        return;
    }
    if (self->request) {
        sinew_pending_refuse_request(self, reason->status == SINEW_TIMEOUT ? 408 : 503, reason);
        return;
    }
    /* On the heap, since the budget may be what has run out. */
    sinew_bytes message = {0};
    if (sinew_hello_refuse(reason, redirect, &message)) {
        sinew_pending_send(self, &message);
    }
    sinew_bytes_free(&message);
    note_refusal(self, reason);
    sinew_pending_finish(self, reason);
}

void sinew_pending_refuse(sinew_pending_connection *self, const sinew_error *reason)
{
    sinew_pending_send_away(self, reason, (sinew_redirect){0});
}

void sinew_pending_refuse_for_now(sinew_pending_connection *self, const sinew_error *reason)
{
    sinew_pending_send_away(self, reason, (sinew_redirect){self->gateway->cluster != NULL});
}
