#include "world/blueprint.h"

#include "world/definition_type.h"

void *sinew_blueprint_allocate(sinew_blueprint *blueprint, size_t count, size_t size)
{
    void *items = sinew_arena_allocate(&blueprint->arena, count + 1, size);
    blueprint->has_failed |= !items;
    return items;
}

void sinew_blueprint_add(sinew_blueprint *blueprint, sinew_command command)
{
    if (sinew_reserve(&blueprint->world->allocator, &blueprint->commands, &blueprint->capacity,
                      blueprint->count + 1, sizeof command)) {
        blueprint->commands[blueprint->count++] = command;
    } else {
        blueprint->has_failed = true;
    }
}

sinew_status sinew_character_blueprint(const sinew_world *world, sinew_character_id character,
                                       sinew_command_visitor *visit, void *context,
                                       sinew_error *error)
{
    const sinew_character *found = sinew_character_table_find(&world->characters, character, error);
    if (!found) {
        return SINEW_NOT_FOUND;
    }
    sinew_blueprint blueprint = {world, found, {world->allocator}};
    for (size_t kind = 0; kind < SINEW_DEFINITION_KINDS; kind++) {
        if (sinew_definition_types[kind]->add_to_blueprint) {
            sinew_definition_types[kind]->add_to_blueprint(&blueprint);
        }
    }
    sinew_wind wind = world->context.wind;
    wind.size = sizeof wind;
    sinew_blueprint_add(&blueprint, (sinew_command){SINEW_COMMAND_WIND, .wind = &wind});
    for (size_t i = 0; !blueprint.has_failed && i < blueprint.count; i++) {
        visit(context, &blueprint.commands[i]);
    }
    sinew_release(&world->allocator, blueprint.commands, blueprint.capacity, sizeof(sinew_command));
    sinew_arena_free(&blueprint.arena);
    return blueprint.has_failed ? sinew_out_of_memory(error) : SINEW_OK;
}
