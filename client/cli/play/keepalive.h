/* Keeps a client from being dropped as idle while its thread is blocked on a pipe or a terminal. */
#ifndef SINEW_CLI_KEEPALIVE_H
#define SINEW_CLI_KEEPALIVE_H

#include <sinew/client.h>

#include <pthread.h>

/* All zero does nothing, and every call is then harmless. It must not move once it has started. */
typedef struct sinew_keepalive {
    sinew_client *client;
    pthread_t thread;
    pthread_mutex_t lock; /* Whoever holds it has the client. */
    pthread_cond_t stopping;
    bool is_stopping;
    void (*take)(void *context, const sinew_reply *reply); /* The caller may set it. */
    void *context;
} sinew_keepalive;

/* The client stays the caller's until it lends it. If no thread can be had, it does nothing. */
void sinew_keepalive_start(sinew_keepalive *self, sinew_client *client);
void sinew_keepalive_stop(sinew_keepalive *self);

/* In between, the keepalive may receive, and drops what it gets unless there is a take. */
void sinew_keepalive_lend(sinew_keepalive *self);
void sinew_keepalive_take_back(sinew_keepalive *self);

static inline void sinew_keepalive_pass_on(const sinew_keepalive *self, const sinew_reply *reply)
{
    if (self->take && reply) {
        self->take(self->context, reply);
    }
}

#endif
