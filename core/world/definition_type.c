#include "world/definition_type.h"

#define ADDRESS_OF_KIND(name, NAME) &sinew_##name##_kind,
const sinew_definition_type *const sinew_definition_types[] = {
    SINEW_EACH_DEFINITION_KIND(ADDRESS_OF_KIND)};

sinew_definition_index sinew_definition_index_of(sinew_command_kind command)
{
    sinew_definition_index kind = 0;
    while (kind < SINEW_DEFINITION_KINDS && sinew_definition_types[kind]->put_command != command &&
           sinew_definition_types[kind]->drop_command != command) {
        kind++;
    }
    return kind;
}

sinew_status sinew_definition_apply(sinew_world *world, sinew_definition_index kind,
                                    const sinew_command *command, sinew_error *error)
{
    const sinew_definition_type *type = sinew_definition_types[kind];
    sinew_name_table *table = &world->definitions[kind];
    if (command->kind == type->drop_command) {
        return sinew_name_table_drop(table, command->drop, error);
    }
    const void *built = NULL;
    /* Every put's pointer shares its place in the union with put_rig. */
    sinew_status status = type->build(world, command->put_rig, &built, error);
    if (status == SINEW_OK) {
        status = sinew_name_table_put(table, &world->allocator, built, error);
    }
    if (status == SINEW_OK && type->after_put) {
        type->after_put(world, built);
    }
    sinew_drop(built);
    return status;
}

const void *sinew_archive_definition(sinew_archive *a, sinew_definition_index kind,
                                     const void *object)
{
    sinew_archive_objects *seen = &a->definitions[kind];
    return sinew_archive_refer(a, seen, &object)
               ? sinew_archive_adopt(a, seen, sinew_definition_types[kind]->archive(a, object))
               : object;
}
