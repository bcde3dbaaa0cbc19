#include "minder.h"

#include <signal.h>
#include <time.h>

enum { NAP_NANOSECONDS = 50000000, SECOND = 1000000000 };

static void *mind(void *context)
{
    sinew_minder *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_stopping) {
        const sinew_reply *news;
        while (sinew_client_receive(self->client, 0, &news, NULL) == SINEW_OK) {
        }
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + NAP_NANOSECONDS) / SECOND;
        until.tv_nsec = (until.tv_nsec + NAP_NANOSECONDS) % SECOND;
        pthread_cond_timedwait(&self->stopping, &self->lock, &until);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void sinew_minder_start(sinew_minder *self, sinew_client *client)
{
    *self = (sinew_minder){client, .lock = PTHREAD_MUTEX_INITIALIZER,
                           .stopping = PTHREAD_COND_INITIALIZER};
    sinew_minder_take_back(self);
    /* Signals must go on reaching the thread that is blocked. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (client && pthread_create(&self->thread, NULL, mind, self) != 0) {
        sinew_minder_lend(self);
        self->client = NULL;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void sinew_minder_stop(sinew_minder *self)
{
    if (self->client) {
        self->is_stopping = true;
        pthread_cond_signal(&self->stopping);
        sinew_minder_lend(self);
        pthread_join(self->thread, NULL);
        self->client = NULL;
    }
}

void sinew_minder_lend(sinew_minder *self)
{
    if (self->client) {
        pthread_mutex_unlock(&self->lock);
    }
}

void sinew_minder_take_back(sinew_minder *self)
{
    if (self->client) {
        pthread_mutex_lock(&self->lock);
    }
}
