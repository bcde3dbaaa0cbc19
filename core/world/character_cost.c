/* Costs are worked out by playing the queue over a pending stack. Where the outcome is unsure, they
 * err on the high side until the next tick has run. */

#include "world/character_cost.h"

/* What the pipeline spends on a tick, beside its modifiers. */
enum {
    TICK_COST = 150,
    INPUT_BONE_COST = 9, /* Taking in or interpolating. */
    BONE_COST = 6,       /* Copying, and working out skeleton space once. */
    FADE_BONE_COST = 20,
    HITBOX_COST = 20,
    VARIABLE_COST = 5,
    DRIVER_COST = 20, /* A binding or a running tween. */
    SLOT_COST = 5,    /* Deriving one live setting again, as a binding can force on any tick. */
};

/* And on applying a change. */
enum { CHANGE_COST = 30, CONTROL_COST = 20, INHERITED_CONTROL_COST = 300 };

typedef struct estimator {
    const sinew_property_set *offered;
    sinew_character_costs costs;
} estimator;

/* ---- One instance ---- */

static bool is_driven(const sinew_control *control)
{
    return control->variable != SINEW_NO_VARIABLE || control->tween.running;
}

static bool is_effort(const sinew_modifier *modifier, size_t offset)
{
    sinew_slot effort = modifier->cost.effort;
    return effort.row && offset == sinew_slot_offset(effort);
}

/* The most that its effort setting can be, until a command says otherwise. */
static double effort_of(const sinew_instance *instance, const sinew_property_set *offered)
{
    const sinew_modifier *modifier = instance->modifier;
    sinew_slot effort = modifier->cost.effort;
    if (!effort.row) {
        return 0;
    }
    const sinew_control *control = sinew_instance_control_at(instance, sinew_slot_offset(effort));
    if (control && is_driven(control)) {
        return effort.row->max;
    }
    if (control && control->value.kind == SINEW_VALUE_NUMBER) {
        return control->value.number;
    }
    const sinew_property_set *set =
        sinew_property_set_replaces(offered, instance->properties) ? offered : instance->properties;
    const sinew_properties *shared = sinew_property_set_for(set, modifier->type);
    for (size_t i = 0; shared && i < shared->count; i++) {
        const sinew_setting *setting = &shared->items[i].setting;
        if (is_effort(modifier, sinew_slot_offset(shared->items[i].slot)) &&
            !sinew_setting_list_gives(modifier->setting_list, setting->path)) {
            return setting->value.number;
        }
    }
    return modifier->cost.own_effort;
}

static void begin_pending_cost(estimator *s, sinew_instance *instance)
{
    instance->pending_cost = (sinew_pending_cost){.effort = effort_of(instance, s->offered)};
    for (size_t i = 0; i < instance->control_count; i++) {
        instance->pending_cost.drivers += is_driven(&instance->controls[i]);
        s->costs.is_changing |= instance->controls[i].tween.running;
    }
}

static void add_setting_change(estimator *s, sinew_instance *instance, const sinew_change *change)
{
    const sinew_modifier *modifier = instance->modifier;
    sinew_pending_cost *pending_cost = &instance->pending_cost;
    if (change->kind == SINEW_CHANGE_SET) {
        if (is_effort(modifier, change->offset)) {
            pending_cost->effort = greater(pending_cost->effort, change->value.number);
        }
        return;
    }
    if (change->kind == SINEW_CHANGE_TWEEN || change->other != SINEW_NO_VARIABLE) {
        pending_cost->drivers += !is_driven(sinew_instance_control_at(instance, change->offset));
        if (is_effort(modifier, change->offset)) {
            pending_cost->effort = modifier->cost.effort.row->max;
        }
    }
    /* A tween after a bind derives the settings again. */
    if (change->kind == SINEW_CHANGE_TWEEN && pending_cost->rebound) {
        s->costs.backlog += modifier->cost.tick + instance->control_count * CONTROL_COST;
    }
    pending_cost->rebound = change->kind == SINEW_CHANGE_BIND;
}

/* stack is as the change finds it. */
static void add_change(estimator *s, const sinew_stack *stack, const sinew_change *change)
{
    if (change->kind >= SINEW_CHANGE_SET && change->kind <= SINEW_CHANGE_TWEEN) {
        add_setting_change(s, stack->items[change->index], change);
    }
    sinew_instance *added = change->instance;
    if (!added) {
        return;
    }
    begin_pending_cost(s, added);
    s->costs.backlog += added->modifier->cost.tick + added->control_count * INHERITED_CONTROL_COST;
    if (change->kind == SINEW_CHANGE_REPLACE) {
        const sinew_pending_cost *old = &stack->items[change->index]->pending_cost;
        added->pending_cost.drivers = old->drivers;
        added->pending_cost.effort = greater(added->pending_cost.effort, old->effort);
    }
}

/* ---- One stack ---- */

typedef struct stack_cost {
    sinew_cost tick;
    sinew_cost hit, other_cue; /* Of each one that waits. */
    uint32_t colliders;
} stack_cost;

static void begin_pending_costs(estimator *s, const sinew_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        begin_pending_cost(s, stack->items[i]);
    }
}

static stack_cost cost_of_stack(const sinew_stack *stack)
{
    stack_cost t = {0};
    for (size_t i = 0; i < stack->count; i++) {
        const sinew_modifier *modifier = stack->items[i]->modifier;
        const sinew_pending_cost *pending_cost = &stack->items[i]->pending_cost;
        t.tick += sinew_modifier_cost_tick(&modifier->cost, pending_cost->effort);
        if (pending_cost->drivers > 0) {
            t.tick += pending_cost->drivers * DRIVER_COST + modifier->block.live_count * SLOT_COST;
        }
        t.hit += modifier->type->cues & SINEW_CUE_HIT ? modifier->cost.cue : 0;
        t.other_cue += modifier->type->cues & ~(unsigned)SINEW_CUE_HIT ? modifier->cost.cue : 0;
        t.colliders += modifier->cost.colliders;
    }
    return t;
}

static sinew_cost max_cost(sinew_cost a, sinew_cost b)
{
    return a > b ? a : b;
}

static stack_cost max_stack_cost(stack_cost a, stack_cost b)
{
    return (stack_cost){max_cost(a.tick, b.tick), max_cost(a.hit, b.hit),
                        max_cost(a.other_cue, b.other_cue)};
}

/* ---- One character ---- */

static sinew_cost cost_of_track(const sinew_track *track)
{
    return track->character ? (sinew_cost)track->depth * SINEW_BONE_GLOBAL_COST : 0;
}

static void add_variables(sinew_character_costs *costs, const sinew_character *character)
{
    const sinew_variable *variables = character->variables.items;
    for (size_t i = 0; i < character->variables.count; i++) {
        costs->tick += VARIABLE_COST + cost_of_track(&variables[i].track);
        costs->is_changing |= variables[i].track.character != 0;
    }
    for (size_t i = 0; i < character->queue.count; i++) {
        const sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_TRACK) {
            sinew_cost was = cost_of_track(&variables[change->index].track);
            costs->tick += max_cost(cost_of_track(&change->track), was) - was;
            costs->backlog += cost_of_track(&change->track);
        }
    }
}

/* Most frames only assign variables, and that changes no cost. */
static bool affects_cost(const sinew_change_queue *queue, size_t first)
{
    while (first < queue->count && queue->changes[first].kind == SINEW_CHANGE_ASSIGN) {
        first++;
    }
    return first < queue->count;
}

sinew_character_costs sinew_costs_estimate(sinew_character *character,
                                           const sinew_property_set *offered)
{
    estimator s = {offered};
    bool fades = character->cross_fade.running;
    begin_pending_costs(&s, &character->stack);
    begin_pending_costs(&s, &character->outgoing);
    stack_cost old = fades ? cost_of_stack(&character->outgoing) : (stack_cost){0};
    sinew_pending_stack pending;
    sinew_pending_stack_start(&pending, character);
    size_t hits = 0, other_cues = 0;
    for (size_t i = 0; i < character->queue.count; i++) {
        const sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_SWAP) {
            /* Which stack fades out depends on how far any earlier fade has got by then. */
            fades = character->started && change->fade_ticks > 0;
            old = fades ? max_stack_cost(old, cost_of_stack(&pending.stack)) : (stack_cost){0};
        } else if (change->kind == SINEW_CHANGE_CUE) {
            *(change->cue.cue.kind == SINEW_CUE_HIT ? &hits : &other_cues) += 1;
        }
        add_change(&s, &pending.stack, change);
        sinew_pending_stack_apply(&pending, change);
    }

    stack_cost new = cost_of_stack(&pending.stack);
    size_t bones = character->rig->count, input_bones = character->input_rig->count;
    sinew_character_costs *costs = &s.costs;
    costs->bones = (uint32_t)(bones > input_bones ? bones : input_bones);
    costs->modifiers = (uint32_t)pending.stack.count;
    costs->colliders = new.colliders;
    costs->hitboxes = (uint32_t)pending.profile->hitbox_count;
    costs->tick = TICK_COST + input_bones * INPUT_BONE_COST + bones * BONE_COST + new.tick +
                  (fades ? old.tick + bones * FADE_BONE_COST : 0) +
                  pending.profile->hitbox_count *HITBOX_COST;
    costs->hits = hits * (new.hit + old.hit);
    costs->backlog += costs->hits + other_cues * (new.other_cue + old.other_cue) +
                      character->queue.count * CHANGE_COST;
    costs->is_changing |= fades || affects_cost(&character->queue, 0);
    add_variables(costs, character);
    return *costs;
}

/* ---- The world's sum ---- */

static void set_costs(sinew_world *world, sinew_character *character, sinew_character_costs costs)
{
    world->characters.cost = world->characters.cost - character->costs.tick + costs.tick;
    character->costs = costs;
}

sinew_status sinew_costs_raise(sinew_world *world, sinew_character *character,
                               const sinew_cost_budget *budget, sinew_error *error)
{
    if (!affects_cost(&character->queue, character->queue.due)) {
        return SINEW_OK;
    }
    sinew_character_costs costs = sinew_costs_estimate(character, NULL);
    sinew_status status =
        sinew_cost_budget_check_character(budget, &character->costs, &costs, error);
    sinew_cost before = world->characters.cost;
    costs.tick = max_cost(costs.tick, character->costs.tick);
    set_costs(world, character, costs);
    return status == SINEW_OK
               ? sinew_cost_budget_check_world(budget, before, world->characters.cost, error)
               : status;
}

void sinew_costs_update(sinew_world *world, sinew_character *character)
{
    set_costs(world, character, sinew_costs_estimate(character, NULL));
}

sinew_status sinew_costs_check_new(const sinew_world *world, sinew_character *character,
                                   sinew_error *error)
{
    character->costs = sinew_costs_estimate(character, NULL);
    return sinew_cost_budget_check_character(&world->budget, &(sinew_character_costs){0},
                                             &character->costs, error);
}
