/* Turns a running character back into the commands that would define it. */

#include "settings/row.h"
#include "world/world.h"

#include <string.h>

typedef struct drafter {
    const sinew_character *character;
    sinew_arena arena;
    bool has_failed;
} drafter;

static void *allocate(drafter *d, size_t count, size_t size)
{
    void *items = sinew_arena_allocate(&d->arena, count + 1, size);
    d->has_failed |= !items;
    return items;
}

/* A setting that was put back to its default stays in a setting list, without a value. */
static void keep_given(drafter *d, sinew_setting_list setting_list, sinew_modifier_def *def)
{
    sinew_setting *given = allocate(d, setting_list.count, sizeof *given);
    for (size_t i = 0; given && i < setting_list.count; i++) {
        if (setting_list.settings[i].value.kind != SINEW_VALUE_NONE) {
            given[def->setting_count++] = setting_list.settings[i];
        }
    }
    def->settings = given;
}

/* A tween may have taken it beyond its range, or between two integers. */
static sinew_value value_in_force(const sinew_control *control)
{
    sinew_row row = *control->slot.row;
    sinew_point holder; /* The largest thing that is live. */
    row.offset = row.presence = 0;
    if (sinew_row_store(&row, NULL, &control->value, &(sinew_store_context){0}) == SINEW_OK ||
        sinew_row_store(&row, &holder, &control->value, &(sinew_store_context){.clamps = true}) !=
            SINEW_OK) {
        return control->value;
    }
    return sinew_row_read(&row, &holder, NULL);
}

static sinew_modifier_def draft_modifier(drafter *d, const sinew_instance *instance)
{
    sinew_setting *edits = allocate(d, instance->control_count, sizeof *edits);
    sinew_binding *bindings = allocate(d, instance->control_count, sizeof *bindings);
    sinew_modifier_def def = {sizeof def, sinew_instance_name(instance),
                              instance->modifier->type->name, .bindings = bindings};
    size_t edit_count = 0;
    for (size_t i = 0; edits && bindings && i < instance->control_count; i++) {
        const sinew_control *control = &instance->controls[i];
        if (control->value.kind != SINEW_VALUE_NONE) {
            edits[edit_count++] = (sinew_setting){control->path, value_in_force(control)};
        }
        if (control->variable != SINEW_NO_VARIABLE) {
            bindings[def.binding_count++] = (sinew_binding){
                control->path, d->character->variables.items[control->variable].name};
        }
    }
    sinew_setting_list merged = {0};
    d->has_failed |= sinew_setting_list_make(&merged, &d->arena, instance->modifier->setting_list,
                                             edits, edit_count, NULL, NULL) != SINEW_OK;
    if (!d->has_failed) {
        keep_given(d, merged, &def);
    }
    return def;
}

/* One that is left from before a swap has no first value any more, so it gets a blank one. */
static sinew_value first_value(const sinew_profile *profile, const sinew_variable *variable)
{
    for (size_t i = 0; i < profile->variable_count; i++) {
        if (strcmp(profile->variables[i].name, variable->name) == 0) {
            return profile->variables[i].value;
        }
    }
    return variable->kind == SINEW_VALUE_ROTATION ? (sinew_value)SINEW_ROTATION(0, 0, 0, 1)
           : variable->kind == SINEW_VALUE_VECTOR ? (sinew_value)SINEW_NONE
                                                  : (sinew_value){.kind = variable->kind};
}

static const char *modifier_of(const sinew_event *event)
{
    return event->kind == SINEW_EVENT_SET     ? event->set.modifier
           : event->kind == SINEW_EVENT_BIND  ? event->bind.modifier
           : event->kind == SINEW_EVENT_TWEEN ? event->tween.modifier
                                              : event->reset.modifier;
}

/* A profile is refused if a state names a modifier that has since been removed. */
static void keep_playable(drafter *d, const sinew_event **events, size_t *count)
{
    sinew_event *kept = allocate(d, *count, sizeof *kept);
    size_t kept_count = 0;
    for (size_t i = 0; kept && i < *count; i++) {
        const char *modifier = modifier_of(&(*events)[i]);
        if (!modifier || !*modifier ||
            sinew_stack_find(&d->character->stack, modifier, NULL) >= 0) {
            kept[kept_count++] = (*events)[i];
        }
    }
    *events = kept;
    *count = kept_count;
}

static const sinew_state_def *draft_states(drafter *d)
{
    const sinew_profile *profile = d->character->profile;
    sinew_state_def *states = allocate(d, profile->state_count, sizeof *states);
    for (size_t i = 0; states && i < profile->state_count; i++) {
        states[i] = profile->states[i];
        keep_playable(d, &states[i].enter, &states[i].enter_count);
        keep_playable(d, &states[i].leave, &states[i].leave_count);
    }
    return states;
}

static sinew_profile_def draft_profile(drafter *d)
{
    const sinew_character *character = d->character;
    const sinew_profile *profile = character->profile;
    sinew_variable_def *variables = allocate(d, character->variables.count, sizeof *variables);
    for (size_t i = 0; variables && i < character->variables.count; i++) {
        const sinew_variable *variable = &character->variables.items[i];
        variables[i] =
            (sinew_variable_def){sizeof *variables, variable->name, first_value(profile, variable)};
    }
    sinew_modifier_def *stack = allocate(d, character->stack.count, sizeof *stack);
    for (size_t i = 0; stack && i < character->stack.count; i++) {
        stack[i] = draft_modifier(d, character->stack.items[i]);
    }
    sinew_hitbox_def *hitboxes = allocate(d, profile->hitbox_count, sizeof *hitboxes);
    for (size_t i = 0; hitboxes && i < profile->hitbox_count; i++) {
        const sinew_hitbox *box = &profile->hitboxes[i];
        const char *bone = sinew_rig_bone_name(character->rig, box->bone);
        hitboxes[i] =
            (sinew_hitbox_def){sizeof *hitboxes, box->name, bone, box->from, box->to, box->radius};
    }
    const sinew_rig *source = profile->target.source_rig;
    return (sinew_profile_def){
        .size = sizeof(sinew_profile_def),
        .name = profile->header.name,
        .rig = sinew_rig_definition(character->rig)->name,
        .source_rig = source ? sinew_rig_definition(source)->name : NULL,
        .variables = variables,
        .variable_count = character->variables.count,
        .stack = stack,
        .modifier_count = character->stack.count,
        .states = draft_states(d),
        .state_count = profile->state_count,
        .hitboxes = hitboxes,
        .hitbox_count = profile->hitbox_count,
        .bounds = &profile->bounds,
    };
}

static void visit_property_sets(const sinew_stack *stack, sinew_command_visitor *visit,
                                void *context)
{
    for (size_t i = 0; i < stack->count; i++) {
        const sinew_property_set *set = stack->items[i]->properties;
        size_t first_user = 0;
        while (stack->items[first_user]->properties != set) {
            first_user++;
        }
        if (set && first_user == i) {
            sinew_property_set_def def = {sizeof def, set->header.name, set->type->name,
                                          set->setting_list.settings, set->setting_list.count};
            visit(context,
                  &(sinew_command){SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &def});
        }
    }
}

static void visit_rig(const sinew_rig *rig, sinew_command_visitor *visit, void *context)
{
    visit(context, &(sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = sinew_rig_definition(rig)});
}

sinew_status sinew_character_blueprint(const sinew_world *world, sinew_character_id character,
                                       sinew_command_visitor *visit, void *context,
                                       sinew_error *error)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, error);
    if (!found) {
        return SINEW_NOT_FOUND;
    }
    drafter d = {found, {world->allocator}};
    sinew_profile_def profile = draft_profile(&d);
    if (!d.has_failed) {
        visit_rig(found->rig, visit, context);
        if (found->input_rig != found->rig) {
            visit_rig(found->input_rig, visit, context);
        }
        visit_property_sets(&found->stack, visit, context);
        visit(context, &(sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile});
        sinew_wind wind = world->context.wind;
        wind.size = sizeof wind;
        visit(context, &(sinew_command){SINEW_COMMAND_WIND, .wind = &wind});
    }
    sinew_arena_free(&d.arena);
    return d.has_failed ? sinew_out_of_memory(error) : SINEW_OK;
}
