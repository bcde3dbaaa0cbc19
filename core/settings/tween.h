/* A number that eases from one value to another over some ticks. */
#ifndef SINEW_CORE_SETTINGS_TWEEN_H
#define SINEW_CORE_SETTINGS_TWEEN_H

#include <sinew/easing.h>

typedef struct sinew_tween {
    bool running;
    bool then_deactivate;
    uint8_t transition, ease;
    double from, to;
    double elapsed, duration; /* In ticks, which add up exactly. */
} sinew_tween;

/* Moves on by so many ticks and returns the value, which at the end is exactly to. */
static inline double sinew_tween_advance(sinew_tween *tween, double ticks)
{
    tween->elapsed += ticks;
    /* 0.1 s at 60 Hz is six ticks, however 0.1 was rounded. */
    if (tween->elapsed + 1e-4 >= tween->duration) {
        tween->running = false;
        return tween->to;
    }
    float share = sinew_easing((sinew_transition)tween->transition, (sinew_ease)tween->ease,
                               (float)(tween->elapsed / tween->duration));
    return tween->from + (tween->to - tween->from) * (double)share;
}

#endif
