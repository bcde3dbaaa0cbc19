/* What an animation's name suggests, in the schemes of the usual libraries. */
#ifndef SINEW_ASSETS_MOTION_NAME_H
#define SINEW_ASSETS_MOTION_NAME_H

#include <stdbool.h>

typedef struct sinew_motion_hint {
    const char *motion; /* Such as "move", "crouch" or "death". NULL if it suggests none. */
    const char *gait; /* Within a blend: "idle", "walk" and so on. NULL for a motion of one clip. */
    int ahead, left;  /* The way that it goes, each from -1 to 1. */
    bool holds_end;
    bool is_preferred; /* It has root motion, or is the start of a motion that comes in parts. */
    int other_words;   /* Of two names for one thing, the one with fewer is the plainer. */
} sinew_motion_hint;

sinew_motion_hint sinew_motion_from_name(const char *name);

#endif
