#include "character/character.h"

#include "math/algebra.h"

#include <string.h>

static size_t header_size(void)
{
    return sinew_align(sizeof(sinew_character), SINEW_ALIGNMENT);
}

static size_t block_size(const sinew_rig *rig, const sinew_rig *input_rig)
{
    return header_size() + (rig->count + input_rig->count) * sizeof(sinew_transform) +
           rig->count * sizeof(bool);
}

sinew_character *sinew_character_allocate(sinew_tick_context *context, sinew_character_id id,
                                          const sinew_profile *profile)
{
    const sinew_rig *rig = profile->target.rig;
    const sinew_rig *input_rig = profile->target.source_rig ? profile->target.source_rig : rig;
    if (!sinew_workspace_reserve_rigs(&context->workspace, context->allocator, &profile->target)) {
        return NULL;
    }
    sinew_character *character = sinew_allocate(context->allocator, block_size(rig, input_rig), 1);
    if (!character) {
        return NULL;
    }
    character->profile = sinew_retain(profile);
    character->rig = sinew_retain(rig);
    character->input_rig = sinew_retain(input_rig);
    character->pose = (sinew_transform *)((char *)character + header_size());
    character->input = character->pose + rig->count;
    character->changed = (bool *)(character->input + input_rig->count);
    memcpy(character->pose, rig->rest, rig->count * sizeof *rig->rest);
    memcpy(character->input, input_rig->rest, input_rig->count * sizeof *rig->rest);
    character->timeline = (sinew_timeline){.root = SINEW_IDENTITY, .carry_origin = SINEW_IDENTITY};
    character->layers = 1;
    character->output = (sinew_output){
        .character = id,
        .root = SINEW_IDENTITY,
        .bones = character->pose,
        .bone_count = rig->count,
        .notices = character->notices,
    };
    return character;
}

bool sinew_character_reserve_stacks(sinew_tick_context *context, sinew_character *character,
                                    size_t count)
{
    sinew_stack *a = &character->stack, *b = &character->outgoing;
    return sinew_reserve(context->allocator, &a->items, &a->capacity, count, sizeof *a->items) &&
           sinew_reserve(context->allocator, &b->items, &b->capacity, count, sizeof *b->items);
}

static void close_stack(sinew_tick_context *context, sinew_stack *stack)
{
    sinew_stack_clear(stack, &context->pool);
    sinew_release(context->allocator, stack->items, stack->capacity, sizeof *stack->items);
}

void sinew_character_destroy(sinew_tick_context *context, sinew_character *character)
{
    if (!character) {
        return;
    }
    const sinew_allocator *allocator = context->allocator;
    sinew_character_clear_notices(character);
    sinew_history_destroy(&context->histories, allocator, character->history);
    close_stack(context, &character->stack);
    close_stack(context, &character->outgoing);
    sinew_change_queue_truncate(&character->queue, &context->pool, 0);
    sinew_release(allocator, character->queue.changes, character->queue.capacity,
                  sizeof(sinew_change));
    sinew_release(allocator, character->variables.items, character->variables.capacity,
                  sizeof(sinew_variable));
    size_t size = block_size(character->rig, character->input_rig);
    sinew_drop(character->profile);
    sinew_drop(character->rig);
    sinew_drop(character->input_rig);
    sinew_release(allocator, character, size, 1);
}

void sinew_character_commit(sinew_character *character)
{
    sinew_change_queue_commit(&character->queue);
    character->committed_variables = character->variables.count;
}

void sinew_character_revert(sinew_tick_context *context, sinew_character *character)
{
    sinew_change_queue_truncate(&character->queue, &context->pool, character->queue.due);
    character->variables.count = character->committed_variables;
}

sinew_labels sinew_character_next_labels(const sinew_character *character, int64_t *date)
{
    sinew_labels labels = {character->tag, character->layers};
    *date = INT64_MAX;
    for (size_t i = 0; i < character->queue.due; i++) {
        const sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_TAG) {
            labels.tag = change->number;
        } else if (change->kind == SINEW_CHANGE_LAYERS) {
            labels.layers = (uint32_t)change->number;
        } else {
            continue;
        }
        *date = change->is_dated ? change->date : INT64_MAX;
    }
    return labels;
}

void sinew_character_publish_labels(sinew_tick_context *context, const sinew_character *character)
{
    if (character->history && character->history->count > 0) {
        int64_t date;
        sinew_labels labels = sinew_character_next_labels(character, &date);
        sinew_history_relabel(&context->histories, character->history, labels, date);
    }
}

void sinew_character_clear_notices(sinew_character *character)
{
    while (character->output.notice_count > 0) {
        sinew_assign(&character->notifiers[--character->output.notice_count], NULL);
    }
}

void sinew_character_visit(sinew_character *character, sinew_instance_visitor *visit,
                           const void *context)
{
    for (size_t i = 0; i < character->stack.count; i++) {
        visit(context, character->stack.items[i]);
    }
    for (size_t i = 0; i < character->outgoing.count; i++) {
        visit(context, character->outgoing.items[i]);
    }
    for (size_t i = 0; i < character->queue.count; i++) {
        if (character->queue.changes[i].instance) {
            visit(context, character->queue.changes[i].instance);
        }
    }
}

/* From the root down, to give the same bits as sinew_rig_to_skeleton(). */
sinew_affine sinew_character_global(const sinew_character *character, sinew_bone bone)
{
    int16_t ancestors[SINEW_MAX_BONES];
    size_t depth = 0;
    for (; character->rig->links[bone].parent != SINEW_NO_BONE;
         bone = character->rig->links[bone].parent) {
        ancestors[depth++] = (int16_t)bone;
    }
    sinew_affine global = sinew_affine_from(&character->pose[bone]);
    while (depth > 0) {
        sinew_affine local = sinew_affine_from(&character->pose[ancestors[--depth]]);
        global = sinew_affine_mul(&global, &local);
    }
    return global;
}
