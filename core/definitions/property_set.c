#include "definitions/property_set.h"

#include "base/hash.h"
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
    sinew_slot *slots = sinew_arena_allocate(arena, set->setting_list.count, sizeof *slots);
    if (!slots) {
        return sinew_out_of_memory(error);
    }
    for (size_t i = 0; status == SINEW_OK && i < set->setting_list.count; i++) {
        status = find_slot(set->type, &set->setting_list.settings[i], &slots[i], error);
    }
    set->slots = slots;
    set->header.hash = sinew_hash_of_text(set->type->name);
    sinew_hash_settings(&set->header.hash, set->setting_list.settings, set->setting_list.count);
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

bool sinew_property_set_replaces(const sinew_property_set *set, const sinew_property_set *old)
{
    return set && old && old->type == set->type && strcmp(old->header.name, set->header.name) == 0;
}
