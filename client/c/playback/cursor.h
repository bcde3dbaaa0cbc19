/* A time to draw, which follows a goal smoothly. A playhead has one, and so has each buffer. */
#ifndef SINEW_CLIENT_CURSOR_H
#define SINEW_CLIENT_CURSOR_H

#include <math.h>
#include <stdbool.h>

/* The worst lag that was seen is not the worst that will come. */
#define SINEW_DELAY_MARGIN 1.25

typedef struct sinew_cursor {
    double max_slew;      /* The share by which time may run fast or slow. */
    double steer_seconds; /* The time constant of smaller corrections. */
    bool started;
    double now, time;
    double waited; /* Seconds for which it has been standing at the newest pose. */
} sinew_cursor;

static inline double sinew_clamp_time(double x, double low, double high)
{
    return fmin(fmax(x, low), high);
}

/* It never passes newest, and cuts forward if it is over max_delay behind its goal. */
void sinew_cursor_advance(sinew_cursor *cursor, double now, double goal, double newest,
                          double max_delay);

/* The earliest time that it may yet give. */
double sinew_cursor_earliest(const sinew_cursor *cursor, double newest, double max_delay);

#endif
