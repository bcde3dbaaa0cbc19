/* Whether a player's variables and events would steer a modifier that is not its to steer. What is
 * malformed passes here, for the world to refuse. */

#include "definitions/event_types.h"
#include "support/sized.h"
#include "world/world.h"

#include <string.h>

/* Seconds. Quicker fades would jerk the hitboxes about, and slower ones hold a pose at will. */
#define QUICKEST_FADE 0.1
#define SLOWEST_FADE 1.0

typedef struct checker {
    const sinew_character *character;
    sinew_pending_stack pending;
    const char *steered[SINEW_MAX_VARIABLES]; /* For each variable, a modifier that follows it. */
    sinew_error *error;
} checker;

static bool is_guarded(const sinew_instance *instance)
{
    return instance && instance->modifier->hooks->is_guarded;
}

static const sinew_instance *find_guarded(const checker *c, const char *name)
{
    int index = sinew_stack_find(&c->pending.stack, name, NULL);
    return index >= 0 && is_guarded(c->pending.stack.items[index]) ? c->pending.stack.items[index]
                                                                   : NULL;
}

/* ---- Variables ---- */

static void note_variable(checker *c, int variable, const sinew_instance *instance)
{
    if (variable != SINEW_NO_VARIABLE && is_guarded(instance)) {
        c->steered[variable] = sinew_instance_name(instance);
    }
}

static void note_instance(checker *c, const sinew_instance *instance)
{
    if (!is_guarded(instance)) {
        return;
    }
    for (size_t i = 0; i < instance->control_count; i++) {
        note_variable(c, instance->controls[i].variable, instance);
    }
    for (size_t i = 0; i < sinew_instance_common(instance)->weight_overrides.count; i++) {
        note_variable(c, instance->override_variables[i], instance);
    }
}

/* A value or a track that is left in a variable now would steer once a state has bound it. */
static void note_bindings_in(checker *c, const sinew_event *events, size_t count)
{
    for (const sinew_event *event = events; event < events + count; event++) {
        if (event->kind == SINEW_EVENT_BIND && event->bind.variable) {
            note_variable(
                c, sinew_variables_find(&c->character->variables, event->bind.variable, NULL, NULL),
                find_guarded(c, event->bind.modifier));
        }
    }
}

static void note_stack(checker *c, const sinew_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++) {
        note_instance(c, stack->items[i]);
    }
}

static void start(checker *c)
{
    const sinew_character *character = c->character;
    memset(c->steered, 0, character->variables.count * sizeof *c->steered);
    note_stack(c, &character->stack);
    note_stack(c, &character->outgoing);
    sinew_pending_stack_start(&c->pending, character);
    for (size_t i = 0; i < character->queue.count; i++) {
        const sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_BIND) {
            note_variable(c, change->other, c->pending.stack.items[change->index]);
        }
        note_instance(c, change->instance);
        sinew_pending_stack_apply(&c->pending, change);
    }
    const sinew_profile *profile = c->pending.profile;
    for (size_t i = 0; i < profile->state_count; i++) {
        note_bindings_in(c, profile->states[i].enter, profile->states[i].enter_count);
        note_bindings_in(c, profile->states[i].leave, profile->states[i].leave_count);
    }
}

static sinew_status check_variable(const checker *c, const char *name)
{
    int index =
        name ? sinew_variables_find(&c->character->variables, name, NULL, NULL) : SINEW_NO_VARIABLE;
    return index != SINEW_NO_VARIABLE && c->steered[index]
               ? sinew_fail(c->error, SINEW_DENIED, NULL,
                            "only an authority may change \"%s\", which steers \"%s\"", name,
                            c->steered[index])
               : SINEW_OK;
}

/* ---- Events ---- */

/* name is NULL for every modifier. */
static sinew_status check_edit(const checker *c, const char *name)
{
    for (size_t i = 0; i < c->pending.stack.count; i++) {
        const char *own = sinew_instance_name(c->pending.stack.items[i]);
        if (is_guarded(c->pending.stack.items[i]) && (!name || strcmp(name, own) == 0)) {
            return sinew_fail(c->error, SINEW_DENIED, NULL, "only an authority may change \"%s\"",
                              own);
        }
    }
    return SINEW_OK;
}

static sinew_status check_play(const checker *c, const sinew_play_event *play, bool is_in_state)
{
    const sinew_instance *instance = find_guarded(c, play->modifier);
    const sinew_modifier *modifier = instance ? instance->modifier : NULL;
    uint32_t motion;
    if (!modifier || !modifier->hooks->find_motion ||
        modifier->hooks->find_motion(modifier->plan, play->motion, &motion, NULL) != SINEW_OK) {
        return SINEW_OK;
    }
    if (!is_in_state && play->has_fade &&
        !(play->fade >= QUICKEST_FADE && play->fade <= SLOWEST_FADE)) {
        return sinew_fail(c->error, SINEW_DENIED, "fade",
                          "only an authority may fade in under %g s or over %g s", QUICKEST_FADE,
                          SLOWEST_FADE);
    }
    /* An instance that waits in the queue will take over the state of the one that runs. */
    const sinew_character *character = c->character;
    int index = sinew_stack_find(&character->stack, play->modifier, NULL);
    const sinew_instance *running = index >= 0 ? character->stack.items[index] : NULL;
    bool has_state = running && running->running && running->modifier->type == modifier->type;
    const sinew_play *waiting = NULL;
    for (size_t i = 0; i < character->queue.count; i++) {
        const sinew_change *change = &character->queue.changes[i];
        if (change->kind == SINEW_CHANGE_PLAY && change->play.listener == modifier->key) {
            waiting = &change->play;
        }
    }
    return modifier->hooks->check_open(modifier->plan, has_state ? running->state : NULL, waiting,
                                       motion, c->error);
}

static sinew_status check_event(const checker *c, const sinew_event *event, bool is_in_state);

static sinew_status check_state(const checker *c, const char *name, bool entering)
{
    const sinew_profile *profile = c->pending.profile;
    sinew_status status = SINEW_OK;
    for (size_t s = 0; name && s < profile->state_count; s++) {
        const sinew_state_def *state = &profile->states[s];
        size_t count = entering ? state->enter_count : state->leave_count;
        for (size_t i = 0; status == SINEW_OK && i < count && strcmp(state->name, name) == 0; i++) {
            status = check_event(c, &(entering ? state->enter : state->leave)[i], true);
            sinew_fail_within(c->error, status, "%s", name);
        }
    }
    return status;
}

static sinew_status check_body(const checker *c, const sinew_event *event, bool is_in_state)
{
    switch (event->kind) {
    case SINEW_EVENT_PLAY_MOTION:
        return check_play(c, &event->play_motion, is_in_state);
    case SINEW_EVENT_ENTER:
    case SINEW_EVENT_LEAVE:
        return check_state(c, event->enter.state, event->kind == SINEW_EVENT_ENTER);
    case SINEW_EVENT_TRACK:
        return check_variable(c, event->track.variable);
    case SINEW_EVENT_TWEEN:
        return event->tween.variable ? check_variable(c, event->tween.variable)
                                     : check_edit(c, event->tween.modifier);
    case SINEW_EVENT_SET:
    case SINEW_EVENT_BIND:
    case SINEW_EVENT_RESET:
    case SINEW_EVENT_REMOVE:
    case SINEW_EVENT_MOVE:
        return check_edit(c, event->set.modifier); /* Each begins with that name. */
    case SINEW_EVENT_TELEPORT:
        return event->teleport.mode == SINEW_TELEPORT_RESET ? check_edit(c, NULL) : SINEW_OK;
    case SINEW_EVENT_INSERT:
    case SINEW_EVENT_SWAP:
    case SINEW_EVENT_LOD:
        return check_edit(c, NULL);
    default:
        return SINEW_OK;
    }
}

static sinew_status check_event(const checker *c, const sinew_event *event, bool is_in_state)
{
    sinew_status status = check_body(c, event, is_in_state);
    return status == SINEW_OK
               ? status
               : sinew_fail_within(c->error, status, "%s", sinew_event_type_of(event->kind)->name);
}

sinew_status sinew_character_check_player(const sinew_world *world, const sinew_frame *given,
                                          sinew_error *error)
{
    sinew_frame frame;
    sinew_status status = SINEW_READ_SIZED(&frame, given, 0, error);
    if (status != SINEW_OK || frame.variable_count + frame.event_count == 0) {
        return status;
    }
    checker c;
    c.character = sinew_character_table_find(&world->characters, frame.character, NULL);
    c.error = error;
    if (!c.character || frame.variable_count > SINEW_MAX_VARIABLES ||
        frame.event_count > SINEW_MAX_PENDING) {
        return SINEW_OK;
    }
    start(&c);
    for (size_t i = 0; status == SINEW_OK && frame.variables && i < frame.variable_count; i++) {
        status = check_variable(&c, frame.variables[i].variable);
        sinew_fail_within(error, status, "variables");
    }
    for (size_t i = 0; status == SINEW_OK && frame.events && i < frame.event_count; i++) {
        sinew_event event;
        status = SINEW_READ_SIZED(&event, frame.events, i, error);
        status = status == SINEW_OK ? check_event(&c, &event, false) : status;
        sinew_fail_within(error, status, "events.%zu", i);
    }
    return status;
}
