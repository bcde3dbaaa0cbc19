#include "character/character.h"
#include "support/text.h"

#include <string.h>

enum { MAX_PENDING_REBUILDS = 64 };

/* ---- Stacks ---- */

static sinew_instance *take_out(sinew_stack *stack, size_t index)
{
    sinew_instance *taken = stack->items[index];
    memmove(&stack->items[index], &stack->items[index + 1],
            (--stack->count - index) * sizeof taken);
    return taken;
}

static void put_in(sinew_stack *stack, size_t index, sinew_instance *instance)
{
    memmove(&stack->items[index + 1], &stack->items[index],
            (stack->count++ - index) * sizeof instance);
    stack->items[index] = instance;
}

/* Returns the instance that has left the stack, if any. */
static sinew_instance *rearrange(sinew_stack *stack, const sinew_change *change)
{
    size_t index = (size_t)change->index;
    sinew_instance *gone = NULL;
    if (change->kind == SINEW_CHANGE_MOVE) {
        put_in(stack, (size_t)change->other, take_out(stack, index));
    } else if (change->kind == SINEW_CHANGE_REMOVE || change->kind == SINEW_CHANGE_REPLACE) {
        gone = take_out(stack, index);
    }
    if (change->instance) {
        put_in(stack, index, change->instance);
    }
    return gone;
}

void sinew_stack_clear(sinew_stack *stack, sinew_instance_pool *pool)
{
    while (stack->count > 0) {
        sinew_instance_retire(pool, stack->items[--stack->count]);
    }
}

int sinew_stack_find(const sinew_stack *stack, const char *name, sinew_error *error)
{
    for (size_t i = 0; name && i < stack->count; i++) {
        if (strcmp(sinew_instance_name(stack->items[i]), name) == 0) {
            return (int)i;
        }
    }
    sinew_guess guess = {.wanted = name};
    for (size_t i = 0; error && i < stack->count; i++) {
        sinew_guess_offer(&guess, sinew_instance_name(stack->items[i]));
    }
    sinew_fail_unknown(error, SINEW_NOT_FOUND, "modifier", "modifier", &guess);
    return -1;
}

void sinew_pending_stack_start(sinew_pending_stack *pending, const sinew_character *character)
{
    pending->stack = (sinew_stack){pending->storage, character->stack.count, SINEW_MAX_MODIFIERS};
    pending->profile = character->profile;
    for (size_t i = 0; i < character->stack.count; i++) {
        pending->storage[i] = character->stack.items[i];
    }
}

void sinew_pending_stack_apply(sinew_pending_stack *pending, const sinew_change *change)
{
    if (change->kind == SINEW_CHANGE_SWAP) {
        pending->stack.count = 0;
        pending->profile = change->profile;
    }
    rearrange(&pending->stack, change);
}

/* ---- The queue ---- */

static void release(const sinew_change *change, sinew_instance_pool *pool)
{
    sinew_instance_retire(pool, change->instance);
    sinew_drop(change->profile);
}

/* Whether the changes from first on, and then one more if given, are within the limits. */
static sinew_status check_length(const sinew_change_queue *queue, size_t first,
                                 const sinew_change *more, sinew_error *error)
{
    if (queue->count - first + (more != NULL) > SINEW_MAX_PENDING) {
        return sinew_fail(error, SINEW_LIMIT, NULL, "over %d changes wait for the next tick",
                          SINEW_MAX_PENDING);
    }
    /* Each holds a whole compiled modifier, however small the event was. */
    size_t rebuilds = more != NULL;
    for (size_t i = first; (!more || more->kind == SINEW_CHANGE_REPLACE) && i < queue->count; i++) {
        rebuilds += queue->changes[i].kind == SINEW_CHANGE_REPLACE;
    }
    if (rebuilds > MAX_PENDING_REBUILDS) {
        return sinew_fail(
            error, SINEW_LIMIT, NULL,
            "over %d sets of what is not live wait for the next tick; give their settings together",
            MAX_PENDING_REBUILDS);
    }
    return SINEW_OK;
}

sinew_status sinew_change_queue_check_backlog(const sinew_change_queue *queue, sinew_error *error)
{
    return check_length(queue, 0, NULL, error);
}

sinew_status sinew_change_queue_push(sinew_change_queue *queue, sinew_instance_pool *pool,
                                     const sinew_change *change, sinew_error *error)
{
    sinew_status status = check_length(queue, queue->due, change, error);
    if (status != SINEW_OK) {
        release(change, pool);
        return status;
    }
    if (queue->count == queue->capacity &&
        !sinew_reserve(pool->allocator, &queue->changes, &queue->capacity, queue->count + 1,
                       sizeof *change)) {
        release(change, pool);
        return sinew_out_of_memory(error);
    }
    queue->changes[queue->count++] = *change;
    return SINEW_OK;
}

void sinew_change_queue_truncate(sinew_change_queue *queue, sinew_instance_pool *pool, size_t count)
{
    while (queue->count > count) {
        release(&queue->changes[--queue->count], pool);
    }
}

/* An earlier assignment to the same variable, if only assignments have come since. */
static sinew_change *superseded_by(sinew_change_queue *queue, const sinew_change *change)
{
    for (size_t i = queue->due; change->kind == SINEW_CHANGE_ASSIGN && i-- > 0 &&
                                queue->changes[i].kind == SINEW_CHANGE_ASSIGN;) {
        if (queue->changes[i].index == change->index) {
            return &queue->changes[i];
        }
    }
    return NULL;
}

void sinew_change_queue_commit(sinew_change_queue *queue)
{
    if (queue->due == 0) {
        queue->due = queue->count;
        return;
    }
    /* Frames may come faster than ticks; their variables must not pile up. */
    for (size_t i = queue->due; i < queue->count; i++) {
        sinew_change *earlier = superseded_by(queue, &queue->changes[i]);
        *(earlier ? earlier : &queue->changes[queue->due++]) = queue->changes[i];
    }
    queue->count = queue->due;
}

void sinew_change_queue_discard_due(sinew_change_queue *queue)
{
    queue->count -= queue->due;
    if (queue->count > 0) {
        memmove(queue->changes, queue->changes + queue->due, queue->count * sizeof *queue->changes);
    }
    queue->due = 0;
}

/* ---- Applying ---- */

static void change_variable(sinew_variable *variable, const sinew_change *change)
{
    variable->tween.running = false;
    variable->track.character = 0;
    if (change->kind == SINEW_CHANGE_ASSIGN) {
        variable->value = change->value;
    } else if (change->kind == SINEW_CHANGE_TRACK) {
        variable->track = change->track;
    } else {
        bool has_value = variable->value.kind == SINEW_VALUE_NUMBER;
        variable->tween = change->tween;
        variable->tween.from = has_value ? variable->value.number : change->tween.to;
    }
}

static void change_setting(sinew_instance *instance, const sinew_change *change)
{
    sinew_control *control = sinew_instance_control_at(instance, change->offset);
    if (change->kind == SINEW_CHANGE_SET) {
        sinew_instance_set(instance, control, &change->value);
    } else if (change->kind == SINEW_CHANGE_BIND) {
        sinew_instance_bind(instance, control, change->other);
    } else {
        sinew_instance_tween(instance, control, change->tween);
    }
}

static void restart(sinew_stack *stack, int index, size_t position)
{
    for (size_t i = 0; i < stack->count; i++) {
        if (index < 0 || i == (size_t)index) {
            stack->items[i]->running = false;
            stack->items[i]->first_cue = position;
        }
    }
}

/* The running stack becomes the outgoing one, and the changes that follow build the next. Early in
 * an earlier fade, the stack from before that is the one that shows, so it stays instead. */
static void swap(sinew_character *character, sinew_instance_pool *pool, const sinew_change *change)
{
    const sinew_tween *fade = &character->cross_fade;
    if (!(fade->running && change->fade_ticks > 0 && 2 * fade->elapsed < fade->duration)) {
        sinew_stack older = character->outgoing;
        character->outgoing = character->stack;
        character->stack = older;
    }
    sinew_stack_clear(&character->stack, pool);
    character->cross_fade = (sinew_tween){
        .running = character->started && change->fade_ticks > 0,
        .transition = SINEW_TRANSITION_SINE,
        .ease = SINEW_EASE_IN_OUT,
        .to = 1,
        .duration = change->fade_ticks,
    };
    sinew_drop(character->profile);
    character->profile = change->profile;
}

static void change_stack(sinew_character *character, sinew_instance_pool *pool,
                         const sinew_change *change, size_t position)
{
    sinew_instance *gone = rearrange(&character->stack, change);
    if (change->instance) {
        change->instance->first_cue = position;
    }
    if (change->kind == SINEW_CHANGE_REPLACE) {
        sinew_instance_inherit(change->instance, gone, true);
    } else if (change->kind == SINEW_CHANGE_SWAP_INSERT) {
        int old =
            sinew_stack_find(&character->outgoing, sinew_instance_name(change->instance), NULL);
        if (old >= 0) {
            sinew_instance_inherit(change->instance, character->outgoing.items[old], false);
        }
    }
    sinew_instance_retire(pool, gone);
}

static void apply(sinew_character *character, sinew_instance_pool *pool, const sinew_change *change,
                  size_t position)
{
    switch (change->kind) {
    case SINEW_CHANGE_ASSIGN:
    case SINEW_CHANGE_TWEEN_VARIABLE:
    case SINEW_CHANGE_TRACK:
        change_variable(&character->variables.items[change->index], change);
        break;
    case SINEW_CHANGE_SET:
    case SINEW_CHANGE_BIND:
    case SINEW_CHANGE_TWEEN:
        change_setting(character->stack.items[change->index], change);
        break;
    case SINEW_CHANGE_RESET:
        restart(&character->stack, change->index, position);
        if (change->index < 0) {
            restart(&character->outgoing, -1, position);
        }
        break;
    case SINEW_CHANGE_INSERT:
    case SINEW_CHANGE_SWAP_INSERT:
    case SINEW_CHANGE_REPLACE:
    case SINEW_CHANGE_REMOVE:
    case SINEW_CHANGE_MOVE:
        change_stack(character, pool, change, position);
        break;
    case SINEW_CHANGE_SWAP:
        swap(character, pool, change);
        break;
    case SINEW_CHANGE_LOD:
        character->lod = (int32_t)change->number;
        break;
    case SINEW_CHANGE_LAYERS:
        character->layers = (uint32_t)change->number;
        break;
    case SINEW_CHANGE_TAG:
        character->tag = change->number;
        break;
    case SINEW_CHANGE_CUE:
    case SINEW_CHANGE_PLAY:
    case SINEW_CHANGE_JUMP:
        break;
    }
}

void sinew_changes_apply(sinew_character *character, sinew_instance_pool *pool)
{
    for (size_t i = 0; i < character->queue.due; i++) {
        apply(character, pool, &character->queue.changes[i], i);
    }
}
