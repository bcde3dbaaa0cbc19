/* The pose that modifiers read and write. It works out skeleton-space transforms on demand. */
#ifndef SINEW_CORE_RIG_POSE_H
#define SINEW_CORE_RIG_POSE_H

#include <sinew/modifier.h>

#include "rig/rig.h"
#include "simd/kernels.h"

#include <string.h>

/* A view of someone's local transforms, with working memory that any rig up to capacity can use. */
struct sinew_pose {
    const sinew_rig *rig;
    sinew_transform *locals;

    /* A bone's global is known only if its parent's is. known goes by rank. */
    sinew_affine *globals;
    bool *known;
    sinew_bone *ancestors;
    /* Set by a modifier whose scratch holds what it has worked out from known globals, so that the
     * next can use that. Forgetting a global clears it, and so does a modifier of another type. */
    bool is_in_scratch;

    /* While logging, each bone's transform from before its first write. */
    bool logging;
    sinew_transform *before;
    bool *logged;
    sinew_bone *log;
    size_t log_count;

    bool *written; /* If set after opening, gets true for each bone that is written. */
    bool faulted;  /* A write was dropped for not being finite. */
    size_t capacity;
    const sinew_kernels *kernels;
};

bool sinew_pose_reserve(sinew_pose *pose, const sinew_allocator *allocator, size_t bones);
void sinew_pose_release(sinew_pose *pose, const sinew_allocator *allocator);

void sinew_pose_open(sinew_pose *pose, const sinew_rig *rig, sinew_transform *locals);

/* sinew_pose_global(), without a call for a bone that is known. */
static inline const sinew_affine *sinew_pose_matrix(sinew_pose *pose, sinew_bone bone)
{
    return bone != SINEW_NO_BONE && pose->known[pose->rig->links[bone].rank]
               ? &pose->globals[bone]
               : sinew_pose_global(pose, bone);
}

/* For one who writes finite numbers to a bone's local transform, and to any below it, while the
 * pose is not logging. That one marks them as written too. */
static inline void sinew_pose_forget_below(sinew_pose *pose, sinew_bone bone)
{
    sinew_bone_link link = pose->rig->links[bone];
    if (pose->known[link.rank]) {
        memset(&pose->known[link.rank], 0, link.subtree);
        pose->is_in_scratch = false;
    }
}

static inline void sinew_pose_forget_all(sinew_pose *pose)
{
    memset(pose->known, 0, pose->rig->count);
    pose->is_in_scratch = false;
}

/* Marks as written those of count bones, from the first on, whose flags are set. */
static inline void sinew_pose_mark_written(sinew_pose *pose, const bool *restrict flags,
                                           size_t first, size_t count)
{
    uint8_t *restrict written = (uint8_t *)pose->written;
    for (size_t i = 0; written && i < count; i++) {
        written[first + i] |= ((const uint8_t *)flags)[i];
    }
}

/* Notes that a subtree or the whole rig is about to be written, and returns every bone's local
 * transform for that. The caller writes only finite numbers, and before it asks for any global. */
sinew_transform *sinew_pose_rewrite(sinew_pose *pose, const sinew_bone *subtree, size_t count);

/* Ends logging, and keeps the share weight of each logged change. */
void sinew_pose_blend(sinew_pose *pose, float weight);

/* Keeps that share of the way from another pose to this one. Not while logging. */
void sinew_pose_fade(sinew_pose *pose, const sinew_transform *from, float share);

#endif
