/* A fixed scene with every built-in modifier, frames between ticks, events, wind and shots. It is
 * made with Sinew's own math alone, so it is the same on every machine. */
#ifndef SINEW_TESTS_PAGEANT_H
#define SINEW_TESTS_PAGEANT_H

#include <sinew/sinew.h>

/* At the interval a cross-fade and tweens are running, and an edit is pending. */
enum { PAGEANT_CHARACTER = 1, PAGEANT_INTERVAL = 60, PAGEANT_FRAMES = 120 };

sinew_status pageant_open(sinew_world *world, sinew_error *error);
sinew_status pageant_step(sinew_world *world, int number, sinew_error *error);

/* Steps from frame first to before end. digest covers every pose and contact. */
sinew_status pageant_play(sinew_world *world, int first, int end, uint64_t *digest,
                          sinew_error *error);

#endif
