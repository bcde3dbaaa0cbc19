/* Checks that hold for every modifier that answers to motion. Each makes its own scenes. */
#ifndef SINEW_TESTS_JOURNEY_H
#define SINEW_TESTS_JOURNEY_H

#include "scene.h"

/* Defines a stack. Its settings must give nothing along the world's level axes. */
typedef void journey_stack(scene *s);

/* A winding walk, with a play and an impulse on the way, moves the bone; and moves it alike when
 * it is 10 km out, turned, scaled, mirrored, broken by a teleport, or made of centimetre bones. */
void assert_same_on_any_journey(journey_stack *define, const char *bone);

/* The pose stays sound through flattened and enormous bones and wild leaps of the root, and the
 * bone then comes back to its input. */
void assert_recovers_from_a_rough_journey(journey_stack *define, const char *bone);

#endif
