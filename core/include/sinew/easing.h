/* The shapes that tweens and transitions follow. */
#ifndef SINEW_EASING_H
#define SINEW_EASING_H

#include "base.h"

SINEW_BEGIN_DECLARATIONS

typedef enum sinew_transition {
    SINEW_TRANSITION_LINEAR = 0,
    SINEW_TRANSITION_SINE = 1,
    SINEW_TRANSITION_QUAD = 2,
    SINEW_TRANSITION_CUBIC = 3,
    SINEW_TRANSITION_QUART = 4,
    SINEW_TRANSITION_QUINT = 5,
    SINEW_TRANSITION_EXPO = 6,
    SINEW_TRANSITION_CIRC = 7,
    SINEW_TRANSITION_BACK = 8,
    SINEW_TRANSITION_ELASTIC = 9,
    SINEW_TRANSITION_BOUNCE = 10,
    SINEW_TRANSITION_SPRING = 11,
} sinew_transition;

typedef enum sinew_ease {
    SINEW_EASE_IN = 0,
    SINEW_EASE_OUT = 1,
    SINEW_EASE_IN_OUT = 2,
    SINEW_EASE_OUT_IN = 3,
} sinew_ease;

/* Their names in the order above, with a space between them, as a row's choices are written. */
#define SINEW_TRANSITION_NAMES                                                                     \
    "linear sine quad cubic quart quint expo circ back elastic bounce spring"
#define SINEW_EASE_NAMES "in out in_out out_in"

/* How far along a motion is when the share t of its time has passed. Exactly 0 for t <= 0 and 1
 * for t >= 1; back, elastic and spring overshoot in between. */
SINEW_API float sinew_easing(sinew_transition transition, sinew_ease ease, float t);

SINEW_END_DECLARATIONS

#endif
