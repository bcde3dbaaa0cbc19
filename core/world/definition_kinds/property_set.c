/* How a world takes, stores and gives back property sets. */

#include "world/character_cost.h"
#include "world/definition_type.h"
#include "world/event_prepare.h"

/* A set may raise the effort of every modifier that uses it. */
static sinew_status check_costs(sinew_world *world, const sinew_property_set *set,
                                sinew_error *error)
{
    sinew_status status = SINEW_OK;
    sinew_cost all = 0;
    for (size_t i = 0; status == SINEW_OK && i < world->characters.count; i++) {
        sinew_character *character = world->characters.items[i];
        sinew_character_costs costs = sinew_costs_estimate(character, set);
        all += costs.tick;
        /* It is gone over three times: now, to take the set, and to be counted again. */
        status = sinew_cost_budget_spend(&world->budget, 3 * sinew_prepare_cost(character), error);
        if (status == SINEW_OK) {
            costs.backlog = 0; /* A set adds nothing to that. */
            status =
                sinew_cost_budget_check_character(&world->budget, &character->costs, &costs, error);
        }
    }
    return status == SINEW_OK
               ? sinew_cost_budget_check_world(&world->budget, world->characters.cost, all, error)
               : status;
}

static sinew_status build(sinew_world *world, const void *def, const void **built,
                          sinew_error *error)
{
    const sinew_property_set *set;
    sinew_status status = sinew_property_set_build(&world->allocator, &world->registry, def, &set,
                                                   &world->budget, error);
    if (status != SINEW_OK) {
        return status;
    }
    *built = set;
    const sinew_property_set *old = sinew_name_table_find(
        &world->definitions[SINEW_DEFINITION_PROPERTY_SET], set->header.name, NULL, NULL);
    if (old && !sinew_property_set_for(set, old->type)) {
        return sinew_fail(error, SINEW_INVALID, "type", "the property set \"%s\" is for %s, not %s",
                          set->header.name, old->type->name, set->type->name);
    }
    return check_costs(world, set, error);
}

static void offer_property_set(const void *context, sinew_instance *instance)
{
    if (sinew_property_set_replaces(context, instance->properties)) {
        sinew_assign(&instance->properties, context);
        instance->stale = true;
    }
}

static void after_put(sinew_world *world, const void *set)
{
    for (size_t i = 0; i < world->characters.count; i++) {
        sinew_character_visit(world->characters.items[i], offer_property_set, set);
        sinew_costs_update(world, world->characters.items[i]);
    }
}

static sinew_property_set_def definition_of(const sinew_property_set *set)
{
    return (sinew_property_set_def){sizeof(sinew_property_set_def), set->header.name,
                                    set->type->name, set->setting_list.settings,
                                    set->setting_list.count};
}

static const void *archive(sinew_archive *a, const void *object)
{
    const sinew_property_set *set = object;
    sinew_property_set_def def = set ? definition_of(set) : (sinew_property_set_def){sizeof def};
    sinew_archive_text(a, &def.name);
    sinew_archive_text(a, &def.type);
    sinew_archive_settings(a, &def.settings, &def.setting_count);
    if (sinew_archive_reads(a)) {
        sinew_archive_check(a, sinew_property_set_build(&a->world->allocator, &a->world->registry,
                                                        &def, &set, NULL, a->error));
    }
    return set;
}

static bool is_first_user(const sinew_stack *stack, size_t index)
{
    size_t first = 0;
    while (stack->items[first]->properties != stack->items[index]->properties) {
        first++;
    }
    return first == index;
}

static void add_to_blueprint(sinew_blueprint *blueprint)
{
    const sinew_stack *stack = &blueprint->character->stack;
    sinew_property_set_def *defs = sinew_blueprint_allocate(blueprint, stack->count, sizeof *defs);
    for (size_t i = 0; defs && i < stack->count; i++) {
        if (stack->items[i]->properties && is_first_user(stack, i)) {
            defs[i] = definition_of(stack->items[i]->properties);
            sinew_blueprint_add(blueprint, (sinew_command){SINEW_COMMAND_PUT_PROPERTY_SET,
                                                           .put_property_set = &defs[i]});
        }
    }
}

const sinew_definition_type sinew_property_set_kind = {
    .noun = "property set",
    .put_command = SINEW_COMMAND_PUT_PROPERTY_SET,
    .drop_command = SINEW_COMMAND_DROP_PROPERTY_SET,
    .build = build,
    .after_put = after_put,
    .archive = archive,
    .add_to_blueprint = add_to_blueprint,
};
