/* The memory that a tick works in. Characters take turns with it, so it stays in cache. */
#ifndef SINEW_CORE_CHARACTER_WORKSPACE_H
#define SINEW_CORE_CHARACTER_WORKSPACE_H

#include "definitions/modifier.h"
#include "rig/frame_input.h"

typedef struct sinew_workspace {
    const sinew_kernels *kernels;
    sinew_pose pose, source;

    /* Each has room for the largest rig. */
    sinew_transform *next_input; /* The frame being taken in, whole. */
    sinew_transform *source_locals;
    sinew_transform *other_locals; /* The outgoing stack's pose, or a frame in skeleton space. */
    uint8_t *parts;                /* The sinew_part bits that such a frame gives. */
    size_t bone_capacity;

    char *scratch;
    size_t scratch_capacity;
    bool serves_groups; /* It has met work that characters can share lanes for. */
} sinew_workspace;

void sinew_workspace_open(sinew_workspace *workspace, sinew_simd simd);
bool sinew_workspace_reserve_rigs(sinew_workspace *workspace, const sinew_allocator *allocator,
                                  const sinew_compile_target *target);
bool sinew_workspace_reserve_scratch(sinew_workspace *workspace, const sinew_allocator *allocator,
                                     const sinew_modifier *modifier);
/* Gives it all the room that another has. */
bool sinew_workspace_reserve_like(sinew_workspace *workspace, const sinew_allocator *allocator,
                                  const sinew_workspace *other);
void sinew_workspace_close(sinew_workspace *workspace, const sinew_allocator *allocator);

static inline sinew_frame_scratch sinew_workspace_frame_scratch(sinew_workspace *workspace)
{
    return (sinew_frame_scratch){&workspace->pose, workspace->other_locals, workspace->parts};
}

#endif
