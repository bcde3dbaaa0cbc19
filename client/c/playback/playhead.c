/* The playhead runs some lag behind the game's clock: time = now - lag. The two clocks need not
 * agree, since their difference is part of every lag alike.
 *
 * When a pose arrives, the lag that would just have avoided a wait for it is its arrival less the
 * time of the pose before it. That one figure covers latency, jitter, loss and the rate of poses.
 * The playhead steers toward nearly the worst such need that it has seen lately. */

#include "playback/playhead.h"

#include "playback/cursor.h"
#include "support/memory.h"
#include "support/sized.h"

#include <math.h>

enum { WINDOWS = 32 };
#define WINDOW_SECONDS 0.25
#define DEFAULT_MAX_DELAY 0.5
#define LONGEST_DELAY 60.0
#define FIRST_DELAY 0.1 /* Until there is something to measure. */

/* The extremes among the arrivals of one short stretch of time. */
typedef struct lag_window {
    double start;
    double quickest; /* The least of arrival - time. */
    double need;
} lag_window;

struct sinew_playhead {
    sinew_playhead_def def;
    lag_window windows[WINDOWS]; /* A ring. Silence takes no place in it. */
    size_t window_count;         /* Ever. */
    double newest;               /* The time of the newest pose. */
    sinew_cursor cursor;
};

static sinew_status check_def(const sinew_playhead_def *def, sinew_error *error)
{
    if (!(def->max_delay > 0 && def->max_delay <= LONGEST_DELAY)) {
        return sinew_fail(error, SINEW_INVALID, "max_delay", "must be from 0 to %g, not %g",
                          LONGEST_DELAY, def->max_delay);
    }
    if (!(def->min_delay >= 0 && def->min_delay <= def->max_delay)) {
        return sinew_fail(error, SINEW_INVALID, "min_delay",
                          "must be from 0 to max_delay, which is %g, not %g", def->max_delay,
                          def->min_delay);
    }
    return SINEW_OK;
}

sinew_status sinew_playhead_create(const sinew_playhead_def *def, sinew_playhead **playhead,
                                   sinew_error *error)
{
    *playhead = NULL;
    sinew_playhead_def own = {0};
    sinew_status status = def ? SINEW_READ_SIZED(&own, def, 0, error) : SINEW_OK;
    status = status == SINEW_OK ? sinew_check_allocator(own.allocator, error) : status;
    own.max_delay = own.max_delay == 0 ? DEFAULT_MAX_DELAY : own.max_delay;
    if (status == SINEW_OK) {
        status = check_def(&own, error);
    }
    if (status != SINEW_OK) {
        return status;
    }
    *playhead = sinew_allocate(&own.allocator, 1, sizeof **playhead);
    if (!*playhead) {
        return sinew_out_of_memory(error);
    }
    **playhead = (sinew_playhead){
        .def = own, .newest = -HUGE_VAL, .cursor = {.max_slew = 0.1, .steer_seconds = 0.5}};
    return SINEW_OK;
}

void sinew_playhead_destroy(sinew_playhead *playhead)
{
    if (playhead) {
        sinew_allocator allocator = playhead->def.allocator;
        sinew_release(&allocator, playhead, 1, sizeof *playhead);
    }
}

/* ---- Measuring ---- */

/* Age 0 is the present window. */
static size_t place_of(const sinew_playhead *playhead, size_t age)
{
    return (playhead->window_count - 1 - age) % WINDOWS;
}

void sinew_playhead_observe(sinew_playhead *playhead, double previous, double time, double arrival)
{
    if (playhead->window_count == 0 ||
        arrival >= playhead->windows[place_of(playhead, 0)].start + WINDOW_SECONDS) {
        playhead->windows[playhead->window_count++ % WINDOWS] =
            (lag_window){arrival, HUGE_VAL, -HUGE_VAL};
    }
    lag_window *present = &playhead->windows[place_of(playhead, 0)];
    present->quickest = fmin(present->quickest, arrival - time);
    if (time - previous <= playhead->def.max_delay) { /* No delay would cover more. */
        present->need = fmax(present->need, arrival - previous);
    }
    playhead->newest = fmax(playhead->newest, time);
}

/* Of the last second of arrivals only, so that it follows a new route or a sender that paused. */
static double quickest_lag(const sinew_playhead *playhead)
{
    double latest = playhead->windows[place_of(playhead, 0)].start, quickest = HUGE_VAL;
    for (size_t age = 0; age < WINDOWS && age < playhead->window_count; age++) {
        const lag_window *past = &playhead->windows[place_of(playhead, age)];
        if (past->start < latest - 1) {
            break;
        }
        quickest = fmin(quickest, past->quickest);
    }
    return quickest;
}

/* The second worst window's, so that one hiccup does not cost eight seconds of delay. -INFINITY
 * until two windows have had one. */
static double needed_lag(const sinew_playhead *playhead)
{
    double worst = -HUGE_VAL, second = -HUGE_VAL;
    for (size_t i = 0; i < WINDOWS && i < playhead->window_count; i++) {
        second = fmax(second, fmin(worst, playhead->windows[i].need));
        worst = fmax(worst, playhead->windows[i].need);
    }
    return second;
}

/* ---- Steering ---- */

static double wanted_lag(const sinew_playhead *playhead)
{
    double quickest = quickest_lag(playhead), needed = needed_lag(playhead);
    double delay = needed > -HUGE_VAL ? SINEW_DELAY_MARGIN * (needed - quickest) : FIRST_DELAY;
    return quickest + sinew_clamp_time(delay, playhead->def.min_delay, playhead->def.max_delay);
}

double sinew_playhead_advance(sinew_playhead *playhead, double now)
{
    if (playhead->window_count > 0 && sinew_is_bounded(now)) {
        sinew_cursor_advance(&playhead->cursor, now, now - wanted_lag(playhead), playhead->newest,
                             playhead->def.max_delay);
    }
    return playhead->cursor.time;
}

double sinew_playhead_delay(const sinew_playhead *playhead)
{
    const sinew_cursor *cursor = &playhead->cursor;
    return cursor->started ? cursor->now - cursor->time - quickest_lag(playhead) : 0;
}

const sinew_playhead_def *sinew_playhead_def_of(const sinew_playhead *playhead)
{
    static const sinew_playhead_def usual = {sizeof usual, .max_delay = DEFAULT_MAX_DELAY};
    return playhead ? &playhead->def : &usual;
}

double sinew_playhead_earliest(const sinew_playhead *playhead)
{
    return sinew_cursor_earliest(&playhead->cursor, playhead->newest, playhead->def.max_delay);
}

double sinew_playhead_waited(const sinew_playhead *playhead)
{
    return playhead->cursor.waited;
}
