/* The events that make new instances: swap, insert, and a set of what is not live. */

#include "base/check.h"
#include "settings/row.h"
#include "support/sized.h"
#include "world/event_prepare.h"

#include <string.h>

enum { MIRRORED_CONTROL_COST = 600, CAPSULE_COST = 6, MOMENT_COST = 20 };

static sinew_status attach_bindings(sinew_preparer *p, sinew_instance *instance)
{
    const sinew_modifier *modifier = instance->modifier;
    for (size_t i = 0; i < modifier->binding_count; i++) {
        sinew_control *control;
        int variable;
        sinew_status status =
            sinew_prepare_binding(p, instance, modifier->bindings[i], &control, &variable);
        if (status == SINEW_OK && control->variable != SINEW_NO_VARIABLE) {
            status = sinew_fail(p->error, SINEW_INVALID, control->path, "is bound twice");
        }
        if (status != SINEW_OK) {
            return sinew_fail_within(p->error, status, "bindings");
        }
        control->variable = variable;
    }
    return SINEW_OK;
}

static sinew_status attach_overrides(sinew_preparer *p, sinew_instance *instance)
{
    const sinew_common_settings *common = sinew_instance_common(instance);
    const sinew_variables *variables = &p->character->variables;
    for (size_t i = 0; i < common->weight_overrides.count; i++) {
        const char *name = common->weight_overrides.items[i].variable;
        int variable = sinew_variables_find(variables, name, "variable", p->error);
        if (variable == SINEW_NO_VARIABLE) {
            return sinew_fail_within(p->error, SINEW_NOT_FOUND, "weight_overrides.%zu", i);
        }
        sinew_value_kind kind = variables->items[variable].kind;
        if (kind != SINEW_VALUE_NUMBER && kind != SINEW_VALUE_BOOL) {
            sinew_fail(p->error, SINEW_INVALID, "variable", "\"%s\" is %s, not a number", name,
                       sinew_value_kind_name(kind));
            return sinew_fail_within(p->error, SINEW_INVALID, "weight_overrides.%zu", i);
        }
        instance->override_variables[i] = (uint8_t)variable;
    }
    return SINEW_OK;
}

static sinew_status attach_properties(sinew_preparer *p, sinew_instance *instance,
                                      const sinew_property_set *had)
{
    const char *name = sinew_instance_common(instance)->property_set;
    if (!name) {
        return SINEW_OK;
    }
    const sinew_property_set *set =
        had && strcmp(had->header.name, name) == 0
            ? had
            : sinew_name_table_find(&p->world->definitions[SINEW_DEFINITION_PROPERTY_SET], name,
                                    "property_set", p->error);
    if (!set) {
        return SINEW_NOT_FOUND;
    }
    if (!sinew_property_set_for(set, instance->modifier->type)) {
        return sinew_fail(p->error, SINEW_INVALID, "property_set", "\"%s\" is for %s, not %s", name,
                          set->type->name, instance->modifier->type->name);
    }
    instance->properties = sinew_retain(set);
    instance->stale = true;
    return sinew_instance_own(instance, &p->world->allocator) ? SINEW_OK
                                                              : sinew_out_of_memory(p->error);
}

sinew_status sinew_prepare_instance(sinew_preparer *p, const sinew_modifier *modifier,
                                    const sinew_property_set *had, sinew_instance **created)
{
    sinew_world *world = p->world;
    size_t overrides =
        ((const sinew_common_settings *)modifier->block.bytes)->weight_overrides.count;
    size_t names = p->pending.stack.count + overrides * p->character->variables.count;
    sinew_status status =
        sinew_prepare_spend(p, sinew_prepare_copy_cost(modifier) + names * SINEW_NAME_COST);
    if (status != SINEW_OK) {
        return status;
    }
    sinew_instance *instance = NULL;
    if (sinew_workspace_reserve_scratch(&world->context.workspace, &world->allocator, modifier)) {
        instance = sinew_instance_create(&world->context.pool, modifier);
    }
    if (!instance) {
        return sinew_out_of_memory(p->error);
    }
    status = attach_bindings(p, instance);
    if (status == SINEW_OK) {
        status = attach_overrides(p, instance);
    }
    if (status == SINEW_OK) {
        status = attach_properties(p, instance, had);
    }
    if (status != SINEW_OK) {
        sinew_instance_retire(&world->context.pool, instance);
        return status;
    }
    *created = instance;
    return SINEW_OK;
}

static sinew_status add(sinew_preparer *p, sinew_change change, const sinew_modifier *modifier)
{
    const sinew_stack *stack = &p->pending.stack;
    const char *name = modifier->header.name;
    if (stack->count == SINEW_MAX_MODIFIERS) {
        return sinew_fail(p->error, SINEW_LIMIT, NULL, "a stack may hold %d modifiers at most",
                          SINEW_MAX_MODIFIERS);
    }
    if (sinew_stack_find(stack, name, NULL) >= 0) {
        return sinew_fail(p->error, SINEW_EXISTS, NULL, "two modifiers are named \"%s\"", name);
    }
    if (!sinew_character_reserve_stacks(&p->world->context, p->character, stack->count + 1)) {
        return sinew_out_of_memory(p->error);
    }
    sinew_status status = sinew_prepare_instance(p, modifier, NULL, &change.instance);
    return status == SINEW_OK ? sinew_prepare_push(p, &change)
                              : sinew_fail_within(p->error, status, "%s", name);
}

static bool is_in_stack(const void *stack, const char *name)
{
    return sinew_stack_find(stack, name, NULL) >= 0;
}

sinew_status sinew_prepare_insert(sinew_preparer *p, const sinew_insert_event *insert)
{
    int count = (int)p->pending.stack.count;
    sinew_modifier_def def;
    sinew_status status = sinew_fail_within(
        p->error, SINEW_READ_SIZED(&def, insert->modifier, 0, p->error), "modifier");
    if (status == SINEW_OK) {
        status = sinew_check_range(insert->index, -1, count, "index", p->error);
    }
    const sinew_modifier *modifier = NULL;
    char name[SINEW_MAX_NAME + 1];
    if (status == SINEW_OK) {
        sinew_modifier_name_apart(&def, name, is_in_stack, &p->pending.stack);
        sinew_clip_scope clips = {.table = &p->world->definitions[SINEW_DEFINITION_CLIP]};
        status = sinew_modifier_compile(&p->world->allocator, &p->world->registry,
                                        &p->pending.profile->target, &clips, &def, &modifier,
                                        p->budget, p->error);
    }
    if (status == SINEW_OK) {
        sinew_change change = {SINEW_CHANGE_INSERT, insert->index < 0 ? count : insert->index};
        status = add(p, change, modifier);
    }
    sinew_drop(modifier);
    return status;
}

sinew_status sinew_prepare_declarations(sinew_world *world, sinew_character *character,
                                        const sinew_profile *profile, sinew_error *error)
{
    size_t names =
        profile->variable_count * (character->variables.count + profile->variable_count) / 2;
    sinew_status status = sinew_cost_budget_spend(&world->budget, names * SINEW_NAME_COST, error);
    for (size_t i = 0; status == SINEW_OK && i < profile->variable_count; i++) {
        status = sinew_variables_declare(&character->variables, &world->allocator,
                                         &profile->variables[i], error);
    }
    return status;
}

sinew_status sinew_prepare_swap(sinew_preparer *p, const sinew_profile *profile, double fade)
{
    sinew_world *world = p->world;
    sinew_character *character = p->character;
    if (!sinew_same_rigs(&profile->target, &character->profile->target)) {
        return sinew_fail(p->error, SINEW_INVALID, "profile", "\"%s\" is for another rig",
                          profile->header.name);
    }
    sinew_status status = sinew_prepare_declarations(world, character, profile, p->error);
    if (status == SINEW_OK &&
        profile->hitbox_count > (character->history ? character->history->stride : 0)) {
        status = sinew_prepare_spend(p, world->context.histories.ticks *
                                            (MOMENT_COST + profile->hitbox_count * CAPSULE_COST));
    }
    if (status == SINEW_OK &&
        !sinew_history_reserve(&world->context.histories, &world->allocator, &character->history,
                               character->output.character, profile->hitbox_count)) {
        status = sinew_out_of_memory(p->error);
    }
    if (status == SINEW_OK) {
        status = sinew_prepare_push(
            p, &(sinew_change){SINEW_CHANGE_SWAP, .profile = sinew_retain(profile),
                               .fade_ticks = fade * world->context.tick_rate});
    }
    for (size_t i = 0; status == SINEW_OK && i < profile->modifier_count; i++) {
        status = add(p, (sinew_change){SINEW_CHANGE_SWAP_INSERT, (int)i}, profile->stack[i]);
        sinew_fail_within(p->error, status, "stack");
    }
    return status;
}

/* Gives the new instance a control for each of old's whose setting is still there. */
static sinew_status mirror_controls(sinew_preparer *p, sinew_instance *instance,
                                    const sinew_instance *old, sinew_setting_list edits)
{
    for (size_t i = 0; i < old->control_count; i++) {
        sinew_control *control;
        sinew_status status = sinew_instance_control(instance, &p->world->allocator,
                                                     old->controls[i].path, &control, NULL);
        if (status == SINEW_NO_MEMORY) {
            return sinew_out_of_memory(p->error);
        }
        if (status == SINEW_OK) {
            control->edited = sinew_setting_list_covers(edits, control->path);
        }
    }
    return SINEW_OK;
}

sinew_status sinew_prepare_rebuild(sinew_preparer *p, int index, const sinew_set_event *set)
{
    const sinew_instance *old = p->pending.stack.items[index];
    sinew_arena arena = {.allocator = p->world->allocator};
    sinew_setting_list edits;
    const sinew_modifier *modifier = NULL;
    sinew_instance *instance = NULL;
    sinew_status status =
        sinew_setting_list_make(&edits, &arena, (sinew_setting_list){0}, set->settings,
                                set->setting_count, p->budget, p->error);
    if (status == SINEW_OK) {
        status = sinew_modifier_edit(&p->world->allocator, old->modifier,
                                     &p->world->definitions[SINEW_DEFINITION_CLIP], edits,
                                     &modifier, p->budget, p->error);
    }
    if (status == SINEW_OK) {
        status = sinew_prepare_instance(p, modifier, old->properties, &instance);
    }
    if (status == SINEW_OK) {
        status = sinew_prepare_spend(p, old->control_count * MIRRORED_CONTROL_COST);
    }
    if (status == SINEW_OK) {
        status = mirror_controls(p, instance, old, edits);
    }
    /* Which controls the edit overrules depends on its paths, so the state hash needs them. */
    sinew_change change = {SINEW_CHANGE_REPLACE, index, .instance = instance,
                           .number = SINEW_HASH_START};
    for (size_t i = 0; status == SINEW_OK && i < edits.count; i++) {
        sinew_hash_text(&change.number, edits.settings[i].path);
    }
    sinew_drop(modifier);
    sinew_arena_free(&arena);
    if (status != SINEW_OK) {
        sinew_instance_retire(&p->world->context.pool, instance);
        return status;
    }
    return sinew_prepare_push(p, &change);
}
