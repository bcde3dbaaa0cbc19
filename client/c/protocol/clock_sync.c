#include "protocol/clock_sync.h"

#include <math.h>

enum { QUICK_PINGS = 8 };

static const double QUICK_PAUSE = 0.05, USUAL_PAUSE = 1;

/* The estimate runs this much fast or slow to close a gap, unless it is so far behind. */
static const double SLEW = 0.1, JUMP_SECONDS = 0.05;

/* The most by which two clocks' rates are taken to differ, as in NTP. */
static const double DRIFT = 500e-6;

void sinew_clock_sync_start(sinew_clock_sync *self, bool is_live, double room_time, double now)
{
    self->is_live = is_live;
    self->awaits_pong = false;
    self->next_at = is_live ? now : now + USUAL_PAUSE;
    self->room_time = room_time;
    if (self->set_at == 0) {
        /* Behind by the welcome's journey, which is the side on which frames are not refused. */
        self->least = self->offset = room_time - now;
        self->most = HUGE_VAL;
        self->bounded_at = self->set_at = now;
    }
}

void sinew_clock_sync_ping_sent(sinew_clock_sync *self, double now)
{
    self->awaits_pong = true;
    self->pinged_at = now;
}

/* The server read its clock between a ping's sending and its receipt, which bounds the offset on
 * both sides. The quickest trip each way gives the tightest bound, so a late read does no harm. */
static void tighten(sinew_clock_sync *self, double least, double most, double now)
{
    double drift = DRIFT * (now - self->bounded_at);
    self->least = fmax(self->least - drift, least);
    self->most = fmin(self->most + drift, most);
    self->bounded_at = now;
    if (self->least > self->most) {
        /* One of the clocks has stood still, as when a machine sleeps. */
        self->least = least;
        self->most = most;
    }
}

void sinew_clock_sync_pong_received(sinew_clock_sync *self, double room_time, double now)
{
    if (!self->awaits_pong || !(fabs(room_time) < HUGE_VAL)) {
        return;
    }
    sinew_clock_sync_room_time(self, now);
    self->trips[self->count++ % SINEW_CLOCK_SYNC_SAMPLES] = now - self->pinged_at;
    self->awaits_pong = false;
    self->next_at = now + (self->is_live && self->count < QUICK_PINGS ? QUICK_PAUSE : USUAL_PAUSE);
    self->room_time = room_time;
    tighten(self, room_time - now, room_time - self->pinged_at, now);
}

double sinew_clock_sync_room_time(sinew_clock_sync *self, double now)
{
    if (!self->is_live) {
        return self->room_time;
    }
    double best = self->count > 0 ? (self->least + self->most) / 2 : self->least;
    double gap = best - self->offset, reach = SLEW * (now - self->set_at);
    self->offset += gap > JUMP_SECONDS ? gap : fmin(fmax(gap, -reach), reach);
    self->set_at = now;
    return now + self->offset;
}

double sinew_clock_sync_round_trip(const sinew_clock_sync *self)
{
    double sorted[SINEW_CLOCK_SYNC_SAMPLES] = {0};
    size_t count = self->count < SINEW_CLOCK_SYNC_SAMPLES ? self->count : SINEW_CLOCK_SYNC_SAMPLES;
    for (size_t i = 0; i < count; i++) {
        double trip = self->trips[i];
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > trip; place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = trip;
    }
    return sorted[count / 2];
}
