/* A file's unit, from the size of its skeleton. BVH declares none, and glTF's is often not true. */
#ifndef SINEW_ASSETS_UNIT_GUESS_H
#define SINEW_ASSETS_UNIT_GUESS_H

#include "model/animation.h"

/* Metres per unit, which it also reports as a warning. The rig is in the file's unit. */
double sinew_guess_unit(sinew_reader *reader, const sinew_rig *rig,
                        const sinew_animation *animation);

/* Warns if the rig is too large to be likely in metres. */
void sinew_warn_of_size(sinew_reader *reader, const sinew_rig *rig);

/* By how much own must be scaled to have the bones that rig has, if they differ only so, and by
 * over ten times. Otherwise 1. */
double sinew_unit_factor(const sinew_rig *own, const sinew_rig *rig);

#endif
