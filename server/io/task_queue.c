#include "io/task_queue.h"

#include "io/linked_list.h"

#include <stdatomic.h>

static void on_signal(uv_async_t *signal)
{
    sinew_task_queue *tasks = SINEW_CONTAINER_OF(signal, sinew_task_queue, signal);
    sinew_task *oldest = NULL;
    for (sinew_task *task = atomic_exchange(&tasks->newest, NULL), *next; task; task = next) {
        next = task->next;
        task->next = oldest;
        oldest = task;
    }
    for (sinew_task *next; oldest; oldest = next) {
        next = oldest->next;
        oldest->run(oldest, signal->data);
    }
}

int sinew_task_queue_open(sinew_task_queue *tasks, uv_loop_t *loop, void *owner)
{
    atomic_init(&tasks->newest, NULL);
    tasks->signal.data = owner;
    return uv_async_init(loop, &tasks->signal, on_signal);
}

void sinew_task_queue_post(sinew_task_queue *tasks, sinew_task *task,
                           void (*run)(sinew_task *task, void *owner))
{
    *task = (sinew_task){run, atomic_load(&tasks->newest)};
    while (!atomic_compare_exchange_weak(&tasks->newest, &task->next, task)) {
    }
    uv_async_send(&tasks->signal);
}
