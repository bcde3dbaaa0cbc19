/* The events that write settings: set, bind and tween. */

#include "base/check.h"
#include "settings/row.h"
#include "world/event_prepare.h"

enum { LOOK_UP_COST = 300, MOVED_CONTROL_COST = 6 };

sinew_status sinew_prepare_control(sinew_preparer *p, sinew_instance *instance, const char *path,
                                   sinew_control **control)
{
    size_t count = instance->control_count;
    sinew_status status =
        sinew_instance_control(instance, &p->world->allocator, path, control, p->error);
    sinew_cost cost = LOOK_UP_COST;
    if (status == SINEW_OK && instance->control_count > count) {
        /* The first takes a copy of the settings, and each moves those after it. */
        cost += count == 0 ? sinew_prepare_copy_cost(instance->modifier) : 0;
        cost += (count - (size_t)(*control - instance->controls)) * MOVED_CONTROL_COST;
    }
    return status == SINEW_OK ? sinew_prepare_spend(p, cost) : status;
}

sinew_status sinew_prepare_binding(sinew_preparer *p, sinew_instance *instance,
                                   sinew_binding binding, sinew_control **control, int *variable)
{
    sinew_status status = sinew_prepare_control(p, instance, binding.path, control);
    *variable = SINEW_NO_VARIABLE;
    if (status != SINEW_OK || !binding.variable) {
        return status;
    }
    const sinew_variables *variables = &p->character->variables;
    *variable = sinew_variables_find(variables, binding.variable, binding.path, p->error);
    if (*variable == SINEW_NO_VARIABLE) {
        return SINEW_NOT_FOUND;
    }
    const sinew_row *row = (*control)->slot.row;
    sinew_value_kind kind = variables->items[*variable].kind;
    if (!sinew_row_can_follow(row, kind)) {
        return sinew_fail(p->error, SINEW_INVALID, binding.path, "takes %s, but \"%s\" is %s",
                          sinew_value_kind_name(sinew_row_value_kind(row)), binding.variable,
                          sinew_value_kind_name(kind));
    }
    return sinew_prepare_spend(p, (sinew_cost)*variable * SINEW_NAME_COST);
}

static bool is_all_live(const sinew_instance *instance, const sinew_set_event *set)
{
    for (size_t i = 0; i < set->setting_count; i++) {
        const sinew_setting *setting = &set->settings[i];
        sinew_slot slot;
        if (setting->value.kind == SINEW_VALUE_NONE ||
            sinew_setting_block_find_live(instance->settings, instance->modifier->type,
                                          setting->path, &slot, NULL) != SINEW_OK) {
            return false;
        }
    }
    return true;
}

static sinew_status prepare_live_set(sinew_preparer *p, int index, const sinew_setting *setting)
{
    sinew_control *control;
    sinew_status status =
        sinew_prepare_control(p, p->pending.stack.items[index], setting->path, &control);
    if (status != SINEW_OK) {
        return status;
    }
    status = sinew_row_store(control->slot.row, NULL, &setting->value,
                             &(sinew_store_context){.error = p->error});
    if (status != SINEW_OK) {
        return sinew_fail_within(p->error, status, "%s", setting->path);
    }
    return sinew_prepare_push(
        p, &(sinew_change){SINEW_CHANGE_SET, index, sinew_slot_offset(control->slot),
                           .value = sinew_row_spell_out(control->slot.row, setting->value)});
}

sinew_status sinew_prepare_set(sinew_preparer *p, const sinew_set_event *set)
{
    int index = sinew_prepare_find(p, set->modifier);
    if (index < 0) {
        return SINEW_NOT_FOUND;
    }
    sinew_status status =
        sinew_check_count(set->setting_count, set->settings, SIZE_MAX, "settings", p->error);
    if (status == SINEW_OK && !is_all_live(p->pending.stack.items[index], set)) {
        status = sinew_prepare_rebuild(p, index, set);
    } else {
        for (size_t i = 0; status == SINEW_OK && i < set->setting_count; i++) {
            status = prepare_live_set(p, index, &set->settings[i]);
        }
    }
    return sinew_fail_within(p->error, status, "%s", set->modifier);
}

sinew_status sinew_prepare_bind(sinew_preparer *p, const sinew_bind_event *bind)
{
    sinew_change change = {SINEW_CHANGE_BIND, sinew_prepare_find(p, bind->modifier)};
    if (change.index < 0) {
        return SINEW_NOT_FOUND;
    }
    sinew_control *control;
    sinew_status status =
        sinew_prepare_binding(p, p->pending.stack.items[change.index],
                              (sinew_binding){bind->path, bind->variable}, &control, &change.other);
    if (status != SINEW_OK) {
        return sinew_fail_within(p->error, status, "%s", bind->modifier);
    }
    change.offset = sinew_slot_offset(control->slot);
    return sinew_prepare_push(p, &change);
}

static sinew_status aim_tween_at_variable(sinew_preparer *p, const sinew_tween_event *tween,
                                          sinew_change *change)
{
    if (tween->modifier || tween->path || tween->then_deactivate) {
        return sinew_fail(p->error, SINEW_INVALID, "variable",
                          "a tween is of a variable or of a modifier's setting, not both");
    }
    const sinew_variables *variables = &p->character->variables;
    change->kind = SINEW_CHANGE_TWEEN_VARIABLE;
    change->index = sinew_variables_find(variables, tween->variable, "variable", p->error);
    if (change->index == SINEW_NO_VARIABLE) {
        return SINEW_NOT_FOUND;
    }
    if (variables->items[change->index].kind != SINEW_VALUE_NUMBER) {
        return sinew_fail(p->error, SINEW_INVALID, "variable", "\"%s\" is not a number",
                          tween->variable);
    }
    return sinew_check_range(tween->to, -SINEW_MAX_WORLD, SINEW_MAX_WORLD, "to", p->error);
}

static sinew_status aim_tween_at_setting(sinew_preparer *p, const sinew_tween_event *tween,
                                         sinew_change *change)
{
    change->index = sinew_prepare_find(p, tween->modifier);
    if (change->index < 0) {
        return SINEW_NOT_FOUND;
    }
    sinew_instance *instance = p->pending.stack.items[change->index];
    sinew_control *control;
    sinew_status status = SINEW_OK;
    if (tween->then_deactivate) {
        status = sinew_prepare_control(p, instance, "active", &control);
    }
    if (status == SINEW_OK) {
        status = sinew_prepare_control(p, instance, tween->path, &control);
    }
    if (status == SINEW_OK) {
        change->offset = sinew_slot_offset(control->slot);
        status =
            sinew_row_value_kind(control->slot.row) == SINEW_VALUE_NUMBER
                ? sinew_row_store(control->slot.row, NULL, &(sinew_value)SINEW_NUMBER(tween->to),
                                  &(sinew_store_context){.error = p->error})
                : sinew_fail(p->error, SINEW_INVALID, NULL, "only a number can be tweened");
        sinew_fail_within(p->error, status, "%s", tween->path);
    }
    return sinew_fail_within(p->error, status, "%s", tween->modifier);
}

sinew_status sinew_prepare_tween(sinew_preparer *p, const sinew_tween_event *tween)
{
    sinew_change change = {
        SINEW_CHANGE_TWEEN,
        .tween = {.running = true,
                  .then_deactivate = tween->then_deactivate,
                  .transition = (uint8_t)tween->transition,
                  .ease = (uint8_t)tween->ease,
                  .to = tween->to,
                  .duration = tween->duration * p->world->context.tick_rate},
    };
    sinew_status status =
        sinew_check_range(tween->duration, 0, SINEW_MAX_DURATION, "duration", p->error);
    if (status == SINEW_OK) {
        status = sinew_check_range(tween->transition, 0, SINEW_TRANSITION_SPRING, "transition",
                                   p->error);
    }
    if (status == SINEW_OK) {
        status = sinew_check_range(tween->ease, 0, SINEW_EASE_OUT_IN, "ease", p->error);
    }
    if (status == SINEW_OK) {
        status = tween->variable ? aim_tween_at_variable(p, tween, &change)
                                 : aim_tween_at_setting(p, tween, &change);
    }
    return status == SINEW_OK ? sinew_prepare_push(p, &change) : status;
}
