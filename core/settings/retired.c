#include "settings/retired.h"

#include "settings/common_settings.h"
#include "support/memory.h"
#include "support/text.h"

#include <string.h>

#define RETIRED(row_name, row_kind)                                                                \
    (row_name), SINEW_ROW_##row_kind, offsetof(sinew_common_settings, retired)

static const struct {
    const char *types;  /* Words. */
    const char *ending; /* Of the path. */
    sinew_row row;
} retired[] = {
    {"dynamic_bone",
     "update_mode",
     {RETIRED("update_mode", CHOICE), .choices = "default preserve_overlay"}},
    {"dynamic_bone", "apply_blending", {RETIRED("apply_blending", BOOL), .live = true}},
    {"look_at", "origin_external.scale", {RETIRED("scale", VECTOR)}},
    {"two_bone_ik full_body_ik", "target_transform.scale", {RETIRED("scale", VECTOR)}},
    {"aim_constraint copy_constraint convert_constraint",
     "reference_node.scale",
     {RETIRED("scale", VECTOR)}},
    {"aim_constraint",
     "reference_node.rotation",
     {"rotation", SINEW_ROW_ROTATION, SINEW_RETIRED_ROTATION, .live = true}},
    {"spring_chain", "center_node.scale", {RETIRED("scale", VECTOR)}},
};

bool sinew_find_retired(const sinew_modifier_type *type, const char *path, size_t end,
                        size_t holder, sinew_slot *slot)
{
    for (size_t i = 0; i < SINEW_COUNT(retired); i++) {
        size_t length = strlen(retired[i].ending);
        if (length <= end && memcmp(path + end - length, retired[i].ending, length) == 0 &&
            (length == end || path[end - length - 1] == '.') &&
            sinew_words_find(retired[i].types, type->name) >= 0) {
            const sinew_row *row = &retired[i].row;
            *slot = (sinew_slot){row, row->kind == SINEW_ROW_ROTATION ? holder : 0};
            return true;
        }
    }
    return false;
}

bool sinew_row_is_retired(const sinew_row *row)
{
    for (size_t i = 0; i < SINEW_COUNT(retired); i++) {
        if (row == &retired[i].row) {
            return true;
        }
    }
    return false;
}
