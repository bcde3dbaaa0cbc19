#include "gateway/room_list.h"

#include "session/survey.h"
#include "worker/worker.h"

/* The most of the workers' time that surveys take, however many ask. */
static const double SHARE = 0.05;

static void continue_work(sinew_room_list *self);

static void back_on_main_thread(sinew_task *task, void *owner)
{
    (void)owner;
    continue_work(SINEW_CONTAINER_OF(task, sinew_room_list, task));
}

static void list_on_worker(sinew_task *task, void *owner)
{
    sinew_room_list *self = SINEW_CONTAINER_OF(task, sinew_room_list, task);
    sinew_worker *worker = owner;
    double began = sinew_work_clock_read(&worker->clock);
    self->is_whole &= sinew_survey_add(&worker->rooms, &self->grant, sinew_now(), &self->messages);
    self->seconds += sinew_work_clock_read(&worker->clock) - began;
    sinew_task_queue_post(self->tasks, task, back_on_main_thread);
}

static void begin_next(sinew_room_list *self)
{
    self->is_busy = !sinew_list_is_empty(&self->queue) && !self->is_closed;
    if (self->is_busy) {
        sinew_room_list_request *list_request =
            SINEW_CONTAINER_OF(self->queue.next, sinew_room_list_request, in_queue);
        sinew_list_remove(&list_request->in_queue);
        sinew_list_append(&self->asker, &list_request->in_queue);
        self->grant = list_request->grant;
        self->visited = 0;
        self->seconds = 0;
        self->is_whole = true;
        continue_work(self);
    }
}

static void on_pause_over(uv_timer_t *timer)
{
    begin_next(timer->data);
}

static void continue_work(sinew_room_list *self)
{
    if (self->visited < self->server->config->threads && !self->is_closed) {
        sinew_task_queue_post(&self->server->workers[self->visited++].tasks, &self->task,
                              list_on_worker);
        return;
    }
    if (!sinew_list_is_empty(&self->asker) && !self->is_closed) {
        sinew_room_list_request *list_request =
            SINEW_CONTAINER_OF(self->asker.next, sinew_room_list_request, in_queue);
        sinew_list_remove(&list_request->in_queue);
        bool is_whole = self->is_whole && sinew_survey_end(&self->messages);
        list_request->on_answer(list_request, is_whole ? &self->messages : NULL);
    }
    sinew_bytes_free(&self->messages);
    sinew_timer_aim(&self->pause, on_pause_over, sinew_now() + self->seconds / SHARE);
}

void sinew_room_list_open(sinew_room_list *self, sinew_server_context *server,
                          sinew_task_queue *tasks)
{
    *self = (sinew_room_list){server, tasks, .messages = {server->world.allocator}};
    sinew_list_init(&self->queue);
    sinew_list_init(&self->asker);
    uv_timer_init(tasks->signal.loop, &self->pause);
    self->pause.data = self;
}

void sinew_room_list_close(sinew_room_list *self)
{
    self->is_closed = true;
}

void sinew_room_list_ask(sinew_room_list *self, sinew_room_list_request *list_request)
{
    sinew_list_append(&self->queue, &list_request->in_queue);
    if (!self->is_busy) {
        begin_next(self);
    }
}
