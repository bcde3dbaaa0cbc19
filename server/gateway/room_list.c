#include "gateway/room_list.h"

#include "session/survey.h"
#include "worker/worker.h"

/* The most of the workers' time that surveys take, however many ask. */
static const double SHARE = 0.05;

static void go_on(sinew_census *self);

static void come_home(sinew_errand *errand, void *owner)
{
    (void)owner;
    go_on(SINEW_OWNER(errand, sinew_census, errand));
}

static void visit(sinew_errand *errand, void *owner)
{
    sinew_census *self = SINEW_OWNER(errand, sinew_census, errand);
    sinew_worker *worker = owner;
    double began = sinew_work_clock_read(&worker->clock);
    self->is_whole &= sinew_survey_add(&worker->lobby, &self->grant, sinew_now(), &self->messages);
    self->seconds += sinew_work_clock_read(&worker->clock) - began;
    sinew_inbox_post(self->inbox, errand, come_home);
}

static void begin_next(sinew_census *self)
{
    self->is_busy = !sinew_ring_is_alone(&self->queue) && !self->is_closed;
    if (self->is_busy) {
        sinew_inquiry *inquiry = SINEW_OWNER(self->queue.next, sinew_inquiry, in_queue);
        sinew_ring_remove(&inquiry->in_queue);
        sinew_ring_append(&self->asker, &inquiry->in_queue);
        self->grant = inquiry->grant;
        self->visited = 0;
        self->seconds = 0;
        self->is_whole = true;
        go_on(self);
    }
}

static void on_pause_over(uv_timer_t *timer)
{
    begin_next(timer->data);
}

static void go_on(sinew_census *self)
{
    if (self->visited < self->commons->settings->threads && !self->is_closed) {
        sinew_inbox_post(&self->commons->workers[self->visited++].inbox, &self->errand, visit);
        return;
    }
    if (!sinew_ring_is_alone(&self->asker) && !self->is_closed) {
        sinew_inquiry *inquiry = SINEW_OWNER(self->asker.next, sinew_inquiry, in_queue);
        sinew_ring_remove(&inquiry->in_queue);
        bool is_whole = self->is_whole && sinew_survey_end(&self->messages);
        inquiry->on_answer(inquiry, is_whole ? &self->messages : NULL);
    }
    sinew_bytes_free(&self->messages);
    sinew_timer_aim(&self->pause, on_pause_over, sinew_now() + self->seconds / SHARE);
}

void sinew_census_open(sinew_census *self, sinew_commons *commons, sinew_inbox *inbox)
{
    *self = (sinew_census){commons, inbox, .messages = {commons->world.allocator}};
    sinew_ring_init(&self->queue);
    sinew_ring_init(&self->asker);
    uv_timer_init(inbox->signal.loop, &self->pause);
    self->pause.data = self;
}

void sinew_census_close(sinew_census *self)
{
    self->is_closed = true;
}

void sinew_census_ask(sinew_census *self, sinew_inquiry *inquiry)
{
    sinew_ring_append(&self->queue, &inquiry->in_queue);
    if (!self->is_busy) {
        begin_next(self);
    }
}
