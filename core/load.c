#include "load.h"

/* What the pipeline spends on a tick, beside its modifiers. tests/bench/costs.c checks these. */
enum {
    TICK_COST = 200,
    INPUT_BONE_COST = 10, /* Taking in or interpolating. */
    BONE_COST = 8,        /* Copying, and working out skeleton space once. */
    FADE_BONE_COST = 40,
    HITBOX_COST = 40,
    VARIABLE_COST = 5,
    DRIVER_COST = 40, /* A binding or a running tween. */
};

typedef struct tally {
    sinew_cost cost;
    uint32_t colliders;
    bool tweens;
} tally;

static bool is_driven(const sinew_control *control)
{
    return control->variable != SINEW_NO_VARIABLE || control->tween.running;
}

static sinew_cost cost_of_drivers(const sinew_instance *instance, bool *tweens)
{
    size_t count = 0;
    for (size_t i = 0; i < instance->control_count; i++) {
        count += is_driven(&instance->controls[i]);
        *tweens |= instance->controls[i].tween.running;
    }
    return count * DRIVER_COST;
}

static void add(tally *t, const sinew_instance *instance)
{
    t->cost += instance->modifier->cost + cost_of_drivers(instance, &t->tweens);
    t->colliders += instance->modifier->collider_count;
}

static tally tally_stack(const sinew_stack *stack)
{
    tally t = {0};
    for (size_t i = 0; i < stack->count; i++) {
        add(&t, stack->items[i]);
    }
    return t;
}

/* stack is as the change finds it. Where the outcome is unsure, this errs on the high side. */
static void tally_change(tally *t, const sinew_stack *stack, const sinew_change *change)
{
    if (change->kind == SINEW_CHANGE_REMOVE || change->kind == SINEW_CHANGE_REPLACE) {
        /* A replacement inherits the drivers. */
        const sinew_modifier *gone = stack->items[change->index]->modifier;
        t->cost -= gone->cost;
        t->colliders -= gone->collider_count;
    } else if (change->kind == SINEW_CHANGE_TWEEN ||
               (change->kind == SINEW_CHANGE_BIND && change->other != SINEW_NO_VARIABLE)) {
        const sinew_instance *instance = stack->items[change->index];
        t->cost += is_driven(sinew_instance_control_at(instance, change->offset)) ? 0 : DRIVER_COST;
    }
    if (change->instance) {
        add(t, change->instance);
    }
}

static bool changes_load(const sinew_change *change)
{
    return change->instance || change->kind == SINEW_CHANGE_REMOVE ||
           change->kind == SINEW_CHANGE_SWAP || change->kind == SINEW_CHANGE_BIND ||
           change->kind == SINEW_CHANGE_TWEEN;
}

sinew_load sinew_load_of(const sinew_character *character)
{
    bool fades = character->cross_fade.running, edits = false;
    sinew_cost outgoing = fades ? tally_stack(&character->outgoing).cost : 0;
    tally t = tally_stack(&character->stack);
    sinew_lineup lineup;
    sinew_lineup_start(&lineup, character);
    for (size_t i = 0; i < character->queue.count; i++) {
        const sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_SWAP) {
            /* Which stack fades out depends on how far any earlier fade has got by then. */
            fades = character->started && change->fade_ticks > 0;
            outgoing = !fades ? 0 : t.cost > outgoing ? t.cost : outgoing;
            t = (tally){0};
        }
        tally_change(&t, &lineup.stack, change);
        sinew_lineup_apply(&lineup, change);
        edits |= changes_load(change);
    }
    size_t bones = character->rig->count, input_bones = character->input_rig->count;
    return (sinew_load){
        .cost = TICK_COST + input_bones * INPUT_BONE_COST + bones * BONE_COST + t.cost +
                (fades ? outgoing + bones * FADE_BONE_COST : 0) +
                lineup.profile->hitbox_count * HITBOX_COST +
                character->variables.count * VARIABLE_COST,
        .bones = (uint32_t)(bones > input_bones ? bones : input_bones),
        .modifiers = (uint32_t)lineup.stack.count,
        .colliders = t.colliders,
        .hitboxes = (uint32_t)lineup.profile->hitbox_count,
        .passing = edits || fades || t.tweens,
    };
}

static void count_as(sinew_world *world, sinew_character *character, sinew_load load)
{
    world->roster.cost = world->roster.cost - character->load.cost + load.cost;
    character->load = load;
}

sinew_status sinew_load_raise(sinew_world *world, sinew_character *character, sinew_error *error)
{
    const sinew_queue *queue = &character->queue;
    size_t first = queue->due;
    while (first < queue->count && !changes_load(&queue->changes[first])) {
        first++;
    }
    if (first == queue->count) {
        return SINEW_OK;
    }
    sinew_load load = sinew_load_of(character);
    sinew_status status = sinew_budget_check_load(&world->budget, &character->load, &load, error);
    if (status == SINEW_OK && load.cost > character->load.cost) {
        sinew_cost all = world->roster.cost;
        status = sinew_budget_check_world(&world->budget, all,
                                          all - character->load.cost + load.cost, error);
        count_as(world, character, load);
    }
    character->load.passing = true;
    return status;
}

void sinew_load_settle(sinew_world *world, sinew_character *character)
{
    count_as(world, character, sinew_load_of(character));
}
