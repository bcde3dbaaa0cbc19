/* Sends a room steps without waiting for their replies, and prints a line for each as it comes. A
 * reply that the network holds up then delays no frame. */
#ifndef SINEW_CLI_STEP_PIPELINE_H
#define SINEW_CLI_STEP_PIPELINE_H

#include "link/bytes.h"
#include "output/json_writer.h"
#include "play/backend.h"

/* Start one with its first four members. It must not move once it has sent. */
typedef struct sinew_step_pipeline {
    sinew_backend *backend;
    size_t bone_count;
    sinew_status (*describe)(void *context, const sinew_backend_result *answer,
                             sinew_json_writer *line, sinew_error *error);
    void *context;

    sinew_bytes unanswered; /* Each step's sequence and place. */
    sinew_json_writer line;
    sinew_bytes lines, printing;
    sinew_error failure; /* The first step's that has failed. No line follows it. */
    int64_t failed_place;
} sinew_step_pipeline;

/* Once the backend is closed. */
void sinew_step_pipeline_free(sinew_step_pipeline *self);

/* place is for telling the user of a failure: a line's number, or a tick. */
sinew_status sinew_step_pipeline_send(sinew_step_pipeline *self, const sinew_batch *batch,
                                      int64_t place, sinew_error *error);

/* Prints the lines of the steps that have been answered; with is_last, of all. After a step's
 * failure it gives that. */
sinew_status sinew_step_pipeline_print(sinew_step_pipeline *self, bool is_last, sinew_error *error);

#endif
