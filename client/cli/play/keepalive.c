#include "minder.h"

#include "side_thread.h"

enum { NAP_MILLISECONDS = 50 };

static void *mind(void *context)
{
    sinew_minder *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_stopping) {
        const sinew_reply *news;
        while (sinew_client_receive(self->client, 0, &news, NULL) == SINEW_OK) {
        }
        sinew_side_thread_nap(&self->stopping, &self->lock, NAP_MILLISECONDS);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void sinew_minder_start(sinew_minder *self, sinew_client *client)
{
    *self = (sinew_minder){client, .lock = PTHREAD_MUTEX_INITIALIZER,
                           .stopping = PTHREAD_COND_INITIALIZER};
    sinew_minder_take_back(self);
    if (client && !sinew_side_thread_start(&self->thread, mind, self)) {
        sinew_minder_lend(self);
        self->client = NULL;
    }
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
