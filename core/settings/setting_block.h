/* A modifier's settings as C structs, in one block: the common ones, the type's own, then the
 * items of their lists. One block is cheap to copy for a character that changes a setting. */
#ifndef SINEW_CORE_SETTINGS_SETTING_BLOCK_H
#define SINEW_CORE_SETTINGS_SETTING_BLOCK_H

#include <sinew/modifier.h>

#include "settings/common_settings.h"
#include "settings/setting_list.h"

/* Where the type's own settings begin. */
enum { SINEW_TYPE_SETTINGS = 64 };
_Static_assert(sizeof(sinew_common_settings) <= SINEW_TYPE_SETTINGS,
               "the common settings must fit");

typedef struct sinew_setting_block {
    char *bytes;
    size_t size;
    const size_t *lists; /* The offset of each list that points into the block. */
    size_t list_count;
    uint64_t bone_hash;         /* Of the bones that the settings name. */
    size_t bone_count, deepest; /* How many those are, and the greatest of their depths. */
    size_t live_count;
} sinew_setting_block;

/* Checks a setting list against the tables and fills a block from it, in the arena. The block
 * points at the setting list's texts and curves. */
sinew_status sinew_setting_block_fill(sinew_setting_block *block, sinew_arena *arena,
                                      const sinew_modifier_type *type, const sinew_rig *rig,
                                      sinew_setting_list setting_list, sinew_error *error);

/* Copies the bytes of one block of this shape to another place. */
void sinew_setting_block_copy(const sinew_setting_block *shape, char *to, const char *from);

/* Where a setting is: its row, and the offset of the struct that holds it. */
typedef struct sinew_slot {
    const sinew_row *row;
    size_t holder;
} sinew_slot;

static inline size_t sinew_slot_offset(sinew_slot slot)
{
    return slot.holder + slot.row->offset;
}

/* With bytes NULL, only paths outside lists and optional groups are found. */
sinew_status sinew_setting_block_find(const char *bytes, const sinew_modifier_type *type,
                                      const char *path, sinew_slot *slot, sinew_error *error);

/* The same, for a setting that must be live. */
sinew_status sinew_setting_block_find_live(const char *bytes, const sinew_modifier_type *type,
                                           const char *path, sinew_slot *slot, sinew_error *error);

#endif
