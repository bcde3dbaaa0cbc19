/* The humanoid map of a rig that has none, from its names, its hierarchy and its shape. */
#ifndef SINEW_ASSETS_HUMANOID_GUESS_H
#define SINEW_ASSETS_HUMANOID_GUESS_H

#include "base/reader.h"

/* Fills in a bone, or SINEW_NO_BONE, for each role. False for a rig that is no humanoid. */
bool sinew_guess_humanoid(sinew_reader *reader, const sinew_rig *rig, sinew_bone *roles);

#endif
