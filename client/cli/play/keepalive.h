/* Keeps a client from being dropped as idle while its thread is blocked on a pipe or a terminal. */
#ifndef SINEW_CLI_MINDER_H
#define SINEW_CLI_MINDER_H

#include <sinew/client.h>

#include <pthread.h>

/* All zero minds nothing, and every call is then harmless. It must not move once it has started. */
typedef struct sinew_minder {
    sinew_client *client;
    pthread_t thread;
    pthread_mutex_t lock; /* Whoever holds it has the client. */
    pthread_cond_t stopping;
    bool is_stopping;
} sinew_minder;

/* The client stays the caller's until it lends it. If no thread can be had, it minds nothing. */
void sinew_minder_start(sinew_minder *self, sinew_client *client);
void sinew_minder_stop(sinew_minder *self);

/* In between, the minder may receive, and drops what it gets. */
void sinew_minder_lend(sinew_minder *self);
void sinew_minder_take_back(sinew_minder *self);

#endif
