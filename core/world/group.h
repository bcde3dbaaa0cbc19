/* Runs a batch's frames. Neighbours whose characters share a modifier that can step several at
 * once, or whose frames are in skeleton space, run as a group, tick by tick. No result depends on
 * who is in a group. */
#ifndef SINEW_CORE_WORLD_GROUP_H
#define SINEW_CORE_WORLD_GROUP_H

#include "world/world.h"

/* The character of a frame that is yet to be read, or NULL. The first must have been read. */
static inline sinew_character *sinew_batch_peek(const sinew_world *world, const sinew_batch *batch,
                                                size_t index)
{
    if (index >= batch->frame_count) {
        return NULL;
    }
    const char *frame = (const char *)batch->frames + index * batch->frames->size;
    const sinew_character_id *id = (const void *)(frame + offsetof(sinew_frame, character));
    return sinew_character_table_find(&world->characters, *id, NULL);
}

/* Makes workspaces for a batch that has been prepared. Without the memory, its groups are smaller.
 */
void sinew_group_reserve(sinew_world *world, const sinew_batch *batch);

/* Runs one tick of each frame of the next group, and returns the cost. A new group is no larger
 * than that much allows, but has at least one frame. */
sinew_cost sinew_group_run(sinew_world *world, sinew_cost allowed);

#endif
