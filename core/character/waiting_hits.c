#include "character/waiting_hits.h"

#include "math/placement.h"

#include <string.h>

static bool has_point(const sinew_change *change)
{
    return change->kind == SINEW_CHANGE_CUE && change->cue.cue.has_point;
}

static void move_with_root(sinew_world_cue *hit, const sinew_placement *from,
                           const sinew_placement *to)
{
    hit->point = sinew_to_world(to, sinew_to_skeleton(from, hit->point));
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): rounding must stir nothing. */
    if (memcmp(&from->rotation, &to->rotation, sizeof to->rotation) != 0) {
        hit->cue.force =
            sinew_quat_rotate(to->rotation, sinew_quat_unrotate(from->rotation, hit->cue.force));
    }
}

void sinew_waiting_hits_add(sinew_character *character, const sinew_placement *root)
{
    sinew_change_queue *queue = &character->queue;
    for (size_t i = queue->due; i < queue->count; i++) {
        if (has_point(&queue->changes[i])) {
            move_with_root(&queue->changes[i].cue, root, &character->output.root);
        }
    }
}

void sinew_waiting_hits_advance(sinew_character *character, sinew_pose *pose,
                                const sinew_placement *root)
{
    if (character->queue.due == 0 || !character->started) {
        return;
    }
    sinew_pose_open(pose, character->rig, character->pose);
    for (size_t i = 0; i < character->queue.due; i++) {
        sinew_change *change = &character->queue.changes[i];
        if (has_point(change)) {
            move_with_root(&change->cue, &character->output.root, root);
            change->cue.has_waited = true;
            change->cue.bone_origin = sinew_pose_global(pose, change->cue.cue.bone)->origin;
        }
    }
}
