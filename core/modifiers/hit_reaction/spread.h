/* Spreads a hit over a humanoid's joints, so that no flinch jumps where two hitboxes meet. */
#ifndef SINEW_CORE_MODIFIERS_HIT_REACTION_SPREAD_H
#define SINEW_CORE_MODIFIERS_HIT_REACTION_SPREAD_H

#include <sinew/modifier.h>

enum { SINEW_MOST_SPREAD = 16 };

typedef struct sinew_struck_bone {
    sinew_bone bone;
    float share;
} sinew_struck_bone;

/* Lists the bones that a hit strikes, and returns their number. */
size_t sinew_spread_hit(const sinew_rig *rig, sinew_pose *pose, sinew_bone bone,
                        const sinew_cue *hit, sinew_struck_bone struck[SINEW_MOST_SPREAD]);

#endif
