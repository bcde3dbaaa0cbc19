/* A load is worked out by playing the queue over a lineup. Where the outcome is unsure, it errs on
 * the high side until the next tick has settled it. */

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

typedef struct survey {
    const sinew_property_set *offered;
    sinew_load load;
} survey;

/* ---- One instance ---- */

static bool is_driven(const sinew_control *control)
{
    return control->variable != SINEW_NO_VARIABLE || control->tween.running;
}

static double greater(double a, double b)
{
    return a > b ? a : b;
}

static bool is_effort(const sinew_modifier *modifier, size_t offset)
{
    sinew_slot effort = modifier->estimate.effort;
    return effort.row && offset == sinew_slot_offset(effort);
}

/* The most that its effort setting can be, until a command says otherwise. */
static double effort_of(const sinew_instance *instance, const sinew_property_set *offered)
{
    const sinew_modifier *modifier = instance->modifier;
    sinew_slot effort = modifier->estimate.effort;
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
    for (size_t i = 0; set && i < set->document.count; i++) {
        const sinew_setting *setting = &set->document.settings[i];
        if (set->slots[i].row && is_effort(modifier, sinew_slot_offset(set->slots[i])) &&
            !sinew_document_gives(modifier->document, setting->path)) {
            return setting->value.number;
        }
    }
    return modifier->estimate.own_effort;
}

static void begin_forecast(survey *s, sinew_instance *instance)
{
    instance->forecast = (sinew_forecast){.effort = effort_of(instance, s->offered)};
    for (size_t i = 0; i < instance->control_count; i++) {
        instance->forecast.drivers += is_driven(&instance->controls[i]);
        s->load.passing |= instance->controls[i].tween.running;
    }
}

static void forecast_setting(survey *s, sinew_instance *instance, const sinew_change *change)
{
    const sinew_modifier *modifier = instance->modifier;
    sinew_forecast *forecast = &instance->forecast;
    if (change->kind == SINEW_CHANGE_SET) {
        if (is_effort(modifier, change->offset)) {
            forecast->effort = greater(forecast->effort, change->value.number);
        }
        return;
    }
    if (change->kind == SINEW_CHANGE_TWEEN || change->other != SINEW_NO_VARIABLE) {
        forecast->drivers += !is_driven(sinew_instance_control_at(instance, change->offset));
        if (is_effort(modifier, change->offset)) {
            forecast->effort = modifier->estimate.effort.row->max;
        }
    }
    /* A tween after a bind derives the settings again. */
    if (change->kind == SINEW_CHANGE_TWEEN && forecast->rebound) {
        s->load.backlog += modifier->estimate.tick + instance->control_count * CONTROL_COST;
    }
    forecast->rebound = change->kind == SINEW_CHANGE_BIND;
}

/* stack is as the change finds it. */
static void forecast_change(survey *s, const sinew_stack *stack, const sinew_change *change)
{
    if (change->kind >= SINEW_CHANGE_SET && change->kind <= SINEW_CHANGE_TWEEN) {
        forecast_setting(s, stack->items[change->index], change);
    }
    sinew_instance *added = change->instance;
    if (!added) {
        return;
    }
    begin_forecast(s, added);
    s->load.backlog +=
        added->modifier->estimate.tick + added->control_count * INHERITED_CONTROL_COST;
    if (change->kind == SINEW_CHANGE_REPLACE) {
        const sinew_forecast *old = &stack->items[change->index]->forecast;
        added->forecast.drivers = old->drivers;
        added->forecast.effort = greater(added->forecast.effort, old->effort);
    }
}

/* ---- One stack ---- */

typedef struct tally {
    sinew_cost tick;
    sinew_cost hit, other_cue; /* Of each one that waits. */
    uint32_t colliders;
} tally;

static void begin_forecasts(survey *s, const sinew_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        begin_forecast(s, stack->items[i]);
    }
}

static tally tally_forecasts(const sinew_stack *stack)
{
    tally t = {0};
    for (size_t i = 0; i < stack->count; i++) {
        const sinew_modifier *modifier = stack->items[i]->modifier;
        const sinew_forecast *forecast = &stack->items[i]->forecast;
        t.tick += sinew_estimate_tick(&modifier->estimate, forecast->effort);
        if (forecast->drivers > 0) {
            t.tick += forecast->drivers * DRIVER_COST + modifier->block.live_count * SLOT_COST;
        }
        t.hit += modifier->type->cues & SINEW_CUE_HIT ? modifier->estimate.cue : 0;
        t.other_cue += modifier->type->cues & ~(unsigned)SINEW_CUE_HIT ? modifier->estimate.cue : 0;
        t.colliders += modifier->estimate.colliders;
    }
    return t;
}

static sinew_cost dearer(sinew_cost a, sinew_cost b)
{
    return a > b ? a : b;
}

static tally dearer_tally(tally a, tally b)
{
    return (tally){dearer(a.tick, b.tick), dearer(a.hit, b.hit), dearer(a.other_cue, b.other_cue)};
}

/* ---- One character ---- */

static sinew_cost cost_of_track(const sinew_track *track)
{
    return track->character ? (sinew_cost)track->depth * SINEW_CLIMB_COST : 0;
}

static void add_variables(sinew_load *load, const sinew_character *character)
{
    const sinew_variable *variables = character->variables.items;
    for (size_t i = 0; i < character->variables.count; i++) {
        load->cost += VARIABLE_COST + cost_of_track(&variables[i].track);
        load->passing |= variables[i].track.character != 0;
    }
    for (size_t i = 0; i < character->queue.count; i++) {
        const sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_TRACK) {
            sinew_cost was = cost_of_track(&variables[change->index].track);
            load->cost += dearer(cost_of_track(&change->track), was) - was;
            load->backlog += cost_of_track(&change->track);
        }
    }
}

/* Most frames only assign variables, and those need not be weighed. */
static bool has_weight(const sinew_queue *queue, size_t first)
{
    while (first < queue->count && queue->changes[first].kind == SINEW_CHANGE_ASSIGN) {
        first++;
    }
    return first < queue->count;
}

sinew_load sinew_load_of(sinew_character *character, const sinew_property_set *offered)
{
    survey s = {offered};
    bool fades = character->cross_fade.running;
    begin_forecasts(&s, &character->stack);
    begin_forecasts(&s, &character->outgoing);
    tally old = fades ? tally_forecasts(&character->outgoing) : (tally){0};
    sinew_lineup lineup;
    sinew_lineup_start(&lineup, character);
    size_t hits = 0, other_cues = 0;
    for (size_t i = 0; i < character->queue.count; i++) {
        const sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_SWAP) {
            /* Which stack fades out depends on how far any earlier fade has got by then. */
            fades = character->started && change->fade_ticks > 0;
            old = fades ? dearer_tally(old, tally_forecasts(&lineup.stack)) : (tally){0};
        } else if (change->kind == SINEW_CHANGE_CUE) {
            *(change->cue.cue.kind == SINEW_CUE_HIT ? &hits : &other_cues) += 1;
        }
        forecast_change(&s, &lineup.stack, change);
        sinew_lineup_apply(&lineup, change);
    }

    tally new = tally_forecasts(&lineup.stack);
    size_t bones = character->rig->count, input_bones = character->input_rig->count;
    sinew_load *load = &s.load;
    load->bones = (uint32_t)(bones > input_bones ? bones : input_bones);
    load->modifiers = (uint32_t)lineup.stack.count;
    load->colliders = new.colliders;
    load->hitboxes = (uint32_t)lineup.profile->hitbox_count;
    load->cost = TICK_COST + input_bones * INPUT_BONE_COST + bones * BONE_COST + new.tick +
                 (fades ? old.tick + bones * FADE_BONE_COST : 0) +
                 lineup.profile->hitbox_count *HITBOX_COST;
    load->hits = hits * (new.hit + old.hit);
    load->backlog += load->hits + other_cues * (new.other_cue + old.other_cue) +
                     character->queue.count * CHANGE_COST;
    load->passing |= fades || has_weight(&character->queue, 0);
    add_variables(load, character);
    return *load;
}

/* ---- The world's sum ---- */

static void count_as(sinew_world *world, sinew_character *character, sinew_load load)
{
    world->roster.cost = world->roster.cost - character->load.cost + load.cost;
    character->load = load;
}

sinew_status sinew_load_raise(sinew_world *world, sinew_character *character,
                              const sinew_budget *budget, sinew_error *error)
{
    if (!has_weight(&character->queue, character->queue.due)) {
        return SINEW_OK;
    }
    sinew_load load = sinew_load_of(character, NULL);
    sinew_status status = sinew_budget_check_load(budget, &character->load, &load, error);
    sinew_cost before = world->roster.cost;
    load.cost = dearer(load.cost, character->load.cost);
    count_as(world, character, load);
    return status == SINEW_OK ? sinew_budget_check_world(budget, before, world->roster.cost, error)
                              : status;
}

void sinew_load_settle(sinew_world *world, sinew_character *character)
{
    count_as(world, character, sinew_load_of(character, NULL));
}
