#include "world/event_prepare.h"

#include "base/check.h"
#include "definitions/event_types.h"
#include "support/sized.h"
#include "support/text.h"
#include "world/character_cost.h"
#include "world/places.h"

#include <float.h>
#include <string.h>

enum { EVENT_COST = 100, QUEUED_COST = 20, INSTANCE_COST = 20, CONTROL_COST = 4 };
enum { LONGEST_FADE = 60 };

sinew_status sinew_prepare_push(sinew_preparer *p, const sinew_change *change)
{
    sinew_status status =
        sinew_change_queue_push(&p->character->queue, &p->world->context.pool, change, p->error);
    if (status == SINEW_OK) {
        sinew_pending_stack_apply(&p->pending, change);
    }
    return status;
}

/* ---- Cues ---- */

static sinew_status prepare_cue(sinew_preparer *p, const char *modifier, sinew_world_cue cue)
{
    if (modifier || cue.cue.kind == SINEW_CUE_PLAY) {
        int index = sinew_prepare_find(p, modifier);
        if (index < 0) {
            return SINEW_NOT_FOUND;
        }
        const sinew_modifier *listener = p->pending.stack.items[index]->modifier;
        if (cue.cue.kind == SINEW_CUE_PLAY && listener->hooks->find_motion) {
            return sinew_fail(p->error, SINEW_INVALID, "motion", "is required for \"%s\"",
                              modifier);
        }
        if (!(listener->type->cues & cue.cue.kind)) {
            return sinew_fail(p->error, SINEW_INVALID, "modifier", "\"%s\" is a %s, which %s",
                              modifier, listener->type->name,
                              cue.cue.kind == SINEW_CUE_PLAY ? "cannot be played"
                                                             : "takes no impulse");
        }
        cue.listener = listener->key;
    }
    return sinew_prepare_push(p, &(sinew_change){SINEW_CHANGE_CUE, .cue = cue});
}

static sinew_status prepare_hit(sinew_preparer *p, const sinew_hit_event *hit, double blast_radius)
{
    sinew_world_cue cue = {
        .cue = {.kind = SINEW_CUE_HIT,
                .force = sinew_vec3_unit(hit->direction),
                .strength = hit->strength * SINEW_RADIANS_PER_DEGREE,
                .bone = SINEW_NO_BONE,
                .has_point = hit->has_point},
        .point = hit->has_point ? hit->point : (sinew_point){0, 0, 0},
    };
    sinew_status status = sinew_check_direction(hit->direction, "direction", p->error);
    if (status == SINEW_OK) {
        status =
            sinew_check_range((double)hit->strength, 0, SINEW_MAX_STRENGTH, "strength", p->error);
    }
    if (status == SINEW_OK) {
        status = sinew_check_point(cue.point, "point", p->error);
    }
    if (status == SINEW_OK) {
        status = sinew_check_range(blast_radius, 0, (double)FLT_MAX, "blast_radius", p->error);
        cue.blast_radius = status == SINEW_OK ? (float)blast_radius : 0;
    }
    if (status == SINEW_OK && hit->bone) {
        status = sinew_rig_require(p->character->rig, hit->bone, &cue.cue.bone, p->error);
        sinew_fail_within(p->error, status, "bone");
    }
    return status == SINEW_OK ? prepare_cue(p, NULL, cue) : status;
}

static sinew_status prepare_impulse(sinew_preparer *p, const sinew_impulse_event *impulse)
{
    sinew_world_cue cue = {
        .cue = {.kind = SINEW_CUE_IMPULSE,
                .force = impulse->force,
                .torque = sinew_vec3_scale(impulse->torque, SINEW_RADIANS_PER_DEGREE),
                .bone = SINEW_NO_BONE}};
    sinew_status status = sinew_check_vector(impulse->force, "force", p->error);
    if (status == SINEW_OK) {
        status = sinew_check_vector(impulse->torque, "torque", p->error);
    }
    return status == SINEW_OK ? prepare_cue(p, impulse->modifier, cue) : status;
}

static sinew_status prepare_play(sinew_preparer *p, const sinew_play_event *play)
{
    int index = sinew_prepare_find(p, play->modifier);
    if (index < 0) {
        return SINEW_NOT_FOUND;
    }
    const sinew_modifier *listener = p->pending.stack.items[index]->modifier;
    if (!listener->hooks->find_motion) {
        return sinew_fail(p->error, SINEW_INVALID, "modifier",
                          "\"%s\" is a %s, which has no motions", play->modifier,
                          listener->type->name);
    }
    double fade = play->has_fade ? play->fade : (double)SINEW_USUAL_FADE;
    sinew_change change = {SINEW_CHANGE_PLAY, .play = {listener->key}};
    sinew_status status = sinew_check_range(fade, 0, LONGEST_FADE, "fade", p->error);
    if (status == SINEW_OK) {
        change.play.fade = (float)fade;
        status = listener->hooks->find_motion(listener->plan, play->motion, &change.play.motion,
                                              p->error);
    }
    return status == SINEW_OK ? sinew_prepare_push(p, &change) : status;
}

/* ---- The rest ---- */

/* For reset, remove and move. */
static sinew_status prepare_for_modifier(sinew_preparer *p, const char *modifier,
                                         sinew_change change)
{
    change.index = sinew_prepare_find(p, modifier);
    return change.index < 0 ? SINEW_NOT_FOUND : sinew_prepare_push(p, &change);
}

static sinew_status prepare_reset(sinew_preparer *p, const char *modifier)
{
    sinew_change change = {SINEW_CHANGE_RESET, -1};
    return modifier ? prepare_for_modifier(p, modifier, change) : sinew_prepare_push(p, &change);
}

static sinew_status prepare_move(sinew_preparer *p, const sinew_move_event *move)
{
    int last = (int)p->pending.stack.count - 1;
    sinew_change change = {SINEW_CHANGE_MOVE, .other = move->index < 0 ? last : move->index};
    sinew_status status = sinew_check_range(move->index, -1, last, "index", p->error);
    return status == SINEW_OK ? prepare_for_modifier(p, move->modifier, change) : status;
}

static sinew_status prepare_teleport(sinew_preparer *p, sinew_teleport_mode mode)
{
    sinew_status status = sinew_check_range(mode, 0, SINEW_TELEPORT_RESET, "mode", p->error);
    if (status == SINEW_OK) {
        status = sinew_prepare_push(p, &(sinew_change){SINEW_CHANGE_JUMP, .number = false});
    }
    return status == SINEW_OK && mode == SINEW_TELEPORT_RESET ? prepare_reset(p, NULL) : status;
}

static sinew_status prepare_swap(sinew_preparer *p, const sinew_swap_event *swap)
{
    const sinew_profile *profile = sinew_name_table_find(
        &p->world->definitions[SINEW_DEFINITION_PROFILE], swap->profile, "profile", p->error);
    if (!profile) {
        return SINEW_NOT_FOUND;
    }
    sinew_status status = sinew_check_range(swap->fade, 0, SINEW_MAX_DURATION, "fade", p->error);
    return status == SINEW_OK ? sinew_prepare_swap(p, profile, swap->fade) : status;
}

static sinew_status prepare_track(sinew_preparer *p, const sinew_track_event *track)
{
    const sinew_variables *variables = &p->character->variables;
    sinew_change change = {SINEW_CHANGE_TRACK,
                           sinew_variables_find(variables, track->variable, "variable", p->error),
                           .track = {.character = track->character}};
    if (change.index == SINEW_NO_VARIABLE) {
        return SINEW_NOT_FOUND;
    }
    sinew_value_kind kind = variables->items[change.index].kind;
    if (kind != SINEW_VALUE_VECTOR && kind != SINEW_VALUE_ROTATION) {
        return sinew_fail(p->error, SINEW_INVALID, "variable",
                          "\"%s\" is neither a vector nor a rotation", track->variable);
    }
    if (track->character == 0) {
        return sinew_prepare_push(p, &change);
    }
    const sinew_character *other =
        sinew_character_table_find(&p->world->characters, track->character, p->error);
    if (!other) {
        return SINEW_NOT_FOUND;
    }
    change.track.rig_hash = other->rig->header.hash;
    change.track.offset = track->offset;
    sinew_status status = sinew_rig_require(other->rig, track->bone, &change.track.bone, p->error);
    if (status != SINEW_OK) {
        return sinew_fail_within(p->error, status, "bone");
    }
    change.track.depth = other->rig->depths[change.track.bone];
    status = sinew_check_vector(track->offset, "offset", p->error);
    return status == SINEW_OK ? sinew_prepare_push(p, &change) : status;
}

static sinew_status prepare_lod(sinew_preparer *p, int32_t lod)
{
    sinew_status status = sinew_check_range(lod, 0, SINEW_MAX_LOD, NULL, p->error);
    sinew_change change = {SINEW_CHANGE_LOD, .number = (uint64_t)lod};
    return status == SINEW_OK ? sinew_prepare_push(p, &change) : status;
}

static sinew_status prepare_event(sinew_preparer *p, const sinew_event *event);

static sinew_status prepare_state(sinew_preparer *p, const sinew_state_event *change, bool entering)
{
    const sinew_profile *profile = p->pending.profile;
    sinew_guess guess = {.wanted = change->state};
    for (size_t s = 0; change->state && s < profile->state_count; s++) {
        const sinew_state_def *state = &profile->states[s];
        if (strcmp(state->name, change->state) != 0) {
            continue;
        }
        sinew_status status = SINEW_OK;
        for (size_t i = 0;
             status == SINEW_OK && i < (entering ? state->enter_count : state->leave_count); i++) {
            sinew_event event = (entering ? state->enter : state->leave)[i];
            if (event.kind == SINEW_EVENT_TWEEN && change->has_duration) {
                event.tween.duration = change->duration;
            }
            status = prepare_event(p, &event);
        }
        return sinew_fail_within(p->error, status, "%s", state->name);
    }
    for (size_t s = 0; s < profile->state_count; s++) {
        sinew_guess_offer(&guess, profile->states[s].name);
    }
    return sinew_fail_unknown(p->error, SINEW_NOT_FOUND, "state", "state", &guess);
}

static sinew_status prepare_label(sinew_preparer *p, const sinew_event *event,
                                  sinew_change_kind kind, uint64_t number)
{
    double time = event->has_time ? event->time : 0;
    sinew_status status =
        sinew_check_range(time, -SINEW_MAX_TIME, SINEW_MAX_TIME, "time", p->error);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_change change = {kind, .number = number, .is_dated = event->has_time,
                           .date = (int64_t)sinew_floor(sinew_world_tick_position(p->world, time))};
    return sinew_prepare_push(p, &change);
}

static sinew_status dispatch(sinew_preparer *p, const sinew_event *event)
{
    switch (event->kind) {
    case SINEW_EVENT_SET:
        return sinew_prepare_set(p, &event->set);
    case SINEW_EVENT_BIND:
        return sinew_prepare_bind(p, &event->bind);
    case SINEW_EVENT_TWEEN:
        return sinew_prepare_tween(p, &event->tween);
    case SINEW_EVENT_RESET:
        return prepare_reset(p, event->reset.modifier);
    case SINEW_EVENT_TELEPORT:
        return prepare_teleport(p, event->teleport.mode);
    case SINEW_EVENT_HIT:
        return prepare_hit(p, &event->hit, event->blast_radius);
    case SINEW_EVENT_IMPULSE:
        return prepare_impulse(p, &event->impulse);
    case SINEW_EVENT_PLAY:
        return prepare_cue(p, event->play.modifier,
                           (sinew_world_cue){.cue = {SINEW_CUE_PLAY, .bone = SINEW_NO_BONE}});
    case SINEW_EVENT_PLAY_MOTION:
        return prepare_play(p, &event->play_motion);
    case SINEW_EVENT_INSERT:
        return sinew_prepare_insert(p, &event->insert);
    case SINEW_EVENT_REMOVE:
        return prepare_for_modifier(p, event->remove.modifier, (sinew_change){SINEW_CHANGE_REMOVE});
    case SINEW_EVENT_MOVE:
        return prepare_move(p, &event->move);
    case SINEW_EVENT_SWAP:
        return prepare_swap(p, &event->swap);
    case SINEW_EVENT_ENTER:
        return prepare_state(p, &event->enter, true);
    case SINEW_EVENT_LEAVE:
        return prepare_state(p, &event->leave, false);
    case SINEW_EVENT_TRACK:
        return prepare_track(p, &event->track);
    case SINEW_EVENT_LOD:
        return prepare_lod(p, event->lod);
    case SINEW_EVENT_LAYERS:
        return prepare_label(p, event, SINEW_CHANGE_LAYERS, event->layers);
    case SINEW_EVENT_TAG:
        return prepare_label(p, event, SINEW_CHANGE_TAG, event->tag);
    case SINEW_EVENT_PLACE:
        return sinew_places_prepare(p->world, event, p->budget, p->error);
    }
    return sinew_fail(p->error, SINEW_INVALID, "kind", "no event is of kind %d", (int)event->kind);
}

static sinew_status prepare_event(sinew_preparer *p, const sinew_event *event)
{
    size_t searched =
        p->pending.stack.count + p->character->variables.count + p->pending.profile->state_count;
    sinew_status status = sinew_prepare_spend(p, EVENT_COST + searched * SINEW_NAME_COST);
    if (status == SINEW_OK) {
        status = dispatch(p, event);
    }
    const char *name = status == SINEW_OK ? NULL : sinew_event_type_of(event->kind)->name;
    if (name) {
        sinew_fail_within(p->error, status, "%s", name);
    }
    return status;
}

static void start(sinew_preparer *p, sinew_world *world, sinew_character *character,
                  sinew_cost_budget *budget, sinew_error *error)
{
    p->world = world;
    p->character = character;
    p->error = error;
    p->budget = budget;
    sinew_pending_stack_start(&p->pending, character);
    for (size_t i = 0; i < character->queue.count; i++) {
        sinew_pending_stack_apply(&p->pending, &character->queue.changes[i]);
    }
}

sinew_cost sinew_prepare_cost(const sinew_character *character)
{
    const sinew_stack *stacks[] = {&character->stack, &character->outgoing};
    sinew_cost cost =
        EVENT_COST + (character->queue.count + character->variables.count) * QUEUED_COST;
    for (size_t s = 0; s < SINEW_COUNT(stacks); s++) {
        for (size_t i = 0; i < stacks[s]->count; i++) {
            cost += INSTANCE_COST + stacks[s]->items[i]->control_count * CONTROL_COST;
        }
    }
    return cost;
}

sinew_status sinew_prepare_events(sinew_world *world, sinew_character *character,
                                  const sinew_event *events, size_t count,
                                  sinew_cost_budget *budget, sinew_error *error)
{
    sinew_status status = sinew_check_count(count, events, SINEW_MAX_PENDING, NULL, error);
    sinew_preparer p;
    start(&p, world, character, budget, error);
    if (status == SINEW_OK) {
        status = sinew_prepare_spend(&p, sinew_prepare_cost(character));
    }
    for (size_t i = 0; status == SINEW_OK && i < count; i++) {
        sinew_event event;
        status = SINEW_READ_SIZED(&event, events, i, error);
        if (status == SINEW_OK) {
            status = prepare_event(&p, &event);
        }
        sinew_fail_within(error, status, "%zu", i);
    }
    return status;
}

sinew_status sinew_send_events(sinew_world *world, sinew_character *character,
                               const sinew_event *events, size_t count, sinew_cost_budget *budget,
                               sinew_error *error)
{
    sinew_status status = sinew_prepare_events(world, character, events, count, budget, error);
    if (status == SINEW_OK) {
        status = sinew_change_queue_check_backlog(&character->queue, error);
    }
    if (status == SINEW_OK) {
        status = sinew_costs_raise(world, character, budget, error);
    }
    if (status == SINEW_OK) {
        sinew_character_commit(character);
        sinew_character_publish_labels(&world->context, character);
    } else {
        sinew_character_revert(&world->context, character);
    }
    if (character->costs.is_changing) {
        sinew_costs_update(world, character);
    }
    return status;
}

sinew_status sinew_prepare_profile(sinew_world *world, sinew_character *character,
                                   const sinew_profile *profile, sinew_error *error)
{
    sinew_preparer p;
    start(&p, world, character, &world->budget, error);
    return sinew_prepare_swap(&p, profile, 0);
}

/* A frame may set the variables of a profile that it swaps to. Faults are left for the event. */
static void declare_ahead(sinew_world *world, sinew_character *character, const sinew_frame *frame)
{
    for (size_t i = 0; i < frame->event_count && i < SINEW_MAX_PENDING; i++) {
        sinew_event event;
        if (SINEW_READ_SIZED(&event, frame->events, i, NULL) != SINEW_OK) {
            return;
        }
        const sinew_profile *profile =
            event.kind == SINEW_EVENT_SWAP
                ? sinew_name_table_find(&world->definitions[SINEW_DEFINITION_PROFILE],
                                        event.swap.profile, NULL, NULL)
                : NULL;
        if (profile) {
            sinew_prepare_declarations(world, character, profile, NULL);
        }
    }
}

/* Frames tend to list variables as they were declared, so the one at place is tried first. */
static int find_variable(const sinew_variables *variables, const char *name, size_t place,
                         sinew_error *error)
{
    return name && place < variables->count && strcmp(variables->items[place].name, name) == 0
               ? (int)place
               : sinew_variables_find(variables, name, "variables", error);
}

static sinew_status prepare_assignment(sinew_world *world, sinew_character *character,
                                       const sinew_frame *frame, size_t place, sinew_error *error)
{
    const sinew_assignment *assignment = &frame->variables[place];
    const sinew_variables *variables = &character->variables;
    sinew_change change = {SINEW_CHANGE_ASSIGN,
                           find_variable(variables, assignment->variable, place, error),
                           .value = assignment->value};
    if (change.index == SINEW_NO_VARIABLE) {
        return SINEW_NOT_FOUND;
    }
    sinew_status status = sinew_cost_budget_spend(
        &world->budget, (sinew_cost)(change.index + 1) * SINEW_NAME_COST, error);
    if (status == SINEW_OK) {
        status = sinew_variable_accept(variables->items[change.index].kind, &change.value, error);
    }
    return status == SINEW_OK
               ? sinew_change_queue_push(&character->queue, &world->context.pool, &change, error)
               : sinew_fail_within(error, status, "variables.%s", assignment->variable);
}

sinew_status sinew_prepare_frame(sinew_world *world, sinew_character *character,
                                 const sinew_frame *frame, sinew_error *error)
{
    sinew_status status = sinew_check_count(frame->variable_count, frame->variables,
                                            SINEW_MAX_VARIABLES, "variables", error);
    declare_ahead(world, character, frame);
    for (size_t i = 0; status == SINEW_OK && i < frame->variable_count; i++) {
        status = prepare_assignment(world, character, frame, i, error);
    }
    if (status != SINEW_OK || frame->event_count == 0) {
        return status;
    }
    status = sinew_prepare_events(world, character, frame->events, frame->event_count,
                                  &world->budget, error);
    return sinew_fail_within(error, status, "events");
}
