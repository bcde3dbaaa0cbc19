#include "io/task_queue.h"

#include "io/linked_list.h"

#include <stdatomic.h>

static void on_signal(uv_async_t *signal)
{
    sinew_inbox *inbox = SINEW_OWNER(signal, sinew_inbox, signal);
    sinew_errand *oldest = NULL;
    for (sinew_errand *errand = atomic_exchange(&inbox->newest, NULL), *next; errand;
         errand = next) {
        next = errand->next;
        errand->next = oldest;
        oldest = errand;
    }
    for (sinew_errand *next; oldest; oldest = next) {
        next = oldest->next;
        oldest->run(oldest, signal->data);
    }
}

int sinew_inbox_open(sinew_inbox *inbox, uv_loop_t *loop, void *owner)
{
    atomic_init(&inbox->newest, NULL);
    inbox->signal.data = owner;
    return uv_async_init(loop, &inbox->signal, on_signal);
}

void sinew_inbox_post(sinew_inbox *inbox, sinew_errand *errand,
                      void (*run)(sinew_errand *errand, void *owner))
{
    *errand = (sinew_errand){run, atomic_load(&inbox->newest)};
    while (!atomic_compare_exchange_weak(&inbox->newest, &errand->next, errand)) {
    }
    uv_async_send(&inbox->signal);
}
