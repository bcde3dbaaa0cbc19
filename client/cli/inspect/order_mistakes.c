#include "inspect/mistakes.h"
#include "inspect/order_rules.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

/* The settings that name a bone which their modifier moves. */
static const char moved_settings[] =
    "bone root root_bone end_bone tip apply_bone copy_to aim_bone hand_bone pelvis";

typedef struct mover {
    sinew_section modifier;
    bool moves[SINEW_MAX_BONES];
    sinew_bone shifted; /* It moves this too, but only as a means to place others. */
} mover;

static void note_named(const sinew_section *section, const sinew_row *rows, bool *moves)
{
    for (const sinew_row *row = rows; row->name; row++) {
        if (row->kind == SINEW_ROW_BONE && sinew_words_find(moved_settings, row->name) >= 0) {
            sinew_bone bone = sinew_section_bone(section, row->name);
            if (bone != SINEW_NO_BONE) {
                moves[bone] = true;
            }
        } else if (row->kind == SINEW_ROW_LIST && strcmp(row->name, "colliders") != 0) {
            size_t count = (size_t)sinew_section_number(section, row->name);
            for (size_t i = 0; i < count; i++) {
                sinew_section item = sinew_section_item(section, row->name, i);
                note_named(&item, row->rows, moves);
            }
        }
    }
}

/* Runs it alone for a tick, with a hit, to catch the bones that it finds for itself. */
static void note_written(const sinew_inspected_character *inspected, size_t index, bool *moves)
{
    sinew_event events[SINEW_MAX_MODIFIERS];
    sinew_frame frame = {sizeof frame, .events = events};
    sinew_section other;
    for (size_t i = 0; sinew_inspected_modifier(inspected, i, &other); i++) {
        if (i != index) {
            events[frame.event_count++] =
                (sinew_event){SINEW_EVENT(REMOVE), .remove = {other.name}};
        }
    }
    events[frame.event_count++] = (sinew_event){SINEW_EVENT(HIT), .hit = {{0, 0, 1}, 10}};
    if (sinew_world_spawn(inspected->world, inspected->asset->name, &frame.character, NULL) !=
        SINEW_OK) {
        return;
    }
    sinew_world_step(inspected->world, &frame, 1, NULL);
    const bool *written = sinew_character_changed_bones(inspected->world, frame.character);
    for (size_t bone = 0; bone < sinew_rig_bone_count(inspected->asset->rig); bone++) {
        moves[bone] = moves[bone] || written[bone];
    }
    sinew_world_despawn(inspected->world, frame.character, NULL);
}

/* A foot_ik without feet names no bone, and on flat ground it writes none. */
static void note_humanoid_feet(const sinew_rig *rig, mover *result)
{
    result->shifted = SINEW_NO_BONE;
    if (strcmp(result->modifier.type, "foot_ik") == 0 &&
        sinew_section_number(&result->modifier, "feet") == 0) {
        result->moves[sinew_rig_find(rig, "LeftFoot")] = true;
        result->moves[sinew_rig_find(rig, "RightFoot")] = true;
        result->shifted = sinew_rig_find(rig, "Hips");
    }
}

static void find_moved_bones(const sinew_inspected_character *inspected, size_t index,
                             mover *result)
{
    sinew_inspected_modifier(inspected, index, &result->modifier);
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(inspected->world, &count);
    for (size_t i = 0; i < count; i++) {
        if (strcmp(types[i]->name, result->modifier.type) == 0) {
            note_named(&result->modifier, types[i]->rows, result->moves);
        }
    }
    note_written(inspected, index, result->moves);
    note_humanoid_feet(inspected->asset->rig, result);
}

/* Looks for a bone of the later modifier's that is above all of the first one's on some branch. */
static bool check_pair(const sinew_rig *rig, const mover *first, const mover *later)
{
    const sinew_bone *order = sinew_rig_order(rig);
    for (size_t rank = 0, count; rank < sinew_rig_bone_count(rig); rank += count) {
        sinew_bone top = order[rank];
        const sinew_bone *below = sinew_rig_subtree(rig, top, &count);
        count = first->moves[top] || later->moves[top] || top == later->shifted ? count : 1;
        for (size_t i = 1; i < count && !first->moves[top]; i++) {
            if (first->moves[below[i]]) {
                printf(
                    "  \"%s\" works on %s before \"%s\" moves %s, which is above it. Move \"%s\" "
                    "after it.\n",
                    first->modifier.name, sinew_rig_bone_name(rig, below[i]), later->modifier.name,
                    sinew_rig_bone_name(rig, top), first->modifier.name);
                return true;
            }
        }
    }
    return false;
}

size_t sinew_print_order_mistakes(const sinew_inspected_character *inspected)
{
    static mover stack[SINEW_MAX_MODIFIERS]; /* A megabyte. */
    size_t count = 0, mistakes = 0;
    for (sinew_section next; sinew_inspected_modifier(inspected, count, &next); count++) {
        memset(&stack[count], 0, sizeof *stack);
        find_moved_bones(inspected, count, &stack[count]);
    }
    for (size_t first = 0; first < count; first++) {
        /* The last culprit, so that one move mends it. */
        for (size_t later = count; --later > first;) {
            if (sinew_order_matters(stack[first].modifier.type, stack[later].modifier.type) &&
                check_pair(inspected->asset->rig, &stack[first], &stack[later])) {
                mistakes++;
                break;
            }
        }
    }
    return mistakes;
}
