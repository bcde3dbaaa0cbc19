#include "requests/step_job.h"

#include "requests/apply.h"
#include "rules/frame_timing.h"
#include "rules/member_quota.h"

/* In estimated microseconds: far more than a turn of the loop takes, and far less than a tick. */
static const double SLICE_COST = 1000;

static const double NEWEST_STEP_WEIGHT = 1.0 / 32;

static double work_clock(const sinew_room_context *context)
{
    return context->callbacks.work_clock(context->callbacks.context);
}

static void note_frame(const sinew_member *member, const sinew_frame *given)
{
    sinew_room_character *character = sinew_room_find_character(member->room, given->character);
    sinew_timing_note_frame(member, character, sinew_frame_time(member->room, given));
    character->may_jump = false;
    if (sinew_is_authority(member) && given->root_parts & SINEW_PART_SCALE) {
        sinew_vec3 old = character->root_scale, scale = given->root.scale;
        if (character->is_bound && (scale.x != old.x || scale.y != old.y || scale.z != old.z)) {
            sinew_room_note_change(member->room);
        }
        character->root_scale = scale;
    }
}

static void answer(sinew_step_job *step_job, sinew_arena *arena)
{
    sinew_error error;
    sinew_codec codec = {arena, &error};
    Sinew__V1__ServerMessage reply = SINEW__V1__SERVER_MESSAGE__INIT;
    size_t verdict_count;
    const sinew_verdict *verdicts = sinew_world_verdicts(step_job->room->world, &verdict_count);
    sinew_results_reply(&step_job->results, verdicts, verdict_count, &codec, &reply);
    for (size_t i = 0; i < step_job->batch.frame_count; i++) {
        const sinew_frame *frame = &step_job->given->frames[i];
        note_frame(step_job->author, frame);
        Sinew__V1__Pose *pose =
            sinew_results_add_pose(&step_job->results, frame->character, &codec);
        if (pose && step_job->corrections[i]) {
            pose->correction =
                sinew_encode(&codec, &sinew_wire_failure, NULL, step_job->corrections[i]);
        }
    }
    sinew_member_reply(step_job->author, &reply, &codec);
}

/* True if the step is done, and all have been told of it. */
static bool run_slice(sinew_step_job *step_job, sinew_arena *arena, double started)
{
    sinew_room *room = step_job->room;
    bool is_done = sinew_world_continue_step(room->world, SLICE_COST);
    if (is_done) {
        room->step_job = NULL;
        sinew_apply_end_step(room, step_job->author, &step_job->batch, step_job->corrections);
    }
    if (is_done && step_job->author) {
        answer(step_job, arena);
    }
    step_job->seconds += work_clock(room->context) - started;
    if (is_done) {
        sinew_counters_add_step(&room->context->counters, step_job->seconds);
        double weight = room->step_seconds > 0 ? NEWEST_STEP_WEIGHT : 1;
        room->step_seconds += weight * (step_job->seconds - room->step_seconds);
    }
    return is_done;
}

/* The link that points at it, or the last one. */
static sinew_step_job **link_to(sinew_room_context *context, const sinew_step_job *step_job)
{
    sinew_step_job **link = &context->step_jobs;
    while (*link != step_job) {
        link = &(*link)->next;
    }
    return link;
}

static void queue(sinew_step_job *step_job)
{
    step_job->next = NULL;
    *link_to(step_job->room->context, NULL) = step_job;
}

sinew_status sinew_step_job_begin(sinew_room *room, const sinew_step_job *plan, sinew_error *error)
{
    sinew_room_context *context = room->context;
    double started = work_clock(context);
    sinew_codec codec = {&context->scratch, error};
    sinew_step_job *step_job = sinew_codec_copy(&codec, plan, 1, sizeof *plan);
    sinew_status status = step_job
                              ? sinew_apply_begin_step(room, plan->author, &step_job->batch, error)
                              : codec.status;
    if (!step_job || status != SINEW_OK) {
        return status;
    }
    step_job->room = room;
    if (!run_slice(step_job, &context->scratch, started)) {
        room->step_job = step_job;
        step_job->scratch = context->scratch;
        context->scratch = (sinew_arena){context->scratch.allocator, context->scratch.limit};
        queue(step_job);
    }
    return SINEW_OK;
}

/* The larger scratch goes back to the context, so that a steady stream of long steps stops
 * allocating. */
static void release(sinew_room_context *context, const sinew_step_job *step_job)
{
    sinew_arena own = step_job->scratch, other = context->scratch;
    sinew_arena_free(&step_job->parts);
    context->scratch = own.taken > other.taken ? own : other;
    sinew_arena_free(own.taken > other.taken ? &other : &own);
    sinew_arena_clear(&context->scratch);
}

sinew_room *sinew_step_job_continue(sinew_room_context *context, double now)
{
    sinew_step_job *step_job = context->step_jobs;
    sinew_room *room = step_job->room;
    context->step_jobs = step_job->next;
    sinew_room_set_clock(room, now);
    double before = step_job->seconds;
    bool is_done = run_slice(step_job, &step_job->scratch, work_clock(context));
    if (step_job->author) {
        sinew_quota_charge_time(step_job->author, step_job->seconds - before, now);
    }
    if (!is_done) {
        queue(step_job);
        return NULL;
    }
    release(context, step_job);
    return room;
}

void sinew_step_job_abandon(sinew_room *room)
{
    sinew_step_job *step_job = room->step_job;
    if (step_job) {
        *link_to(room->context, step_job) = step_job->next;
        room->step_job = NULL;
        release(room->context, step_job);
    }
}
