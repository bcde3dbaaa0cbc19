#include "playback/cursor.h"

static double steer(const sinew_cursor *cursor, double goal, double elapsed, double max_delay)
{
    double coasting = cursor->time + elapsed, behind = goal - coasting;
    if (behind > max_delay) {
        return goal;
    }
    return coasting + elapsed * sinew_clamp_time(behind / fmax(elapsed, cursor->steer_seconds),
                                                 -cursor->max_slew, cursor->max_slew);
}

void sinew_cursor_advance(sinew_cursor *cursor, double now, double goal, double newest,
                          double max_delay)
{
    if (cursor->started && now <= cursor->now) {
        return;
    }
    double elapsed = cursor->started ? now - cursor->now : 0;
    double time = fmin(cursor->started ? steer(cursor, goal, elapsed, max_delay) : goal, newest);
    cursor->waited = time == cursor->time ? cursor->waited + elapsed : 0;
    cursor->started = true;
    cursor->now = now;
    cursor->time = time;
}

double sinew_cursor_earliest(const sinew_cursor *cursor, double newest, double max_delay)
{
    /* The delay and the most that steering lets it fall behind, each max_delay at worst. */
    double before_a_cut = newest - 2 * max_delay;
    return cursor->started ? fmax(cursor->time, before_a_cut) : before_a_cut;
}
