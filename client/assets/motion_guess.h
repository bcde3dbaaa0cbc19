/* Gives a humanoid a first animate modifier, from animations with the usual names. */
#ifndef SINEW_ASSETS_MOTION_GUESS_H
#define SINEW_ASSETS_MOTION_GUESS_H

#include "clip_bake.h"

/* path is a file of animations, or a folder of such files. */
void sinew_guess_motions(sinew_reader *reader, const sinew_bake_target *target,
                         const sinew_rig *rig, const char *path);

#endif
