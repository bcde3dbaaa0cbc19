/* The delay covers what most poses need, and not the worst. To be ready for a lost pose, a
 * character that comes five times a second would always be drawn a fifth of a second later. */
#include "playback/arrivals.h"

#include "playback/cursor.h"

/* So many of the ring's worst are not covered; or a third, of fewer. */
enum { UNCOVERED = 6 };

static double need_at(const sinew_arrivals *self, size_t age)
{
    return self->needs[(self->count - 1 - age) % SINEW_ARRIVALS];
}

static double usual_need(const sinew_arrivals *self, size_t held)
{
    double worst[UNCOVERED + 1];
    size_t rank = held / 3 < UNCOVERED ? held / 3 : UNCOVERED;
    for (size_t k = 0; k <= rank; k++) {
        worst[k] = -HUGE_VAL;
    }
    for (size_t i = 0; i < held; i++) {
        double need = self->needs[i];
        for (size_t k = 0; need > worst[rank] && k <= rank; k++) {
            double lesser = need < worst[k] ? need : worst[k];
            worst[k] = need < worst[k] ? worst[k] : need;
            need = lesser;
        }
    }
    /* Two long waits in a row are more likely a lower rate than two losses. */
    return held < 2 ? worst[rank] : fmax(worst[rank], fmin(need_at(self, 0), need_at(self, 1)));
}

void sinew_arrivals_note(sinew_arrivals *arrivals, double previous, double time, double arrival)
{
    /* A first pose, or one after a pause, says nothing of the rate. */
    const double longest_interval = 2;
    size_t place = arrivals->count++ % SINEW_ARRIVALS;
    arrivals->lags[place] = arrival - time;
    arrivals->needs[place] = time - previous <= longest_interval ? arrival - previous : -HUGE_VAL;
    size_t held = arrivals->count < SINEW_ARRIVALS ? arrivals->count : SINEW_ARRIVALS;
    double quickest = HUGE_VAL;
    for (size_t i = 0; i < held; i++) {
        quickest = arrivals->lags[i] < quickest ? arrivals->lags[i] : quickest;
    }
    arrivals->quickest = quickest;
    arrivals->delay = SINEW_DELAY_MARGIN * fmax(usual_need(arrivals, held) - quickest, 0);
}
