/* A batch: check everything, look at other characters, step, shoot, deal the hits. */

#include "base/check.h"
#include "character/prefetch.h"
#include "character/timeline.h"
#include "math/placement.h"
#include "rig/frame_check.h"
#include "scene/hit_query.h"
#include "support/sized.h"
#include "world/character_cost.h"
#include "world/event_prepare.h"

enum { MAX_BATCH_ITEMS = 1 << 20 };
enum { SHOT_COST = 300, HIT_COST = 300 };

/* A world's limits must not change a result, so they cannot bound the hits that shots deal. */
enum { MOST_WAITING_HITS_COST = 50 * 1000 * 1000 };

/* The character of a frame that is yet to be read, or NULL. The first must have been read. */
static const sinew_character *peek(const sinew_world *world, const sinew_batch *batch, size_t index)
{
    if (index >= batch->frame_count) {
        return NULL;
    }
    const char *frame = (const char *)batch->frames + index * batch->frames->size;
    const sinew_character_id *id = (const void *)(frame + offsetof(sinew_frame, character));
    return sinew_character_table_find(&world->characters, *id, NULL);
}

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
    character->batch = world->batches;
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
    return status == SINEW_OK ? sinew_costs_raise(world, character, &world->budget, error) : status;
}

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

static sinew_status prepare_frames(sinew_world *world, const sinew_batch *batch, sinew_error *error)
{
    for (size_t i = 0; i < batch->frame_count; i++) {
        sinew_frame frame;
        sinew_status status = SINEW_READ_SIZED(&frame, batch->frames, i, error);
        if (status == SINEW_OK) {
            sinew_prefetch_character(peek(world, batch, i + 2));
            sinew_prefetch_for_checking(peek(world, batch, i + 1));
            status = prepare_frame(world, &frame, error);
        }
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "frames.%zu", i);
        }
        look_up_tracks(world,
                       sinew_character_table_find(&world->characters, frame.character, NULL));
    }
    return SINEW_OK;
}

static void revert_frames(sinew_world *world, const sinew_batch *batch)
{
    sinew_frame frame;
    for (size_t i = 0;
         i < batch->frame_count && SINEW_READ_SIZED(&frame, batch->frames, i, NULL) == SINEW_OK;
         i++) {
        sinew_character *character =
            sinew_character_table_find(&world->characters, frame.character, NULL);
        if (character) {
            sinew_character_revert(&world->context, character);
            if (character->costs.is_changing) {
                sinew_costs_update(world, character);
            }
        }
    }
}

/* ---- Shots ---- */

static sinew_status prepare_shots(sinew_world *world, const sinew_batch *batch, sinew_error *error)
{
    size_t contacts = 0;
    for (size_t i = 0; i < batch->shot_count; i++) {
        sinew_query shot;
        sinew_status status = sinew_query_read(&shot, batch->shots, i, error);
        if (status != SINEW_OK) {
            return sinew_fail_within(error, status, "shots.%zu", i);
        }
        contacts += shot.max_contacts < world->context.histories.count
                        ? shot.max_contacts
                        : world->context.histories.count;
    }
    if (contacts > MAX_BATCH_ITEMS) {
        return sinew_fail(error, SINEW_LIMIT, "shots", "ask for over %d contacts in all",
                          MAX_BATCH_ITEMS);
    }
    /* Growing may move the last batch's contacts from under its verdicts. */
    sinew_world_results *results = &world->results;
    results->count = contacts > results->contact_capacity ? 0 : results->count;
    bool reserved = sinew_reserve(&world->allocator, &results->verdicts, &results->verdict_capacity,
                                  batch->shot_count, sizeof *results->verdicts) &&
                    sinew_reserve(&world->allocator, &results->contacts, &results->contact_capacity,
                                  contacts, sizeof *results->contacts) &&
                    sinew_reserve(&world->allocator, &results->hits, &results->hit_capacity,
                                  contacts, sizeof *results->hits);
    return reserved ? SINEW_OK : sinew_out_of_memory(error);
}

/* The contact is where the bone was; the lever must be taken on the bone as it is now. */
static sinew_cost deal(sinew_world *world, const sinew_query *shot, const sinew_contact *contact,
                       const sinew_hit_target *targets, sinew_verdict *verdict)
{
    sinew_character *character =
        sinew_character_table_find(&world->characters, contact->character, NULL);
    /* Whoever has its id or its place now is not the one that was shot. */
    if (!character || character->history != targets->history || character->tag != contact->tag) {
        return 0;
    }
    sinew_vec3 inward = sinew_vec3_scale(contact->normal, -1);
    sinew_event event = {
        SINEW_EVENT(HIT),
        .hit = {.direction = shot->kind == SINEW_QUERY_OVERLAP ? inward : shot->direction,
                .strength = shot->strength,
                .bone = contact->bone,
                .has_point = true,
                .point = targets->point_now},
    };
    sinew_status status = character->costs.hits < MOST_WAITING_HITS_COST
                              ? sinew_send_events(world, character, &event, 1, NULL, NULL)
                              : SINEW_LIMIT;
    if (status == SINEW_OK) {
        sinew_world_results *results = &world->results;
        results->hits[results->hit_count++] = (sinew_dealt_hit){contact->character, event.hit};
    } else {
        verdict->status = status;
        verdict->message = "the shot was judged, but a character had no room for its hit";
    }
    return HIT_COST + sinew_prepare_cost(character);
}

static sinew_cost run_shot(sinew_world *world, sinew_step_progress *progress)
{
    sinew_world_results *results = &world->results;
    /* With no room for contacts, it may be NULL. */
    sinew_contact *contacts =
        progress->contacts > 0 ? results->contacts + progress->contacts : results->contacts;
    sinew_verdict *verdict = &results->verdicts[progress->shots];
    sinew_query shot;
    sinew_query_read(&shot, progress->batch.shots, progress->shots++, NULL);
    if (sinew_query_has_expired(&world->context.histories, &shot, results->expired,
                                sizeof results->expired)) {
        *verdict = (sinew_verdict){SINEW_EXPIRED, results->expired, contacts, 0};
        return SHOT_COST;
    }
    sinew_hit_target targets[SINEW_MAX_CONTACTS];
    sinew_cost cost = SHOT_COST;
    *verdict = (sinew_verdict){.contacts = contacts};
    verdict->contact_count =
        sinew_query_run(&world->context.histories, &shot, contacts, targets, &cost);
    progress->contacts += verdict->contact_count;
    /* A hit waits in a queue, so later shots of this batch cannot see it. */
    for (size_t k = 0; shot.strength > 0 && k < verdict->contact_count; k++) {
        cost += deal(world, &shot, &contacts[k], &targets[k], verdict);
    }
    return cost;
}

/* ---- The whole ---- */

/* The newest tick may have been a despawned character's, on a clock that others do not share. */
static void recount_time(sinew_world *world)
{
    sinew_histories *histories = &world->context.histories;
    bool first = true;
    for (size_t i = 0; i < world->characters.count; i++) {
        const sinew_character *character = world->characters.items[i];
        if (character->started && (first || character->output.tick > histories->newest)) {
            histories->newest = character->output.tick;
            histories->newest_is_stale = first = false;
        }
    }
}

sinew_status sinew_batch_begin(sinew_world *world, const sinew_batch *given, sinew_error *error)
{
    sinew_batch batch;
    sinew_status status = SINEW_READ_SIZED(&batch, given, 0, error);
    if (status == SINEW_OK) {
        status =
            sinew_check_count(batch.frame_count, batch.frames, MAX_BATCH_ITEMS, "frames", error);
    }
    if (status == SINEW_OK) {
        status = sinew_check_count(batch.shot_count, batch.shots, MAX_BATCH_ITEMS, "shots", error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    world->batches++;
    status = prepare_frames(world, &batch, error);
    if (status == SINEW_OK) {
        status = prepare_shots(world, &batch, error);
    }
    if (status != SINEW_OK) {
        revert_frames(world, &batch);
        return status;
    }
    world->progress = (sinew_step_progress){.running = true, .batch = batch};
    return SINEW_OK;
}

/* Runs one tick of the next frame. */
static sinew_cost run_frame(sinew_world *world, sinew_step_progress *progress)
{
    sinew_cost cost = 0;
    if (!progress->span.character) {
        sinew_frame frame;
        SINEW_READ_SIZED(&frame, progress->batch.frames, progress->frames, NULL);
        sinew_prefetch_character(peek(world, &progress->batch, progress->frames + 2));
        sinew_prefetch_for_ticking(peek(world, &progress->batch, progress->frames + 1));
        progress->span = sinew_timeline_begin(
            &world->context, sinew_character_table_find(&world->characters, frame.character, NULL),
            &frame);
        cost = progress->span.cost;
    }
    sinew_character *character = progress->span.character;
    cost += character->costs.tick;
    if (sinew_timeline_advance(&world->context, &progress->span)) {
        if (character->costs.is_changing) {
            sinew_costs_update(world, character);
        }
        progress->span.character = NULL;
        progress->frames++;
    }
    return cost;
}

static void begin_shots(sinew_world *world, const sinew_batch *batch)
{
    if (world->context.histories.newest_is_stale && batch->frame_count > 0) {
        recount_time(world);
    }
    sinew_histories_expire(&world->context.histories, &world->allocator);
    world->results.count = batch->shot_count;
    world->results.hit_count = 0;
}

bool sinew_batch_continue(sinew_world *world, sinew_cost slice)
{
    sinew_step_progress *progress = &world->progress;
    const sinew_batch *batch = &progress->batch;
    for (sinew_cost spent = 0; progress->running && spent <= slice;) {
        if (progress->frames < batch->frame_count) {
            spent += run_frame(world, progress);
            continue;
        }
        if (progress->shots == 0) {
            begin_shots(world, batch);
        }
        if (progress->shots < batch->shot_count) {
            spent += run_shot(world, progress);
        }
        progress->running = progress->shots < batch->shot_count;
    }
    return !progress->running;
}
