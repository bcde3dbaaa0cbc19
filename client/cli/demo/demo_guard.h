/* The live demo's guard, who stands at the top of some stairs. A few hits stagger him and more drop
 * him, whoever deals them. He then gets up and climbs back. */
#ifndef SINEW_CLI_DEMO_GUARD_H
#define SINEW_CLI_DEMO_GUARD_H

#include <sinew/client.h>

enum { SINEW_GUARD_STEPS = 8 };

typedef enum sinew_guard_phase {
    SINEW_GUARD_STANDING,
    SINEW_GUARD_DOWN,
    SINEW_GUARD_RISING,
    SINEW_GUARD_RETURNING,
} sinew_guard_phase;

/* All zero, he is at his post. */
typedef struct sinew_demo_guard {
    sinew_guard_phase phase;
    double time, phase_time; /* Of his last frame, and for how long he has been in that phase. */
    sinew_point place;
    float heading;
    double wounds;         /* Hits, which heal. */
    sinew_event events[4]; /* For his next frame. */
    size_t event_count;
} sinew_demo_guard;

/* The names last for ever. */
sinew_piece_def sinew_demo_guard_step(int index);

/* The frame is good until the next call; set its character. */
sinew_frame sinew_demo_guard_frame(sinew_demo_guard *guard, double time);

/* He is to be told of each hit on him, and be shown each pose's notices. */
void sinew_demo_guard_take_hit(sinew_demo_guard *guard);
sinew_status sinew_demo_guard_see(sinew_demo_guard *guard, sinew_client *client,
                                  const sinew_output *pose, sinew_error *error);

#endif
