/* A batch: check everything, look at other characters, step, shoot, deal the hits. */

#include "base/check.h"
#include "character/prefetch.h"
#include "character/timeline.h"
#include "math/placement.h"
#include "rig/frame_check.h"
#include "support/sized.h"
#include "world/character_cost.h"
#include "world/event_prepare.h"
#include "world/group.h"
#include "world/places.h"
#include "world/shots.h"

/* ---- Tracks ---- */

static sinew_value look_up(const sinew_world *world, sinew_track *track, sinew_value_kind kind)
{
    const sinew_character *other =
        sinew_character_table_find(&world->characters, track->character, NULL);
    if (!other || !other->started || other->rig->header.hash != track->rig_hash ||
        (size_t)track->bone >= other->rig->count) {
        return (sinew_value)SINEW_NONE;
    }
    track->depth = other->rig->depths[track->bone];
    sinew_affine global = sinew_character_global(other, track->bone);
    if (kind == SINEW_VALUE_ROTATION) {
        sinew_quat q = sinew_place(&other->output.root, &global).rotation;
        return (sinew_value)SINEW_ROTATION((double)q.x, (double)q.y, (double)q.z, (double)q.w);
    }
    sinew_affine rigid = sinew_affine_rigid(&global);
    sinew_point p = sinew_to_world(&other->output.root, sinew_affine_point(&rigid, track->offset));
    return isfinite(p.x + p.y + p.z) ? (sinew_value)SINEW_VECTOR(p.x, p.y, p.z)
                                     : (sinew_value)SINEW_NONE;
}

/* Done before anyone steps, so that the order of a batch's frames cannot matter. */
static void look_up_tracks(const sinew_world *world, sinew_character *character)
{
    sinew_variable *variables = character->variables.items;
    for (size_t i = 0; i < character->variables.count; i++) {
        if (variables[i].track.character) {
            variables[i].track.seen = look_up(world, &variables[i].track, variables[i].kind);
        }
    }
    for (size_t i = 0; i < character->queue.count; i++) {
        sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_TRACK) {
            change->track.seen = look_up(world, &change->track, variables[change->index].kind);
        }
    }
}

/* ---- Checking frames ---- */

static void revert_frame(sinew_world *world, sinew_character *character)
{
    sinew_character_revert(&world->context, character);
    if (character->costs.is_changing) {
        sinew_costs_update(world, character);
    }
}

/* A frame that fails leaves nothing behind. */
static sinew_status prepare_frame(sinew_world *world, const sinew_frame *frame, sinew_error *error)
{
    sinew_character *character =
        sinew_character_table_find(&world->characters, frame->character, error);
    if (!character) {
        return SINEW_NOT_FOUND;
    }
    if (character->batch == world->batches) {
        return sinew_fail(error, SINEW_INVALID, "character", "%lu has another frame in this batch",
                          (unsigned long)frame->character);
    }
    sinew_status status = sinew_timeline_check(&world->context, character, frame, error);
    if (status == SINEW_OK) {
        status =
            sinew_frame_check(world->context.workspace.kernels, character->input_rig, frame, error);
    }
    if (status == SINEW_OK) {
        status = sinew_prepare_frame(world, character, frame, error);
    }
    if (status == SINEW_OK && character->queue.due > 0 &&
        !sinew_timeline_ticks(&world->context, character, frame)) {
        status = sinew_change_queue_check_backlog(&character->queue, error);
    }
    if (status == SINEW_OK) {
        status = sinew_costs_raise(world, character, &world->budget, error);
    }
    if (status == SINEW_OK) {
        character->batch = world->batches;
        character->in_skeleton_space = frame->space == SINEW_SPACE_SKELETON;
        world->context.workspace.serves_groups |= character->in_skeleton_space;
        look_up_tracks(world, character);
    } else {
        revert_frame(world, character);
    }
    return status;
}

static sinew_status prepare_frames(sinew_world *world, const sinew_batch *batch, sinew_error *error)
{
    for (size_t i = 0; i < batch->frame_count; i++) {
        sinew_frame frame;
        sinew_status status = SINEW_READ_SIZED(&frame, batch->frames, i, error);
        if (status == SINEW_OK) {
            sinew_prefetch_character(sinew_batch_peek(world, batch, i + 2));
            sinew_prefetch_for_checking(sinew_batch_peek(world, batch, i + 1));
            status = prepare_frame(world, &frame, error);
        }
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "frames.%zu", i);
        }
    }
    return SINEW_OK;
}

static void revert_frames(sinew_world *world, const sinew_batch *batch)
{
    for (size_t i = 0; i < batch->frame_count; i++) {
        sinew_frame frame;
        SINEW_READ_SIZED(&frame, batch->frames, i, NULL);
        sinew_character *character =
            sinew_character_table_find(&world->characters, frame.character, NULL);
        if (character && character->batch == world->batches) {
            revert_frame(world, character);
            character->batch = 0;
        }
    }
}

/* ---- The whole ---- */

/* The newest tick may have been a despawned character's, on a clock that others do not share. */
static void recount_time(sinew_world *world)
{
    sinew_histories *histories = &world->context.histories;
    bool first = true;
    for (size_t i = 0; i < world->characters.count; i++) {
        const sinew_character *character = world->characters.items[i];
        if (character->started && !character->untrusted &&
            (first || character->output.tick > histories->newest)) {
            histories->newest = character->output.tick;
            histories->newest_is_stale = first = false;
        }
    }
}

static sinew_status read_batch(sinew_batch *batch, const sinew_batch *given, sinew_error *error)
{
    sinew_status status = SINEW_READ_SIZED(batch, given, 0, error);
    if (status == SINEW_OK) {
        status = sinew_check_count(batch->frame_count, batch->frames, SINEW_MAX_BATCH_ITEMS,
                                   "frames", error);
    }
    if (status == SINEW_OK) {
        status = sinew_check_count(batch->shot_count, batch->shots, SINEW_MAX_BATCH_ITEMS, "shots",
                                   error);
    }
    return status;
}

/* Good frames stay prepared until the end, since they share the limits. What a bad one has spent of
 * command_cost stays spent, so that the limit bounds this work too. */
sinew_status sinew_batch_check(sinew_world *world, const sinew_batch *given,
                               sinew_fault_visitor *visit, void *context, sinew_error *error)
{
    sinew_batch batch;
    sinew_status status = read_batch(&batch, given, error);
    if (status != SINEW_OK) {
        return status;
    }
    world->batches++;
    sinew_error fault;
    for (size_t i = 0; i < batch.frame_count; i++) {
        sinew_frame frame;
        if (SINEW_READ_SIZED(&frame, batch.frames, i, &fault) != SINEW_OK ||
            prepare_frame(world, &frame, &fault) != SINEW_OK) {
            visit(context, false, i, &fault);
        }
    }
    for (size_t i = 0, contacts = 0; i < batch.shot_count; i++) {
        if (sinew_shots_check(world, &batch, i, &contacts, &fault) != SINEW_OK) {
            visit(context, true, i, &fault);
        }
    }
    revert_frames(world, &batch);
    return SINEW_OK;
}

sinew_status sinew_batch_begin(sinew_world *world, const sinew_batch *given, sinew_error *error)
{
    sinew_batch batch;
    sinew_status status = read_batch(&batch, given, error);
    if (status != SINEW_OK) {
        return status;
    }
    world->batches++;
    status = prepare_frames(world, &batch, error);
    if (status == SINEW_OK) {
        status = sinew_shots_prepare(world, &batch, error);
    }
    if (status != SINEW_OK) {
        revert_frames(world, &batch);
        return status;
    }
    sinew_group_reserve(world, &batch);
    sinew_places_run_batch(world, &batch);
    world->progress = (sinew_step_progress){
        .running = true, .batch = batch, .newest_before = world->context.histories.newest};
    return SINEW_OK;
}

static void begin_shots(sinew_world *world, const sinew_batch *batch)
{
    if (world->context.histories.newest_is_stale && batch->frame_count > 0) {
        recount_time(world);
    }
    sinew_histories_expire(&world->context.histories, &world->allocator);
    sinew_places_expire(world, world->progress.newest_before);
    world->results.count = batch->shot_count;
    world->results.hit_count = 0;
}

bool sinew_batch_continue(sinew_world *world, sinew_cost slice)
{
    sinew_step_progress *progress = &world->progress;
    const sinew_batch *batch = &progress->batch;
    sinew_cost refresh = progress->running ? sinew_level_refresh(&world->context.level) : 0;
    for (sinew_cost spent = refresh < slice ? refresh : slice;
         progress->running && spent <= slice;) {
        if (progress->frames < batch->frame_count) {
            spent += sinew_group_run(world, slice - spent);
            continue;
        }
        if (progress->shots == 0) {
            begin_shots(world, batch);
        }
        if (progress->shots < batch->shot_count) {
            spent += sinew_shots_judge_next(world, progress);
        }
        progress->running = progress->shots < batch->shot_count;
    }
    return !progress->running;
}
