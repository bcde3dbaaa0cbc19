#include "play/keepalive.h"

#include "arguments/token_file.h"
#include "timing/side_thread.h"

enum { NAP_MILLISECONDS = 50 };

static void *keep_alive(void *context)
{
    sinew_keepalive *self = context;
    pthread_mutex_lock(&self->lock);
    while (!self->is_stopping) {
        sinew_token_file_follow(self->client);
        const sinew_reply *news;
        while (sinew_client_receive(self->client, 0, &news, NULL) == SINEW_OK) {
            sinew_keepalive_pass_on(self, news);
        }
        sinew_side_thread_sleep(&self->stopping, &self->lock, NAP_MILLISECONDS);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

void sinew_keepalive_start(sinew_keepalive *self, sinew_client *client)
{
    *self = (sinew_keepalive){client, .lock = PTHREAD_MUTEX_INITIALIZER,
                              .stopping = PTHREAD_COND_INITIALIZER};
    sinew_keepalive_take_back(self);
    if (client && !sinew_side_thread_start(&self->thread, keep_alive, self)) {
        sinew_keepalive_lend(self);
        self->client = NULL;
    }
}

void sinew_keepalive_stop(sinew_keepalive *self)
{
    if (self->client) {
        self->is_stopping = true;
        pthread_cond_signal(&self->stopping);
        sinew_keepalive_lend(self);
        pthread_join(self->thread, NULL);
        self->client = NULL;
    }
}

void sinew_keepalive_lend(sinew_keepalive *self)
{
    if (self->client) {
        pthread_mutex_unlock(&self->lock);
    }
}

void sinew_keepalive_take_back(sinew_keepalive *self)
{
    if (self->client) {
        pthread_mutex_lock(&self->lock);
    }
}
