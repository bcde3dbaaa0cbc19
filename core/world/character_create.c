/* Makes a character of a profile, by the same path as a swap to that profile. */

#include "world/event_prepare.h"

/* Enough for a frame's variables, those of the one before, and a few events. */
static size_t usual_queue_length(const sinew_profile *profile)
{
    return 2 * profile->variable_count + 8;
}

sinew_status sinew_character_create(sinew_world *world, sinew_character_id id,
                                    const sinew_profile *profile, sinew_character **created,
                                    sinew_error *error)
{
    sinew_character *character = sinew_character_allocate(&world->context, id, profile);
    if (!character) {
        return sinew_out_of_memory(error);
    }
    sinew_change_queue *queue = &character->queue;
    sinew_status status = sinew_reserve(&world->allocator, &queue->changes, &queue->capacity,
                                        usual_queue_length(profile), sizeof *queue->changes)
                              ? sinew_prepare_profile(world, character, profile, error)
                              : sinew_out_of_memory(error);
    if (status != SINEW_OK) {
        sinew_character_destroy(&world->context, character);
        return status;
    }
    sinew_character_commit(character);
    sinew_changes_apply(character, &world->context.pool);
    sinew_change_queue_discard_due(queue);
    for (size_t i = 0; i < character->stack.count; i++) {
        sinew_instance *instance = character->stack.items[i];
        sinew_instance_refresh(instance, &character->variables);
        instance->first_cue = 0;
    }
    *created = character;
    return SINEW_OK;
}
