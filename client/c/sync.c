#include "sync.h"

#include <math.h>

enum { QUICK_PINGS = 8 };

static const double QUICK_PAUSE = 0.05, USUAL_PAUSE = 1;

/* The estimate runs this much fast or slow to close a gap, unless it is so far behind. */
static const double SLEW = 0.1, JUMP_SECONDS = 0.05;

static size_t samples_held(const sinew_sync *self)
{
    return self->count < SINEW_SYNC_SAMPLES ? self->count : SINEW_SYNC_SAMPLES;
}

void sinew_sync_start(sinew_sync *self, bool is_live, double room_time, double now)
{
    self->is_live = is_live;
    self->is_asking = false;
    self->next_at = is_live ? now : now + USUAL_PAUSE;
    self->room_time = room_time;
    if (self->set_at == 0) {
        /* Behind by the welcome's journey, which is the side on which frames are not refused. */
        self->best = self->offset = room_time - now;
        self->set_at = now;
    }
}

void sinew_sync_ask(sinew_sync *self, double now)
{
    self->is_asking = true;
    self->asked_at = now;
}

/* The server read its clock between a ping's sending and its receipt, so each sample bounds the
 * offset on both sides (Marzullo). The quickest trip each way gives the tightest bound. */
static double best_offset(const sinew_sync *self)
{
    double least = -HUGE_VAL, most = HUGE_VAL;
    for (size_t i = 0; i < samples_held(self); i++) {
        least = fmax(least, self->samples[i].room_time - self->samples[i].received);
        most = fmin(most, self->samples[i].room_time - self->samples[i].sent);
    }
    return (least + most) / 2;
}

void sinew_sync_hear(sinew_sync *self, double room_time, double now)
{
    if (!self->is_asking || !isfinite(room_time)) {
        return;
    }
    sinew_sync_room_time(self, now);
    self->samples[self->count++ % SINEW_SYNC_SAMPLES] =
        (sinew_sync_sample){self->asked_at, now, room_time};
    self->is_asking = false;
    self->next_at = now + (self->is_live && self->count < QUICK_PINGS ? QUICK_PAUSE : USUAL_PAUSE);
    self->room_time = room_time;
    self->best = best_offset(self);
}

double sinew_sync_room_time(sinew_sync *self, double now)
{
    if (!self->is_live) {
        return self->room_time;
    }
    double gap = self->best - self->offset, reach = SLEW * (now - self->set_at);
    self->offset += gap > JUMP_SECONDS ? gap : fmin(fmax(gap, -reach), reach);
    self->set_at = now;
    return now + self->offset;
}

double sinew_sync_round_trip(const sinew_sync *self)
{
    double sorted[SINEW_SYNC_SAMPLES] = {0};
    size_t count = samples_held(self);
    for (size_t i = 0; i < count; i++) {
        double trip = self->samples[i].received - self->samples[i].sent;
        size_t place = i;
        for (; place > 0 && sorted[place - 1] > trip; place--) {
            sorted[place] = sorted[place - 1];
        }
        sorted[place] = trip;
    }
    return sorted[count / 2];
}
