#include "definitions/property_set.h"

#include "base/hash.h"
#include "modifiers/types.h"
#include "settings/row.h"
#include "support/sized.h"
#include "support/text.h"

#include <string.h>

static sinew_status find_slot(const sinew_modifier_type *type, const sinew_setting *setting,
                              sinew_slot *slot, sinew_error *error)
{
    sinew_status status = sinew_setting_block_find(NULL, type, setting->path, slot, error);
    if (status != SINEW_OK) {
        return status;
    }
    if (setting->value.kind == SINEW_VALUE_NONE ||
        (setting->value.kind == SINEW_VALUE_GROUP && slot->row->kind == SINEW_ROW_GROUP)) {
        slot->row = NULL;
        return SINEW_OK;
    }
    status = sinew_setting_block_find_live(NULL, type, setting->path, slot, error);
    if (status != SINEW_OK) {
        return status;
    }
    status =
        sinew_row_store(slot->row, NULL, &setting->value, &(sinew_store_context){.error = error});
    return sinew_fail_within(error, status, "%s", setting->path);
}

/* The two wiggles share their sets, as WiggleBone's two modes do. */
static const sinew_modifier_type *partner_of(const sinew_modifier_type *type)
{
    return type == &sinew_wiggle_rotation_type   ? &sinew_wiggle_position_type
           : type == &sinew_wiggle_position_type ? &sinew_wiggle_rotation_type
                                                 : NULL;
}

/* A setting that both types have may differ in its unit, so it keeps its ratio to the default. */
static sinew_value in_units_of(const sinew_row *to, const sinew_row *from, sinew_value value)
{
    if (to->kind == SINEW_ROW_NUMBER && to->initial[0] != from->initial[0]) {
        value.number = value.number * to->initial[0] / from->initial[0];
    }
    return value;
}

/* Gives a setting to each served type that has it. The first of them checks it. */
static sinew_status share_out(sinew_property_set *set, sinew_setting setting, sinew_error *error)
{
    const sinew_row *checked = NULL;
    for (size_t i = 0; i < SINEW_COUNT(set->served) && set->served[i].type; i++) {
        sinew_properties *served = &set->served[i];
        sinew_slot slot;
        if (sinew_setting_block_find(NULL, served->type, setting.path, &slot, NULL) != SINEW_OK) {
            continue;
        }
        if (!checked) {
            sinew_status status = find_slot(served->type, &setting, &slot, error);
            if (status != SINEW_OK || !slot.row) {
                return status;
            }
            checked = slot.row;
        }
        served->items[served->count++] =
            (sinew_property){{setting.path, in_units_of(slot.row, checked, setting.value)}, slot};
    }
    return checked ? SINEW_OK : find_slot(set->type, &setting, &(sinew_slot){0}, error);
}

static sinew_status fill(sinew_property_set *set, const sinew_property_set_def *def,
                         sinew_cost_budget *budget, sinew_error *error)
{
    sinew_arena *arena = &set->header.arena;
    sinew_status status =
        sinew_setting_list_make(&set->setting_list, arena, (sinew_setting_list){0}, def->settings,
                                def->setting_count, budget, error);
    if (status != SINEW_OK) {
        return status;
    }
    set->header.hash = sinew_hash_of_text(set->type->name);
    sinew_hash_settings(&set->header.hash, set->setting_list.settings, set->setting_list.count);
    set->served[0].type = set->type;
    set->served[1].type = partner_of(set->type);
    for (size_t i = 0; i < SINEW_COUNT(set->served); i++) {
        set->served[i].items =
            sinew_arena_allocate(arena, set->setting_list.count, sizeof(sinew_property));
        if (!set->served[i].items) {
            return sinew_out_of_memory(error);
        }
    }
    for (size_t i = 0; status == SINEW_OK && i < set->setting_list.count; i++) {
        status = share_out(set, set->setting_list.settings[i], error);
    }
    return status;
}

sinew_status sinew_property_set_build(const sinew_allocator *allocator,
                                      const sinew_registry *registry,
                                      const sinew_property_set_def *given,
                                      const sinew_property_set **set, sinew_cost_budget *budget,
                                      sinew_error *error)
{
    sinew_property_set_def def;
    sinew_status status = SINEW_READ_SIZED(&def, given, 0, error);
    if (status == SINEW_OK) {
        status = sinew_check_name(def.name, SINEW_MAX_NAME, "name", error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    sinew_property_set *built = sinew_refcounted_create(allocator, sizeof *built, def.name);
    if (!built) {
        return sinew_out_of_memory(error);
    }
    status = sinew_registry_find(registry, def.type, &built->type, error);
    if (status == SINEW_OK) {
        status = fill(built, &def, budget, error);
    }
    if (status != SINEW_OK) {
        sinew_drop(built);
        return sinew_fail_within(error, status, "property_sets.%s", def.name);
    }
    *set = built;
    return SINEW_OK;
}

const sinew_properties *sinew_property_set_for(const sinew_property_set *set,
                                               const sinew_modifier_type *type)
{
    for (size_t i = 0; set && i < SINEW_COUNT(set->served); i++) {
        if (set->served[i].type == type) {
            return &set->served[i];
        }
    }
    return NULL;
}

bool sinew_property_set_replaces(const sinew_property_set *set, const sinew_property_set *old)
{
    return old && sinew_property_set_for(set, old->type) &&
           strcmp(old->header.name, set->header.name) == 0;
}
