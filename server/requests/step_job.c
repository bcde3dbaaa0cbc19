#include "requests/step_job.h"

#include "rules/member_quota.h"
#include "requests/apply.h"
#include "rules/frame_timing.h"

/* In estimated microseconds: far more than a turn of the loop takes, and far less than a tick. */
static const double SLICE_COST = 1000;

static const double NEWEST_STEP_WEIGHT = 1.0 / 32;

static double work_clock(const sinew_house *house)
{
    return house->host.work_clock(house->host.context);
}

static void note_frame(const sinew_member *member, const sinew_frame *given)
{
    sinew_actor *actor = sinew_cast_find(&member->room->cast, given->character);
    sinew_pace_note(member, actor, sinew_frame_time(member->room, given));
    actor->may_jump = false;
    if (sinew_is_authority(member) && given->root_parts & SINEW_PART_SCALE) {
        sinew_vec3 old = actor->root_scale, scale = given->root.scale;
        if (actor->is_bound && (scale.x != old.x || scale.y != old.y || scale.z != old.z)) {
            sinew_room_note_change(member->room);
        }
        actor->root_scale = scale;
    }
}

static void answer(sinew_stride *stride, sinew_arena *arena)
{
    sinew_error error;
    sinew_codec codec = {arena, &error};
    Sinew__V1__ServerMessage reply = SINEW__V1__SERVER_MESSAGE__INIT;
    size_t verdict_count;
    const sinew_verdict *verdicts = sinew_world_verdicts(stride->room->world, &verdict_count);
    sinew_results_reply(&stride->results, verdicts, verdict_count, &codec, &reply);
    for (size_t i = 0; i < stride->batch.frame_count; i++) {
        const sinew_frame *frame = &stride->given->frames[i];
        note_frame(stride->author, frame);
        Sinew__V1__Pose *pose = sinew_results_add_pose(&stride->results, frame->character, &codec);
        if (pose && stride->corrections[i]) {
            pose->correction =
                sinew_encode(&codec, &sinew_wire_failure, NULL, stride->corrections[i]);
        }
    }
    sinew_member_reply(stride->author, &reply, &codec);
}

/* True if the step is done, and all have been told of it. */
static bool run_slice(sinew_stride *stride, sinew_arena *arena, double started)
{
    sinew_room *room = stride->room;
    bool is_done = sinew_world_continue_step(room->world, SLICE_COST);
    if (is_done) {
        room->stride = NULL;
        sinew_commit_end_step(room, stride->author, &stride->batch, stride->corrections);
    }
    if (is_done && stride->author) {
        answer(stride, arena);
    }
    stride->seconds += work_clock(room->house) - started;
    if (is_done) {
        sinew_meter_step(&room->house->meters, stride->seconds);
        double weight = room->step_seconds > 0 ? NEWEST_STEP_WEIGHT : 1;
        room->step_seconds += weight * (stride->seconds - room->step_seconds);
    }
    return is_done;
}

/* The link that points at it, or the last one. */
static sinew_stride **link_to(sinew_house *house, const sinew_stride *stride)
{
    sinew_stride **link = &house->strides;
    while (*link != stride) {
        link = &(*link)->next;
    }
    return link;
}

static void queue(sinew_stride *stride)
{
    stride->next = NULL;
    *link_to(stride->room->house, NULL) = stride;
}

sinew_status sinew_stride_begin(sinew_room *room, const sinew_stride *plan, sinew_error *error)
{
    sinew_house *house = room->house;
    double started = work_clock(house);
    sinew_codec codec = {&house->scratch, error};
    sinew_stride *stride = sinew_codec_copy(&codec, plan, 1, sizeof *plan);
    sinew_status status =
        stride ? sinew_commit_begin_step(room, plan->author, &stride->batch, error) : codec.status;
    if (!stride || status != SINEW_OK) {
        return status;
    }
    stride->room = room;
    if (!run_slice(stride, &house->scratch, started)) {
        room->stride = stride;
        stride->scratch = house->scratch;
        house->scratch = (sinew_arena){house->scratch.allocator, house->scratch.limit};
        queue(stride);
    }
    return SINEW_OK;
}

/* The larger scratch goes back to the house, so that a steady stream of long steps stops
 * allocating. */
static void release(sinew_house *house, const sinew_stride *stride)
{
    sinew_arena own = stride->scratch, other = house->scratch;
    sinew_arena_free(&stride->parts);
    house->scratch = own.taken > other.taken ? own : other;
    sinew_arena_free(own.taken > other.taken ? &other : &own);
    sinew_arena_clear(&house->scratch);
}

sinew_room *sinew_stride_continue(sinew_house *house, double now)
{
    sinew_stride *stride = house->strides;
    sinew_room *room = stride->room;
    house->strides = stride->next;
    sinew_room_set_clock(room, now);
    double before = stride->seconds;
    bool is_done = run_slice(stride, &stride->scratch, work_clock(house));
    if (stride->author) {
        sinew_allowance_charge(stride->author, stride->seconds - before, now);
    }
    if (!is_done) {
        queue(stride);
        return NULL;
    }
    release(house, stride);
    return room;
}

void sinew_stride_abandon(sinew_room *room)
{
    sinew_stride *stride = room->stride;
    if (stride) {
        *link_to(room->house, stride) = stride->next;
        room->stride = NULL;
        release(room->house, stride);
    }
}
