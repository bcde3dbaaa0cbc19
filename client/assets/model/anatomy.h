/* A rig as the guess at its humanoid map sees it: each bone's hint, place and reach. */
#ifndef SINEW_ASSETS_ANATOMY_H
#define SINEW_ASSETS_ANATOMY_H

#include "base/reader.h"
#include "model/bone_name.h"

typedef struct sinew_anatomy_bone {
    sinew_bone_hint hint;
    bool usable;      /* It may play a role. */
    sinew_vec3 place; /* At rest, in skeleton space. */
    sinew_bone first_child, next_sibling;

    /* The longest way down from it, helpers aside: its first step, end, length and bones. */
    sinew_bone main_child, tip;
    float reach;
    int depth;
} sinew_anatomy_bone;

typedef struct sinew_anatomy {
    const sinew_rig *rig;
    sinew_anatomy_bone *joints; /* One for each bone. NULL on failure. */
} sinew_anatomy;

sinew_anatomy sinew_anatomy_of(sinew_reader *reader, const sinew_rig *rig);

/* These give SINEW_NO_BONE if there is none, and the first two also for SINEW_NO_BONE. */
sinew_bone sinew_usable_parent(const sinew_anatomy *body, sinew_bone bone);
sinew_bone sinew_usable_main_child(const sinew_anatomy *body, sinew_bone bone);
sinew_bone sinew_common_ancestor(const sinew_anatomy *body, sinew_bone a, sinew_bone b);

/* The first usable bone with that hint, at or below top; anywhere if top is SINEW_NO_BONE. */
sinew_bone sinew_find_hinted(const sinew_anatomy *body, sinew_bone top, sinew_body_part part,
                             sinew_side side);

sinew_vec3 sinew_offset_between(const sinew_anatomy *body, sinew_bone from, sinew_bone to);
float sinew_distance_between(const sinew_anatomy *body, sinew_bone from, sinew_bone to);

#endif
