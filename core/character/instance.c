#include "character/instance.h"

#include "settings/row.h"

#include <string.h>

enum { MAX_SPARES = 64 };

/* State follows the instance in one block, as tuning follows the settings in another. */
static size_t header_size(void)
{
    return sinew_align(sizeof(sinew_instance), SINEW_ALIGNMENT);
}

static size_t tuning_offset(const sinew_modifier *modifier)
{
    return sinew_align(modifier->block.size, SINEW_ALIGNMENT);
}

static void destroy(const sinew_allocator *allocator, sinew_instance *instance)
{
    sinew_release(allocator, instance->own, instance->own_capacity, 1);
    sinew_release(allocator, instance->controls, instance->control_capacity, sizeof(sinew_control));
    sinew_release(allocator, instance, header_size() + instance->state_capacity, 1);
}

void sinew_instance_pool_close(sinew_instance_pool *pool)
{
    while (pool->spares) {
        sinew_instance *spare = pool->spares;
        pool->spares = spare->next_spare;
        destroy(pool->allocator, spare);
    }
}

static sinew_instance *take_spare(sinew_instance_pool *pool, const sinew_modifier *modifier)
{
    for (sinew_instance **link = &pool->spares; *link; link = &(*link)->next_spare) {
        sinew_instance *spare = *link;
        if (spare->spare_type == modifier->type && spare->state_capacity == modifier->state.size) {
            *link = spare->next_spare;
            pool->count--;
            return spare;
        }
    }
    return NULL;
}

sinew_instance *sinew_instance_create(sinew_instance_pool *pool, const sinew_modifier *modifier)
{
    sinew_instance *instance = take_spare(pool, modifier);
    if (!instance) {
        instance = sinew_allocate(pool->allocator, header_size() + modifier->state.size, 1);
    }
    if (instance) {
        *instance = (sinew_instance){
            .modifier = sinew_retain(modifier),
            .settings = modifier->block.bytes,
            .tuning = modifier->tuning,
            .own = instance->own,
            .own_capacity = instance->own_capacity,
            .controls = instance->controls,
            .control_capacity = instance->control_capacity,
            .state = (char *)instance + header_size(),
            .state_capacity = modifier->state.size,
        };
    }
    return instance;
}

void sinew_instance_retire(sinew_instance_pool *pool, sinew_instance *instance)
{
    if (!instance) {
        return;
    }
    instance->spare_type = instance->modifier->type;
    sinew_drop(instance->modifier);
    sinew_drop(instance->properties);
    if (pool->count == MAX_SPARES) {
        destroy(pool->allocator, instance);
        return;
    }
    instance->next_spare = pool->spares;
    pool->spares = instance;
    pool->count++;
}

static bool owns(const sinew_instance *instance)
{
    return instance->settings == instance->own;
}

static void fill_own(sinew_instance *instance, const char *settings, const void *tuning)
{
    const sinew_modifier *modifier = instance->modifier;
    char *own_tuning = instance->own + tuning_offset(modifier);
    sinew_setting_block_copy(&modifier->block, instance->own, settings);
    memcpy(own_tuning, tuning, modifier->tuning_size);
    instance->settings = instance->own;
    instance->tuning = own_tuning;
}

bool sinew_instance_own(sinew_instance *instance, const sinew_allocator *allocator)
{
    if (owns(instance)) {
        return true;
    }
    const sinew_modifier *modifier = instance->modifier;
    size_t size = tuning_offset(modifier) + modifier->tuning_size;
    if (!sinew_reserve(allocator, &instance->own, &instance->own_capacity, size, 1)) {
        return false;
    }
    fill_own(instance, modifier->block.bytes, modifier->tuning);
    return true;
}

/* ---- Controls ---- */

static size_t place_of_control(const sinew_instance *instance, size_t offset)
{
    size_t low = 0, high = instance->control_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sinew_slot_offset(instance->controls[middle].slot) < offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sinew_control *sinew_instance_control_at(const sinew_instance *instance, size_t offset)
{
    size_t place = place_of_control(instance, offset);
    bool found = place < instance->control_count &&
                 sinew_slot_offset(instance->controls[place].slot) == offset;
    return found ? &instance->controls[place] : NULL;
}

static bool reserve_controls(sinew_instance *instance, const sinew_allocator *allocator,
                             size_t count)
{
    return sinew_reserve(allocator, &instance->controls, &instance->control_capacity, count,
                         sizeof(sinew_control));
}

sinew_status sinew_instance_control(sinew_instance *instance, const sinew_allocator *allocator,
                                    const char *path, sinew_control **control, sinew_error *error)
{
    sinew_slot slot;
    sinew_status status = sinew_setting_block_find_live(
        instance->settings, instance->modifier->type, path, &slot, error);
    if (status != SINEW_OK) {
        return status;
    }
    *control = sinew_instance_control_at(instance, sinew_slot_offset(slot));
    if (*control) {
        return SINEW_OK;
    }
    if (!sinew_instance_own(instance, allocator) ||
        !reserve_controls(instance, allocator, instance->control_count + 1)) {
        return sinew_out_of_memory(error);
    }
    size_t place = place_of_control(instance, sinew_slot_offset(slot));
    *control = &instance->controls[place];
    memmove(*control + 1, *control, (instance->control_count++ - place) * sizeof **control);
    **control = (sinew_control){.slot = slot, .variable = SINEW_NO_VARIABLE};
    memcpy((*control)->path, path, strlen(path) + 1);
    return SINEW_OK;
}

/* False if the row cannot take the value, as with a zero direction. */
static bool write_slot(sinew_instance *instance, sinew_slot slot, const sinew_value *value)
{
    sinew_store_context store = {.clamps = true};
    bool stored = true;
    if (value->kind != SINEW_VALUE_NONE) {
        stored = sinew_row_store(slot.row, instance->own + slot.holder, value, &store) == SINEW_OK;
    } else if (slot.row->presence) {
        sinew_row_clear(slot.row, instance->own + slot.holder, &store);
    } else {
        stored = false;
    }
    instance->needs_tuning |= store.changed && sinew_slot_offset(slot) >= SINEW_TYPE_SETTINGS;
    return stored;
}

/* Lowest first: the modifier's defaults, the property set, its own settings, set and tweens. */
static void derive_settings(sinew_instance *instance)
{
    const sinew_modifier *modifier = instance->modifier;
    const sinew_properties *shared = sinew_property_set_for(instance->properties, modifier->type);
    fill_own(instance, modifier->block.bytes, modifier->tuning);
    instance->stale = instance->needs_tuning = false;
    for (size_t i = 0; shared && i < shared->count; i++) {
        const sinew_setting *setting = &shared->items[i].setting;
        if (!sinew_setting_list_gives(modifier->setting_list, setting->path)) {
            write_slot(instance, shared->items[i].slot, &setting->value);
        }
    }
    for (size_t i = 0; i < instance->control_count; i++) {
        sinew_control *control = &instance->controls[i];
        control->following = false;
        if (control->value.kind != SINEW_VALUE_NONE) {
            write_slot(instance, control->slot, &control->value);
        }
    }
}

static void put_value(sinew_instance *instance, sinew_control *control, const sinew_value *value)
{
    control->value = *value;
    if (!control->following) {
        write_slot(instance, control->slot, value);
    }
}

void sinew_instance_set(sinew_instance *instance, sinew_control *control, const sinew_value *value)
{
    control->tween.running = false;
    put_value(instance, control, value);
}

void sinew_instance_bind(sinew_instance *instance, sinew_control *control, int variable)
{
    if (variable != control->variable) {
        control->variable = variable;
        control->rebound = true;
        instance->stale = true;
    }
}

void sinew_instance_tween(sinew_instance *instance, sinew_control *control, sinew_tween tween)
{
    /* A binding hides the tween, which starts from what lies beneath it. */
    if (instance->stale || control->following) {
        derive_settings(instance);
    }
    sinew_value now = sinew_row_read(control->slot.row, instance->own + control->slot.holder, NULL);
    tween.from = now.kind == SINEW_VALUE_NUMBER ? now.number : tween.to;
    control->tween = tween;
}

static const sinew_control *control_named(const sinew_instance *instance, const char *path)
{
    sinew_slot slot;
    if (sinew_setting_block_find(instance->settings, instance->modifier->type, path, &slot, NULL) !=
        SINEW_OK) {
        return NULL;
    }
    return sinew_instance_control_at(instance, sinew_slot_offset(slot));
}

static const char *set_name(const sinew_instance *instance)
{
    return instance->properties ? instance->properties->header.name : "";
}

void sinew_instance_inherit(sinew_instance *instance, const sinew_instance *old, bool edits)
{
    const sinew_state_shape *shape = &instance->modifier->state, *old_shape = &old->modifier->state;
    if (instance->modifier->type != old->modifier->type) {
        return;
    }
    instance->fading = old->fading;
    instance->first_cue = old->first_cue;
    /* As in WiggleBone, editing a property set keeps the motion, but taking another restarts it. */
    bool takes_another_set = edits && strcmp(set_name(instance), set_name(old)) != 0;
    instance->running = old->running && shape->key == old_shape->key && !takes_another_set;
    if (instance->running) {
        sinew_state_transfer(shape, instance->state, old_shape, old->state);
    }
    for (size_t i = 0; i < instance->control_count; i++) {
        sinew_control *control = &instance->controls[i];
        const sinew_control *was = control_named(old, control->path);
        if (edits && was) {
            control->variable = was->variable;
            control->value = control->edited ? (sinew_value)SINEW_NONE : was->value;
            control->tween = control->edited ? (sinew_tween){0} : was->tween;
        }
        control->edited = false;
        control->rebound = was ? was->rebound || was->variable != control->variable
                               : control->variable != SINEW_NO_VARIABLE;
        instance->stale = true;
    }
}

/* ---- The start of a tick ---- */

void sinew_instance_advance(sinew_instance *instance, double ticks)
{
    if (instance->stale) {
        derive_settings(instance);
    }
    for (size_t i = 0; i < instance->control_count; i++) {
        sinew_control *control = &instance->controls[i];
        if (!control->tween.running) {
            continue;
        }
        put_value(instance, control,
                  &(sinew_value)SINEW_NUMBER(sinew_tween_advance(&control->tween, ticks)));
        sinew_control *active =
            sinew_instance_control_at(instance, offsetof(sinew_common_settings, active));
        if (!control->tween.running && control->tween.then_deactivate && active) {
            sinew_instance_set(instance, active, &(sinew_value)SINEW_BOOL(false));
        }
    }
}

/* False if a setting has lost its variable's value, and must fall back on what lies beneath. */
static bool follow_variables(sinew_instance *instance, const sinew_variables *variables)
{
    bool whole = true;
    for (size_t i = 0; i < instance->control_count; i++) {
        sinew_control *control = &instance->controls[i];
        if (control->variable != SINEW_NO_VARIABLE) {
            bool following =
                write_slot(instance, control->slot, &variables->items[control->variable].value);
            whole = whole && (following || !control->following);
            control->following = following;
        }
    }
    return whole;
}

void sinew_instance_read_bindings(sinew_instance *instance, const sinew_variables *variables)
{
    if (!follow_variables(instance, variables)) {
        derive_settings(instance);
        follow_variables(instance, variables);
    }
    const sinew_modifier *modifier = instance->modifier;
    if (instance->needs_tuning && modifier->type->tune) {
        modifier->type->tune(instance->own + SINEW_TYPE_SETTINGS, modifier->plan,
                             sinew_tick_seconds(modifier->target.tick_rate),
                             instance->own + tuning_offset(modifier));
    }
    instance->needs_tuning = false;
}

void sinew_instance_refresh(sinew_instance *instance, const sinew_variables *variables)
{
    if (instance->stale) {
        derive_settings(instance);
    }
    sinew_instance_read_bindings(instance, variables);
}

/* ---- Copying ---- */

bool sinew_instance_reserve_copy(sinew_instance *to, const sinew_instance *from,
                                 const sinew_allocator *allocator)
{
    return (!owns(from) || sinew_instance_own(to, allocator)) &&
           reserve_controls(to, allocator, from->control_count);
}

void sinew_instance_copy(sinew_instance *to, const sinew_instance *from)
{
    sinew_assign(&to->properties, from->properties);
    if (owns(from)) {
        fill_own(to, from->settings, from->tuning);
    } else {
        to->settings = from->settings;
        to->tuning = from->tuning;
    }
    to->stale = from->stale;
    to->needs_tuning = from->needs_tuning;
    to->control_count = from->control_count;
    if (from->control_count > 0) {
        memcpy(to->controls, from->controls, from->control_count * sizeof *to->controls);
    }
    memcpy(to->override_variables, from->override_variables, sizeof to->override_variables);
    to->running = from->running;
    to->fading = from->fading;
    memcpy(to->state, from->state, from->modifier->state.size);
}
