/* BVH declares no unit, so it is guessed from the size of the skeleton. */
#ifndef SINEW_ASSETS_UNIT_GUESS_H
#define SINEW_ASSETS_UNIT_GUESS_H

#include "model/animation.h"

/* Metres per unit, which it also reports as a warning. The rig is in the file's unit. */
double sinew_guess_unit(sinew_reader *reader, const sinew_rig *rig,
                        const sinew_animation *animation);

#endif
