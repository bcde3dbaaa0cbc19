#include "world/group.h"

#include "character/prefetch.h"
#include "support/sized.h"
#include "world/character_cost.h"

/* Larger workspaces would not stay in the cache together, and would multiply a world's memory. */
enum { MOST_BONES = 1024, MOST_SCRATCH = 256 << 10 };

/* The first of its modifiers that can step several characters at once, or NULL. */
static const sinew_modifier *shared_modifier(const sinew_character *character)
{
    for (size_t i = 0; i < character->stack.count; i++) {
        const sinew_modifier *modifier = character->stack.items[i]->modifier;
        if (modifier->hooks->step_together) {
            return modifier->header.original;
        }
    }
    return NULL;
}

/* How many frames from first on to run together, out of at most so many. */
static size_t measure_group(const sinew_world *world, const sinew_batch *batch, size_t first,
                            size_t most, sinew_cost allowed)
{
    const sinew_character *character = sinew_batch_peek(world, batch, first);
    const sinew_modifier *shared = most > 1 ? shared_modifier(character) : NULL;
    bool converts = character->in_skeleton_space;
    size_t size = 1, sharers = 1;
    sinew_cost cost = character->costs.tick + character->costs.backlog;
    for (size_t i = 1; (shared || converts) && i < most && sharers < SINEW_MAX_TOGETHER; i++) {
        character = sinew_batch_peek(world, batch, first + i);
        cost += character ? character->costs.tick + character->costs.backlog : 0;
        if (!character || cost > allowed) {
            break;
        }
        if (shared ? shared_modifier(character) == shared : character->in_skeleton_space) {
            sharers++;
            size = i + 1;
        }
    }
    return size;
}

void sinew_group_reserve(sinew_world *world, const sinew_batch *batch)
{
    sinew_tick_context *context = &world->context;
    const sinew_workspace *first = &context->workspace;
    world->workspace_count = 1;
    if (!first->serves_groups || first->bone_capacity > MOST_BONES ||
        first->scratch_capacity > MOST_SCRATCH) {
        return;
    }
    while (world->workspace_count < SINEW_MAX_GROUP &&
           world->workspace_count < batch->frame_count &&
           sinew_workspace_reserve_like(&context->more_workspaces[world->workspace_count - 1],
                                        &world->allocator, first)) {
        world->workspace_count++;
    }
}

static sinew_cost begin_group(sinew_world *world, sinew_cost allowed)
{
    sinew_step_progress *progress = &world->progress;
    sinew_tick_context *context = &world->context;
    const sinew_batch *batch = &progress->batch;
    progress->group_size =
        measure_group(world, batch, progress->frames, world->workspace_count, allowed);
    _Static_assert((int)SINEW_MAX_GROUP <= SINEW_MAX_SKELETON_FRAMES, "a group converts at once");
    sinew_frame_scratch unconverted[SINEW_MAX_GROUP];
    size_t unconverted_count = 0;
    sinew_cost cost = 0;
    for (size_t i = 0; i < progress->group_size; i++) {
        size_t index = progress->frames + i;
        sinew_frame frame;
        SINEW_READ_SIZED(&frame, batch->frames, index, NULL);
        sinew_prefetch_character(sinew_batch_peek(world, batch, index + 2));
        sinew_prefetch_for_ticking(sinew_batch_peek(world, batch, index + 1));
        world->spans[i] = sinew_timeline_begin(
            context, i == 0 ? &context->workspace : &context->more_workspaces[i - 1],
            sinew_batch_peek(world, batch, index), &frame);
        cost += world->spans[i].cost;
        if (frame.space == SINEW_SPACE_SKELETON) {
            unconverted[unconverted_count++] =
                sinew_workspace_frame_scratch(world->spans[i].workspace);
        }
    }
    sinew_frame_input_finish(context->workspace.kernels, unconverted, unconverted_count);
    return cost;
}

sinew_cost sinew_group_run(sinew_world *world, sinew_cost allowed)
{
    sinew_step_progress *progress = &world->progress;
    sinew_cost cost = progress->group_size == 0 ? begin_group(world, allowed) : 0;
    sinew_frame_span *spans = world->spans, *end = spans + progress->group_size;
    sinew_tick ticks[SINEW_MAX_GROUP];
    size_t count = 0;
    for (sinew_frame_span *span = spans; span < end; span++) {
        cost += span->character->costs.tick;
        if (sinew_timeline_has_tick(span)) {
            ticks[count++] = sinew_timeline_next_tick(span);
        }
    }
    sinew_ticks_run(&world->context, ticks, count);

    for (const sinew_frame_span *span = spans; span < end; span++) {
        if (sinew_timeline_has_tick(span)) {
            return cost;
        }
    }
    for (const sinew_frame_span *span = spans; span < end; span++) {
        sinew_timeline_end(&world->context, span);
        if (span->character->costs.is_changing) {
            sinew_costs_update(world, span->character);
        }
    }
    progress->frames += progress->group_size;
    progress->group_size = 0;
    return cost;
}
