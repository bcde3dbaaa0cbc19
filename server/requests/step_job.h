/* A step job is a step on its way through a room's world. A long one runs a slice at a time, and
 * its thread serves other rooms in between; its own room waits. */
#ifndef SINEW_SERVER_STEP_JOB_H
#define SINEW_SERVER_STEP_JOB_H

#include "publish/results.h"
#include "requests/apply.h"

typedef struct sinew_step_job {
    sinew_member *author; /* NULL for stand-ins, which need only the batch. */
    sinew_batch batch;    /* The parts that have not been refused, with the room's corrections. */

    /* These have every part of the request. */
    sinew_step_frame *frames;
    size_t frame_count;
    const sinew_error **shot_refusals;
    size_t shot_count;
    sinew_results results; /* With everything expected. */

    sinew_room *room;
    struct sinew_step_job *next;
    double seconds;
    sinew_arena scratch, parts; /* Once it has outlasted its request, what that lived in. */
} sinew_step_job;

/* Runs the first slice, or refuses the step. If more is left, the room keeps a copy of plan, and
 * takes the context's scratch with it: so plan must point only there, or into what is put in
 * parts. The author is answered at its end. */
sinew_status sinew_step_job_begin(sinew_room *room, const sinew_step_job *plan, sinew_error *error);

/* Runs a slice of the context's next step job. Returns its room if that was the last, else NULL. */
sinew_room *sinew_step_job_continue(sinew_room_context *context, double now);

/* For a room that is being destroyed. Does nothing if it has none. */
void sinew_step_job_abandon(sinew_room *room);

#endif
