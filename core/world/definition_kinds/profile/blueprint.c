/* A character's profile as its edits have left it. */

#include "settings/row.h"
#include "world/definition_kinds/profile/profile.h"

#include <string.h>

/* A setting that was put back to its default stays in a setting list, without a value. It is kept
 * only if nothing else says that its group or list is there. */
static void keep_given(sinew_blueprint *b, sinew_setting_list setting_list, sinew_modifier_def *def)
{
    sinew_setting *given = sinew_blueprint_allocate(b, setting_list.count, sizeof *given);
    for (size_t i = 0; given && i < setting_list.count; i++) {
        const sinew_setting *setting = &setting_list.settings[i];
        const char *dot = strrchr(setting->path, '.');
        const char *last = def->setting_count > 0 ? given[def->setting_count - 1].path : "";
        const char *next = i + 1 < setting_list.count ? setting[1].path : "";
        size_t group = dot ? (size_t)(dot + 1 - setting->path) : 0;
        if (setting->value.kind != SINEW_VALUE_NONE || (strncmp(last, setting->path, group) != 0 &&
                                                        strncmp(next, setting->path, group) != 0)) {
            given[def->setting_count++] = *setting;
        }
    }
    def->settings = given;
}

sinew_value sinew_control_value_in_force(const sinew_control *control)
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

const sinew_binding *sinew_instance_bindings(sinew_blueprint *b, const sinew_instance *instance,
                                             size_t *count)
{
    sinew_binding *bindings =
        sinew_blueprint_allocate(b, instance->control_count, sizeof *bindings);
    *count = 0;
    for (size_t i = 0; bindings && i < instance->control_count; i++) {
        const sinew_control *control = &instance->controls[i];
        if (control->variable != SINEW_NO_VARIABLE) {
            bindings[(*count)++] = (sinew_binding){
                control->path, b->character->variables.items[control->variable].name};
        }
    }
    return bindings;
}

sinew_modifier_def sinew_instance_define(sinew_blueprint *b, const sinew_instance *instance)
{
    sinew_setting *edits = sinew_blueprint_allocate(b, instance->control_count, sizeof *edits);
    sinew_modifier_def def = {sizeof def, sinew_instance_name(instance),
                              instance->modifier->type->name};
    def.bindings = sinew_instance_bindings(b, instance, &def.binding_count);
    size_t edit_count = 0;
    for (size_t i = 0; edits && i < instance->control_count; i++) {
        const sinew_control *control = &instance->controls[i];
        if (control->value.kind != SINEW_VALUE_NONE) {
            edits[edit_count++] =
                (sinew_setting){control->path, sinew_control_value_in_force(control)};
        }
    }
    sinew_setting_list merged = {0};
    b->has_failed |= sinew_setting_list_make(&merged, &b->arena, instance->modifier->setting_list,
                                             edits, edit_count, NULL, NULL) != SINEW_OK;
    if (!b->has_failed) {
        keep_given(b, merged, &def);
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

/* A profile is refused if a state names a modifier that has since been removed. */
static void keep_playable(sinew_blueprint *b, const sinew_event **events, size_t *count)
{
    sinew_event *kept = sinew_blueprint_allocate(b, *count, sizeof *kept);
    size_t kept_count = 0;
    for (size_t i = 0; kept && i < *count; i++) {
        const char *modifier = (*events)[i].set.modifier; /* See sinew_event_type. */
        if (!modifier || !*modifier ||
            sinew_stack_find(&b->character->stack, modifier, NULL) >= 0) {
            kept[kept_count++] = (*events)[i];
        }
    }
    *events = kept;
    *count = kept_count;
}

static const sinew_state_def *define_states(sinew_blueprint *b)
{
    const sinew_profile *profile = b->character->profile;
    sinew_state_def *states = sinew_blueprint_allocate(b, profile->state_count, sizeof *states);
    for (size_t i = 0; states && i < profile->state_count; i++) {
        states[i] = profile->states[i];
        keep_playable(b, &states[i].enter, &states[i].enter_count);
        keep_playable(b, &states[i].leave, &states[i].leave_count);
    }
    return states;
}

static sinew_profile_def define_profile(sinew_blueprint *b)
{
    const sinew_character *character = b->character;
    const sinew_profile *profile = character->profile;
    sinew_variable_def *variables =
        sinew_blueprint_allocate(b, character->variables.count, sizeof *variables);
    for (size_t i = 0; variables && i < character->variables.count; i++) {
        const sinew_variable *variable = &character->variables.items[i];
        variables[i] =
            (sinew_variable_def){sizeof *variables, variable->name, first_value(profile, variable)};
    }
    sinew_modifier_def *stack = sinew_blueprint_allocate(b, character->stack.count, sizeof *stack);
    for (size_t i = 0; stack && i < character->stack.count; i++) {
        stack[i] = sinew_instance_define(b, character->stack.items[i]);
    }
    sinew_hitbox_def *hitboxes =
        sinew_blueprint_allocate(b, profile->hitbox_count, sizeof *hitboxes);
    for (size_t i = 0; hitboxes && i < profile->hitbox_count; i++) {
        const sinew_hitbox *box = &profile->hitboxes[i];
        const char *bone = sinew_rig_bone_name(character->rig, box->bone);
        hitboxes[i] =
            (sinew_hitbox_def){sizeof *hitboxes, box->name, bone, box->from, box->to, box->radius};
    }
    /* A character keeps its rigs through a swap to a profile that has them under other names. */
    const sinew_rig *source = profile->target.source_rig ? character->input_rig : NULL;
    return (sinew_profile_def){
        .size = sizeof(sinew_profile_def),
        .name = profile->header.name,
        .rig = sinew_rig_definition(character->rig)->name,
        .source_rig = source ? sinew_rig_definition(source)->name : NULL,
        .variables = variables,
        .variable_count = character->variables.count,
        .stack = stack,
        .modifier_count = character->stack.count,
        .states = define_states(b),
        .state_count = profile->state_count,
        .hitboxes = hitboxes,
        .hitbox_count = profile->hitbox_count,
        .bounds = &profile->bounds,
    };
}

void sinew_profile_add_to_blueprint(sinew_blueprint *b)
{
    sinew_profile_def *def = sinew_blueprint_allocate(b, 1, sizeof *def);
    if (def) {
        *def = define_profile(b);
        sinew_blueprint_add(b, (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = def});
    }
}
