#include "io/clock.h"

#include <math.h>
#include <time.h>

static double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Leases run on while the machine is suspended. */
double sinew_now(void)
{
#ifdef CLOCK_BOOTTIME
    return seconds_on(CLOCK_BOOTTIME);
#else
    return seconds_on(CLOCK_MONOTONIC);
#endif
}

double sinew_calendar_time(void)
{
    return seconds_on(CLOCK_REALTIME);
}

double sinew_thread_time(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

void sinew_timer_aim(uv_timer_t *timer, uv_timer_cb callback, double deadline)
{
    uv_update_time(timer->loop);
    uv_timer_start(timer, callback, (uint64_t)fmax(ceil((deadline - sinew_now()) * 1000), 1), 0);
}

/* A thread's own clock takes a system call to read, and the wall's does not. So the wall's serves,
 * and the thread's is asked only now and then, to cut a long interval down to size. */
double sinew_work_clock_read(sinew_work_clock *clock)
{
    const double trusted_seconds = 0.0005;
    double now = sinew_now(), passed = now - clock->read_at;
    if (now - clock->asked_at > trusted_seconds) {
        double thread_time = sinew_thread_time();
        passed = fmin(passed, thread_time - clock->thread_time);
        clock->thread_time = thread_time;
        clock->asked_at = now;
    }
    clock->read_at = now;
    return clock->worked += passed;
}
