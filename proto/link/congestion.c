#include "link/congestion.h"

#include <math.h>

/* Bytes a second. The first is several times what a game needs. */
static const double FIRST_RATE = 128e3, LEAST_RATE = 8e3, MOST_RATE = 64e6;

static const double BURST_SECONDS = 0.05, LEAST_BURST_BYTES = 2400, SHORTEST_PERIOD = 0.1;

/* Seconds of queue from which the rate falls. Above half of that it rises gently. */
static const double FULL_QUEUE = 0.04;

/* The share of loss from which it falls: up to a rate that few games need, and beyond that. */
static const double SLOW_LOSS = 0.35, FAST_RATE = 256e3, FAST_LOSS = 0.1;

static const double GROWTH = 1.25, GENTLE_GROWTH = 1.05, MOST_OVER_ARRIVED = 2;
static const double GENTLEST_CUT = 0.85, HARDEST_CUT = 0.5;

/* If so many cuts have not drained so many seconds, the delay is not of our making. */
enum { TELLING_CUTS = 4 };
static const double TELLING_DRAIN = 0.01;

/* The weights of the newest sample; for the round trip, as in RFC 6298. */
static const double TRIP_WEIGHT = 1.0 / 8, DEVIATION_WEIGHT = 1.0 / 4, LOSS_WEIGHT = 1.0 / 32;

void sinew_congestion_restart_period(sinew_congestion *self, double now)
{
    self->period = (struct sinew_congestion_period){now, HUGE_VAL};
}

sinew_congestion sinew_congestion_begin(double now)
{
    sinew_congestion self = {.rate = FIRST_RATE,
                             .credit = FIRST_RATE * BURST_SECONDS,
                             .credited_at = now,
                             .base_trip = HUGE_VAL};
    sinew_congestion_restart_period(&self, now);
    return self;
}

static double credit_at(const sinew_congestion *self, double now)
{
    double burst = fmax(self->rate * BURST_SECONDS, LEAST_BURST_BYTES);
    return fmin(self->credit + self->rate * fmax(now - self->credited_at, 0), burst);
}

bool sinew_congestion_has_credit(const sinew_congestion *self, double now)
{
    return credit_at(self, now) > 0;
}

void sinew_congestion_spend(sinew_congestion *self, size_t size, double now)
{
    self->credit = credit_at(self, now) - (double)size;
    self->credited_at = fmax(self->credited_at, now);
}

void sinew_congestion_note_trip(sinew_congestion *self, double seconds)
{
    if (self->base_trip == HUGE_VAL) {
        self->round_trip = seconds;
        self->deviation = seconds / 2;
    }
    self->deviation += DEVIATION_WEIGHT * (fabs(seconds - self->round_trip) - self->deviation);
    self->round_trip += TRIP_WEIGHT * (seconds - self->round_trip);
    self->base_trip = fmin(self->base_trip, seconds);
    self->period.least_trip = fmin(self->period.least_trip, seconds);
}

void sinew_congestion_note_fate(sinew_congestion *self, size_t size, bool has_arrived)
{
    self->loss += LOSS_WEIGHT * (!has_arrived - self->loss);
    *(has_arrived ? &self->period.arrived : &self->period.lost) += (double)size;
}

/* A longer route, or another program's queue, would otherwise starve us for good. */
static void note_cut(sinew_congestion *self, double trip, double now)
{
    if (self->cuts > 0 && now < self->cut_at + trip) {
        return; /* The last cannot show yet. */
    }
    self->cut_at = now;
    bool is_draining = self->cuts > 0 && trip < self->peak_trip - TELLING_DRAIN;
    self->cuts = is_draining ? 1 : self->cuts + 1;
    self->peak_trip = self->cuts == 1 ? trip : fmax(self->peak_trip, trip);
    if (self->cuts > TELLING_CUTS) {
        self->base_trip = trip;
        self->cuts = 0;
    }
}

void sinew_congestion_adjust(sinew_congestion *self, double now)
{
    const struct sinew_congestion_period *period = &self->period;
    double seconds = now - period->began;
    if (seconds < fmax(self->base_trip, SHORTEST_PERIOD) || period->least_trip == HUGE_VAL) {
        return;
    }
    double arriving = period->arrived / seconds, queue = period->least_trip - self->base_trip;
    /* Both must be high: one period's loss is too noisy, and the mean outlasts its cause. */
    double loss = fmin(self->loss, period->lost / fmax(period->arrived + period->lost, 1));
    double rate = self->rate;
    if (queue > FULL_QUEUE) {
        rate = fmin(rate, arriving * fmax(fmin(1 - 2 * queue, GENTLEST_CUT), HARDEST_CUT));
        note_cut(self, period->least_trip, now);
    } else if (loss > SLOW_LOSS) {
        rate = fmin(rate, arriving);
    } else if (loss > FAST_LOSS && rate >= FAST_RATE) {
        rate = fmin(rate, fmax(arriving, FAST_RATE));
    } else {
        double growth = queue < FULL_QUEUE / 2 ? GROWTH : GENTLE_GROWTH;
        rate = fmax(rate, fmin(rate * growth, arriving * MOST_OVER_ARRIVED));
    }
    self->cuts = queue > FULL_QUEUE ? self->cuts : 0;
    self->rate = fmin(fmax(rate, LEAST_RATE), MOST_RATE);
    sinew_congestion_restart_period(self, now);
}
