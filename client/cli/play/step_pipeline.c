#include "play/step_pipeline.h"

#include "output/console.h"
#include "support/memory.h"

#include <string.h>

static const double NAP_SECONDS = 0.005;

typedef struct sent_step {
    uint64_t sequence;
    int64_t place;
} sent_step;

void sinew_step_pipeline_free(sinew_step_pipeline *self)
{
    sinew_bytes_free(&self->unanswered);
    sinew_bytes_free(&self->lines);
    sinew_bytes_free(&self->printing);
    sinew_json_writer_free(&self->line);
}

static bool awaits_reply(const sinew_step_pipeline *self)
{
    return sinew_bytes_size(&self->unanswered) > 0 && self->failure.status == SINEW_OK;
}

/* On whichever thread has the client. */
static void take(void *context, const sinew_reply *reply)
{
    sinew_step_pipeline *self = context;
    sent_step oldest;
    if (!awaits_reply(self)) {
        return;
    }
    memcpy(&oldest, sinew_bytes_front(&self->unanswered), sizeof oldest);
    if (reply->sequence != oldest.sequence) {
        return;
    }
    sinew_bytes_consume(&self->unanswered, sizeof oldest);
    self->failed_place = oldest.place;
    self->line.length = 0;
    sinew_backend_result answer;
    sinew_error *error = &self->failure;
    if (sinew_backend_read_step(self->backend, reply, self->bone_count, &answer, error) ==
            SINEW_OK &&
        self->describe(self->context, &answer, &self->line, error) == SINEW_OK &&
        !sinew_bytes_print(&self->lines, "%.*s\n", (int)self->line.length, self->line.text)) {
        sinew_out_of_memory(error);
    }
}

sinew_status sinew_step_pipeline_send(sinew_step_pipeline *self, const sinew_batch *batch,
                                      int64_t place, sinew_error *error)
{
    self->backend->keepalive.take = take;
    self->backend->keepalive.context = self;
    sent_step sent = {.place = place};
    sinew_status status = sinew_backend_send_step(self->backend, batch, &sent.sequence, error);
    return status == SINEW_OK && !sinew_bytes_append(&self->unanswered, &sent, sizeof sent)
               ? sinew_out_of_memory(error)
               : status;
}

sinew_status sinew_step_pipeline_print(sinew_step_pipeline *self, bool is_last, sinew_error *error)
{
    sinew_backend *backend = self->backend;
    sinew_status status = SINEW_OK;
    /* A run that is behind its time never waits, and must still take its replies. */
    for (const sinew_reply *reply;
         sinew_client_receive(backend->client, 0, &reply, NULL) == SINEW_OK;) {
        take(self, reply);
    }
    while (is_last && status == SINEW_OK && awaits_reply(self)) {
        status = sinew_backend_wait(backend, sinew_backend_time(backend) + NAP_SECONDS, error);
    }
    /* More lines may come while these are written. */
    for (sinew_status written = SINEW_OK; written == SINEW_OK && self->lines.end > 0;) {
        sinew_bytes ready = self->lines;
        self->lines = self->printing;
        sinew_keepalive_lend(&backend->keepalive);
        written = sinew_console_write((const char *)ready.data, ready.end, error);
        sinew_keepalive_take_back(&backend->keepalive);
        sinew_bytes_consume(&ready, ready.end);
        self->printing = ready;
        status = written == SINEW_OK ? status : written;
    }
    if (self->failure.status != SINEW_OK) {
        *error = self->failure;
        return error->status;
    }
    return status;
}
