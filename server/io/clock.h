/* The server's clocks, in seconds. */
#ifndef SINEW_SERVER_CLOCK_H
#define SINEW_SERVER_CLOCK_H

#include <uv.h>

/* The one that rooms are told. It never runs back. */
double sinew_now(void);

/* Since 1970. */
double sinew_calendar_time(void);

/* The processor time that this thread has had. */
double sinew_thread_time(void);

/* libuv's repeating timers drift, so each wait is measured afresh to an absolute deadline. */
void sinew_timer_aim(uv_timer_t *timer, uv_timer_cb callback, double deadline);

/* For timing one thread's work, without the time for which the system put it aside. Only the
 * difference between two readings means anything. All zero is a new one. */
typedef struct sinew_work_clock {
    double worked;
    double read_at, asked_at, thread_time;
} sinew_work_clock;

double sinew_work_clock_read(sinew_work_clock *clock);

#endif
