/* The walk over a character. It sees values by name, so padding, lanes and spare room do not show.
 * What is read is checked as far as later ticks rely on it. */

#include "snapshot/walks.h"

#include "base/check.h"
#include "world/event_prepare.h"

#include <string.h>

typedef struct walk {
    sinew_archive *a;
    sinew_character *character;
    sinew_preparer preparer; /* Its pending stack follows the queue. */
} walk;

/* ---- Plain parts ---- */

static void walk_tween(sinew_archive *a, sinew_tween *stored)
{
    sinew_tween tween = *stored;
    if (a->is_still) {
        tween.elapsed = tween.duration; /* It will be long over by the time that this is read. */
    }
    sinew_archive_bool(a, &tween.running);
    if (tween.running) {
        sinew_archive_bool(a, &tween.then_deactivate);
        tween.transition =
            (uint8_t)sinew_archive_number(a, tween.transition, 0, SINEW_TRANSITION_SPRING);
        tween.ease = (uint8_t)sinew_archive_number(a, tween.ease, 0, SINEW_EASE_OUT_IN);
        sinew_archive_doubles(a, &tween.from, 1);
        sinew_archive_doubles(a, &tween.to, 1);
        sinew_archive_doubles(a, &tween.elapsed, 1);
        sinew_archive_doubles(a, &tween.duration, 1);
        sinew_archive_expect(a, isfinite(tween.from + tween.to + tween.elapsed + tween.duration),
                             "a tween");
    }
    if (a->mode == SINEW_READING) {
        *stored = tween;
    }
}

static void walk_track(sinew_archive *a, sinew_track *track)
{
    sinew_archive_words(a, &track->character, 1);
    if (track->character) {
        sinew_archive_words(a, &track->bone, 1);
        sinew_archive_long(a, &track->rig_hash);
        sinew_archive_floats(a, &track->offset, 3);
    }
}

/* Variables and live settings hold nothing that points elsewhere. */
static void walk_plain_value(sinew_archive *a, sinew_value *value)
{
    sinew_archive_value(a, value);
    sinew_archive_expect(a, value->kind <= SINEW_VALUE_ROTATION, "a value");
}

static void walk_root(sinew_archive *a, sinew_placement *root)
{
    sinew_archive_doubles(a, &root->translation, 3);
    sinew_archive_floats(a, &root->rotation, 4);
    sinew_archive_floats(a, &root->scale, 3);
    sinew_vec3 scale = root->scale;
    sinew_archive_expect(a,
                         sinew_check_point(root->translation, NULL, NULL) == SINEW_OK &&
                             sinew_rotation_fits(root->rotation) && sinew_vector_fits(scale) &&
                             fabsf(scale.x * scale.y * scale.z) > 1e-19f,
                         "a root");
}

static void walk_bones(sinew_archive *a, sinew_transform *bones, size_t count)
{
    sinew_archive_floats(a, bones, 10 * count);
    for (size_t i = 0; sinew_archive_reads(a) && i < count; i++) {
        sinew_vec3 sum = sinew_vec3_add(bones[i].translation, bones[i].scale);
        sinew_archive_expect(
            a, isfinite(sum.x + sum.y + sum.z) && sinew_rotation_fits(bones[i].rotation), "a pose");
    }
}

static void walk_timeline(sinew_archive *a, sinew_character *character)
{
    sinew_timeline *timeline = &character->timeline;
    sinew_archive_bool(a, &character->started);
    sinew_archive_long(a, &character->output.tick);
    sinew_archive_long(a, &character->output.jump_tick);
    sinew_archive_doubles(a, &timeline->time, 1);
    sinew_archive_doubles(a, &timeline->position, 1);
    walk_root(a, &timeline->root);
    walk_root(a, &timeline->carry_origin);
    walk_root(a, &character->output.root);
    sinew_archive_bool(a, &timeline->jumped);
    if (timeline->jumped) {
        sinew_archive_floats(a, &timeline->before_jump, 12);
    }
    if (a->mode == SINEW_READING) {
        double tick = (double)character->output.tick, rate = a->world->context.tick_rate;
        sinew_archive_expect(a,
                             fabs(timeline->time) <= SINEW_MAX_TIME &&
                                 fabs(timeline->time * rate - timeline->position) < 1 &&
                                 tick <= timeline->position && timeline->position < tick + 1,
                             "a time");
        character->output.time = tick / rate;
    }
}

static void walk_variable(sinew_archive *a, sinew_variable *variable)
{
    const char *name = variable->name;
    sinew_archive_text(a, &name);
    int32_t kind =
        sinew_archive_number(a, (int32_t)variable->kind, SINEW_VALUE_BOOL, SINEW_VALUE_ROTATION);
    walk_plain_value(a, &variable->value);
    walk_tween(a, &variable->tween);
    walk_track(a, &variable->track);
    if (sinew_archive_expect(a, name && strlen(name) <= SINEW_MAX_VARIABLE_NAME, "a variable") &&
        name && a->mode == SINEW_READING) {
        memcpy(variable->name, name, strlen(name) + 1);
        variable->kind = (sinew_value_kind)kind;
    }
}

static void walk_variables(sinew_archive *a, sinew_character *character)
{
    sinew_variables *variables = &character->variables;
    size_t count = sinew_archive_count(a, variables->count, SINEW_MAX_VARIABLES);
    if (sinew_archive_reads(a) &&
        sinew_archive_has(a,
                          sinew_reserve(&a->world->allocator, &variables->items,
                                        &variables->capacity, count, sizeof *variables->items))) {
        character->committed_variables = variables->count = count;
    }
    for (size_t i = 0; i < variables->count; i++) {
        walk_variable(a, &variables->items[i]);
    }
}

/* ---- Instances ---- */

/* When reading, it finds or adds the control; NULL after a fault. */
static sinew_control *walk_path(sinew_archive *a, sinew_instance *instance, sinew_control *control)
{
    const char *path = control ? control->path : NULL;
    sinew_archive_text(a, &path);
    if (sinew_archive_reads(a)) {
        sinew_archive_check(
            a, sinew_instance_control(instance, &a->world->allocator, path, &control, a->error));
    }
    return sinew_archive_ok(a) ? control : NULL;
}

static int walk_variable_index(walk *w, int variable)
{
    return sinew_archive_number(w->a, variable, SINEW_NO_VARIABLE,
                                (int32_t)w->character->variables.count - 1);
}

static bool is_idle(const sinew_control *control)
{
    return control->variable == SINEW_NO_VARIABLE && control->value.kind == SINEW_VALUE_NONE;
}

/* A tween that ends by switching its modifier off needs that control to be there. */
static void make_room_for_ending(sinew_archive *a, sinew_instance *instance,
                                 const sinew_tween *tween)
{
    sinew_control *active;
    if (tween->then_deactivate && sinew_archive_reads(a)) {
        sinew_archive_check(
            a, sinew_instance_control(instance, &a->world->allocator, "active", &active, a->error));
    }
}

/* A refused command can leave idle controls behind, so they are left out; but an instance that is
 * about to replace another inherits through them. */
static void walk_controls(walk *w, sinew_instance *instance, bool with_idle)
{
    sinew_archive *a = w->a;
    bool reading = a->mode == SINEW_READING;
    size_t count = 0;
    for (size_t i = 0; i < instance->control_count; i++) {
        count += with_idle || !is_idle(&instance->controls[i]);
    }
    count = sinew_archive_count(a, count, SIZE_MAX);
    for (size_t i = 0; i < (reading ? count : instance->control_count); i++) {
        if (!reading && !with_idle && is_idle(&instance->controls[i])) {
            continue;
        }
        sinew_control *control = walk_path(a, instance, reading ? NULL : &instance->controls[i]);
        if (!control) {
            return;
        }
        int variable = walk_variable_index(w, control->variable);
        walk_plain_value(a, &control->value);
        walk_tween(a, &control->tween);
        sinew_archive_bool(a, &control->edited);
        if (reading) {
            control->variable = variable;
            instance->stale = true;
            make_room_for_ending(a, instance, &control->tween);
        }
    }
}

static bool are_alike(const sinew_state_field *stored, const sinew_state_field *field)
{
    return stored->name && strcmp(stored->name, field->name) == 0 && stored->kind == field->kind &&
           stored->count == field->count;
}

/* False if the type has other fields than when this was stored: it is of another release. */
static bool walk_state(sinew_archive *a, const sinew_state_shape *shape, char *state)
{
    size_t count = sinew_archive_count(a, shape->field_count, SIZE_MAX);
    bool fits = count <= shape->field_count && count + shape->optional_count >= shape->field_count;
    for (size_t f = 0; f < count && sinew_archive_ok(a); f++) {
        sinew_state_field stored = fits ? shape->fields[f] : (sinew_state_field){0};
        sinew_archive_text(a, &stored.name);
        stored.kind = (sinew_state_kind)sinew_archive_number(
            a, (int32_t)stored.kind, SINEW_STATE_FLOATS, SINEW_STATE_DOUBLES);
        stored.count = sinew_archive_count(a, stored.count, SIZE_MAX);
        fits = fits && are_alike(&stored, &shape->fields[f]);
        for (size_t i = 0; i < stored.count; i++) {
            double skipped;
            void *value = fits ? state + sinew_state_offset(&stored, i) : (void *)&skipped;
            (stored.kind == SINEW_STATE_FLOATS     ? sinew_archive_floats
             : stored.kind == SINEW_STATE_INTEGERS ? sinew_archive_words
                                                   : sinew_archive_doubles)(a, value, 1);
        }
    }
    return fits;
}

/* When reading, *slot gets a new instance, which is then the character's to free. */
static void walk_instance(walk *w, sinew_instance **slot, bool is_heir)
{
    sinew_archive *a = w->a;
    const sinew_modifier *modifier =
        sinew_archive_modifier(a, *slot ? (*slot)->modifier : NULL, &w->character->profile->target);
    const sinew_property_set *set = sinew_archive_definition(a, SINEW_DEFINITION_PROPERTY_SET,
                                                             *slot ? (*slot)->properties : NULL);
    if (sinew_archive_reads(a) &&
        sinew_archive_check(a, sinew_prepare_instance(&w->preparer, modifier, set, slot))) {
        (*slot)->control_count = 0;
        memset((*slot)->state, 0, modifier->state.size);
    }
    sinew_instance *instance = *slot;
    if (!sinew_archive_ok(a) || !instance) {
        return;
    }
    if (a->mode == SINEW_HASHING) {
        sinew_hash_integer(&a->hash, instance->modifier->key);
    }
    walk_controls(w, instance, is_heir && a->mode != SINEW_HASHING);
    sinew_state_shape kept = instance->modifier->state;
    if (a->is_still) {
        kept.field_count = instance->modifier->hooks->lasting_fields;
    } else {
        sinew_archive_words(a, &instance->fading, 1);
    }
    bool has_state = !a->is_still || kept.field_count > 0;
    if (has_state) {
        sinew_archive_bool(a, &instance->running);
    }
    if (has_state && instance->running && !walk_state(a, &kept, instance->state) &&
        sinew_archive_reads(a)) {
        memset(instance->state, 0, instance->modifier->state.size);
        instance->running = false;
    }
    if (sinew_archive_reads(a)) {
        sinew_instance_refresh(instance, &w->character->variables);
    }
}

static void walk_stack(walk *w, sinew_stack *stack)
{
    sinew_archive *a = w->a;
    size_t count = sinew_archive_count(a, stack->count, SINEW_MAX_MODIFIERS);
    if (sinew_archive_reads(a) &&
        sinew_archive_has(
            a, sinew_character_reserve_stacks(&a->world->context, w->character, count))) {
        stack->count = count;
    }
    for (size_t i = 0; i < stack->count && sinew_archive_ok(a); i++) {
        walk_instance(w, &stack->items[i], false);
    }
}

/* ---- The queue ---- */

static void walk_cue(sinew_archive *a, sinew_world_cue *sent, const sinew_rig *rig)
{
    enum { BLAST = 3 }; /* A hit that has a radius too. No kind of cue has this number. */
    int32_t kind = sinew_archive_number(a, sent->blast_radius > 0 ? BLAST : (int32_t)sent->cue.kind,
                                        SINEW_CUE_HIT, SINEW_CUE_PLAY);
    sent->cue.kind = kind == BLAST ? SINEW_CUE_HIT : (sinew_cue_kind)kind;
    if (kind == BLAST) {
        sinew_archive_floats(a, &sent->blast_radius, 1);
    }
    sent->cue.bone =
        sinew_archive_number(a, sent->cue.bone, SINEW_NO_BONE, (int32_t)rig->count - 1);
    sinew_archive_long(a, &sent->listener);
    sinew_archive_floats(a, &sent->cue.force, 3);
    sinew_archive_floats(a, &sent->cue.torque, 3);
    sinew_archive_floats(a, &sent->cue.strength, 1);
    sinew_archive_bool(a, &sent->cue.has_point);
    sinew_archive_doubles(a, &sent->point, 3);
}

static void walk_index(walk *w, sinew_change *change)
{
    sinew_archive *a = w->a;
    const sinew_stack *stack = &w->preparer.pending.stack;
    bool adds = change->kind == SINEW_CHANGE_INSERT || change->kind == SINEW_CHANGE_SWAP_INSERT;
    size_t count =
        change->kind <= SINEW_CHANGE_TRACK ? w->character->variables.count : stack->count + adds;
    change->index = sinew_archive_number(
        a, change->index, change->kind == SINEW_CHANGE_RESET ? -1 : 0, (int32_t)count - 1);
    if (adds && sinew_archive_expect(a, count <= SINEW_MAX_MODIFIERS, "a stack") &&
        a->mode == SINEW_READING) {
        sinew_archive_has(a,
                          sinew_character_reserve_stacks(&a->world->context, w->character, count));
    }
    if (change->kind >= SINEW_CHANGE_SET && change->kind <= SINEW_CHANGE_TWEEN &&
        sinew_archive_ok(a)) {
        sinew_instance *instance = stack->items[change->index];
        const sinew_control *control = walk_path(
            a, instance,
            a->mode == SINEW_READING ? NULL : sinew_instance_control_at(instance, change->offset));
        change->offset = control ? sinew_slot_offset(control->slot) : 0;
    }
}

static void make_room_for_hitboxes(walk *w, const sinew_profile *profile)
{
    sinew_world *world = w->a->world;
    sinew_archive_has(w->a,
                      sinew_history_reserve(&world->context.histories, &world->allocator,
                                            &w->character->history, w->character->output.character,
                                            profile->hitbox_count));
}

static void walk_swap(walk *w, sinew_change *change)
{
    sinew_archive *a = w->a;
    const sinew_profile *profile = sinew_archive_profile(a, change->profile);
    sinew_archive_doubles(a, &change->fade_ticks, 1);
    if (sinew_archive_reads(a) &&
        sinew_archive_expect(a, sinew_same_rigs(&profile->target, &w->character->profile->target),
                             "a swap")) {
        change->profile = sinew_retain(profile);
        make_room_for_hitboxes(w, profile);
    }
}

static void walk_change(walk *w, sinew_change *change)
{
    sinew_archive *a = w->a;
    change->kind =
        (sinew_change_kind)sinew_archive_number(a, (int32_t)change->kind, 0, SINEW_CHANGE_PLAY);
    if (change->kind < SINEW_CHANGE_SWAP) {
        walk_index(w, change);
    }
    switch (change->kind) {
    case SINEW_CHANGE_ASSIGN:
    case SINEW_CHANGE_SET:
        walk_plain_value(a, &change->value);
        break;
    case SINEW_CHANGE_TWEEN_VARIABLE:
        walk_tween(a, &change->tween);
        break;
    case SINEW_CHANGE_TWEEN:
        walk_tween(a, &change->tween);
        if (sinew_archive_ok(a)) {
            make_room_for_ending(a, w->preparer.pending.stack.items[change->index], &change->tween);
        }
        break;
    case SINEW_CHANGE_TRACK:
        walk_track(a, &change->track);
        break;
    case SINEW_CHANGE_BIND:
        change->other = walk_variable_index(w, change->other);
        break;
    case SINEW_CHANGE_MOVE:
        change->other =
            sinew_archive_number(a, change->other, 0, (int32_t)w->preparer.pending.stack.count - 1);
        break;
    case SINEW_CHANGE_INSERT:
    case SINEW_CHANGE_SWAP_INSERT:
        walk_instance(w, &change->instance, false);
        break;
    case SINEW_CHANGE_REPLACE:
        walk_instance(w, &change->instance, true);
        sinew_archive_long(a, &change->number);
        break;
    case SINEW_CHANGE_SWAP:
        walk_swap(w, change);
        break;
    case SINEW_CHANGE_CUE:
        walk_cue(a, &change->cue, w->character->rig);
        break;
    case SINEW_CHANGE_PLAY:
        sinew_archive_long(a, &change->play.listener);
        sinew_archive_words(a, &change->play.motion, 1);
        sinew_archive_floats(a, &change->play.fade, 1);
        break;
    case SINEW_CHANGE_JUMP:
    case SINEW_CHANGE_LOD:
    case SINEW_CHANGE_LAYERS:
    case SINEW_CHANGE_TAG:
        sinew_archive_long(a, &change->number);
        break;
    case SINEW_CHANGE_RESET:
    case SINEW_CHANGE_REMOVE:
        break;
    }
}

static bool is_left_out(const sinew_archive *a, const sinew_change *change)
{
    return a->is_still && (change->kind == SINEW_CHANGE_CUE || change->kind == SINEW_CHANGE_JUMP);
}

static void walk_queue(walk *w)
{
    sinew_archive *a = w->a;
    sinew_change_queue *queue = &w->character->queue;
    size_t count = 0;
    for (size_t i = 0; i < queue->count; i++) {
        count += !is_left_out(a, &queue->changes[i]);
    }
    count = sinew_archive_count(a, count, SINEW_MAX_PENDING);
    count = a->mode == SINEW_READING ? count : queue->count;
    sinew_pending_stack_start(&w->preparer.pending, w->character);
    for (size_t i = 0; i < count && sinew_archive_ok(a); i++) {
        sinew_change change = a->mode == SINEW_READING ? (sinew_change){0} : queue->changes[i];
        if (is_left_out(a, &change)) {
            continue;
        }
        walk_change(w, &change);
        if (a->mode == SINEW_READING) {
            /* Even after a fault, so that the queue frees what the change has got. */
            sinew_archive_check(a, sinew_change_queue_push(queue, &a->world->context.pool, &change,
                                                           sinew_archive_error(a)));
            queue->due = queue->count;
        }
        if (sinew_archive_ok(a)) {
            sinew_pending_stack_apply(&w->preparer.pending, &change);
        }
    }
}

/* A bit for each bone. They decide no pose, so they are no part of the hash. */
static void walk_changed_bones(sinew_archive *a, sinew_character *character)
{
    size_t count = a->mode == SINEW_HASHING ? 0 : character->rig->count;
    for (size_t first = 0; first < count; first += 32) {
        bool *changed = character->changed + first;
        size_t some = count - first < 32 ? count - first : 32;
        uint32_t word = 0;
        for (size_t i = 0; i < some; i++) {
            word |= (uint32_t)changed[i] << i;
        }
        sinew_archive_words(a, &word, 1);
        for (size_t i = 0; i < some && sinew_archive_reads(a); i++) {
            changed[i] = word >> i & 1;
        }
    }
}

static void walk_pose_and_root(sinew_archive *a, sinew_character *character)
{
    if (a->is_still) {
        walk_root(a, &character->timeline.root);
        return;
    }
    walk_timeline(a, character);
    walk_bones(a, character->input, character->input_rig->count);
    walk_bones(a, character->pose, character->rig->count);
    walk_changed_bones(a, character);
}

sinew_character *sinew_archive_character(sinew_archive *a, sinew_character *character,
                                         sinew_character_id id)
{
    const sinew_profile *profile = sinew_archive_profile(a, character ? character->profile : NULL);
    if (sinew_archive_reads(a)) {
        character = sinew_character_allocate(&a->world->context, id, profile);
        sinew_archive_has(a, character != NULL);
    }
    if (!character || !sinew_archive_ok(a)) {
        return NULL;
    }
    walk w = {a, character, {a->world, character, a->error}};
    if (a->mode == SINEW_READING) {
        make_room_for_hitboxes(&w, profile);
    }
    walk_pose_and_root(a, character);
    sinew_archive_words(a, &character->lod, 1);
    sinew_archive_words(a, &character->layers, 1);
    sinew_archive_long(a, &character->tag);
    if (a->version >= 2 && a->mode != SINEW_HASHING) {
        sinew_archive_bool(a, &character->untrusted);
    }
    walk_variables(a, character);
    walk_stack(&w, &character->stack);
    if (!a->is_still) {
        walk_stack(&w, &character->outgoing);
        walk_tween(a, &character->cross_fade);
    }
    walk_queue(&w);
    if (a->whole_world && !a->is_still) {
        sinew_archive_history(a, &character->history, id);
    }
    if (a->mode == SINEW_READING && !sinew_archive_ok(a)) {
        sinew_character_destroy(&a->world->context, character);
        return NULL;
    }
    return character;
}
