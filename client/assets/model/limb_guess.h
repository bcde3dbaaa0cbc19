/* Finds a rig's arms and legs: from the names of their ends, else from their shape. */
#ifndef SINEW_ASSETS_LIMB_GUESS_H
#define SINEW_ASSETS_LIMB_GUESS_H

#include "model/anatomy.h"

typedef struct sinew_guessed_limb {
    sinew_bone upper, lower, end; /* All SINEW_NO_BONE for none. */
} sinew_guessed_limb;

typedef struct sinew_guessed_limb_pair {
    bool found; /* If not, one side may still have been found by name. */
    bool by_name;
    sinew_bone fork; /* Where the two part. */
    sinew_guessed_limb sides[2];
} sinew_guessed_limb_pair;

sinew_guessed_limb_pair sinew_guess_legs(const sinew_anatomy *body);
sinew_guessed_limb_pair sinew_guess_arms(const sinew_anatomy *body,
                                         const sinew_guessed_limb_pair *legs);

#endif
