/* Snapshots: a character or a world as bytes, to send or to store.
 *
 * They hold named values in little-endian order, with a version and a checksum, so any machine and
 * any later release can restore them. Within one process, sinew_character_copy() is faster. */
#ifndef SINEW_SNAPSHOT_H
#define SINEW_SNAPSHOT_H

#include "world.h"

SINEW_BEGIN_DECLARATIONS

/* These three set *size to the snapshot's length. If that is more than capacity they give
 * SINEW_LIMIT, so a call with a capacity of 0 measures it. */

/* All that its state hash covers: its input, variables, edits, tweens, pending events and every
 * modifier's state. It names its profile, and leaves out the hit history. */
SINEW_API sinew_status sinew_character_snapshot(const sinew_world *world,
                                                sinew_character_id character, void *bytes,
                                                size_t capacity, size_t *size, sinew_error *error);

/* Everything: rules, definitions, places, wind, characters and their hit histories. */
SINEW_API sinew_status sinew_world_snapshot(const sinew_world *world, void *bytes, size_t capacity,
                                            size_t *size, sinew_error *error);

/* A world without its motion, at about a hundredth of the size: rules, definitions, wind, where
 * each piece is, and each character's root, stack, edits, variables and tweens, and the motions
 * that it is playing. Restored, the characters are in their rest poses and have no hit history, and
 * their next frames are first ones. */
SINEW_API sinew_status sinew_world_still(const sinew_world *world, void *bytes, size_t capacity,
                                         size_t *size, sinew_error *error);

/* A snapshot that is damaged, is of a later version, or needs a modifier type or a tick rate that
 * the world lacks is refused, and nothing changes. */

/* Makes the character of that id what the snapshot's was, creating it if need be. Its hit history
 * keeps what it had from before the snapshot's tick. The world must hold the snapshot's profile,
 * under any name, and a character that is there must be of that profile's rig. */
SINEW_API sinew_status sinew_character_restore(sinew_world *world, sinew_character_id character,
                                               const void *bytes, size_t size, sinew_error *error);

/* Takes a world's snapshot or its still. Replaces all that the world holds, and its frame_ticks and
 * history_seconds. */
SINEW_API sinew_status sinew_world_restore(sinew_world *world, const void *bytes, size_t size,
                                           sinew_error *error);

/* Clips' data and meshes are most of a world, and never change. One who saves often can keep them
 * in a store, so that a snapshot holds only a number for each. */
typedef struct sinew_snapshot_store {
    size_t size;
    /* For writing. 0: the store lacks it, so the snapshot holds it whole. */
    uint32_t (*number_of_clip)(void *context, const sinew_clip_def *clip);
    uint32_t (*number_of_mesh)(void *context, const sinew_mesh *mesh);
    /* For restoring. The world copies the data, and retains the mesh. NULL refuses the snapshot. */
    const void *(*clip_data)(void *context, uint32_t number, size_t *size);
    const sinew_mesh *(*mesh)(void *context, uint32_t number);
    void *context;
} sinew_snapshot_store;

/* A world's snapshot, or its still, that only sinew_world_restore_with() takes. That takes the
 * others too. */
SINEW_API sinew_status sinew_world_snapshot_with(const sinew_world *world,
                                                 const sinew_snapshot_store *store, bool is_still,
                                                 void *bytes, size_t capacity, size_t *size,
                                                 sinew_error *error);
SINEW_API sinew_status sinew_world_restore_with(sinew_world *world,
                                                const sinew_snapshot_store *store,
                                                const void *bytes, size_t size, sinew_error *error);

SINEW_END_DECLARATIONS

#endif
