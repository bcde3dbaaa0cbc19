/* BVH declares no unit, so it is guessed from the size of the skeleton. */
#ifndef SINEW_ASSETS_UNIT_GUESS_H
#define SINEW_ASSETS_UNIT_GUESS_H

#include "base/reader.h"

/* Metres per unit, which it also reports as a warning. The bones are unrotated, parents first. */
double sinew_guess_unit(sinew_reader *reader, const sinew_bone_def *bones, size_t count);

#endif
