/* The keys that tokens are checked with. The main thread replaces them, and any thread uses them.
 */
#ifndef SINEW_SERVER_KEY_RING_H
#define SINEW_SERVER_KEY_RING_H

#include "token/token.h"

#include <pthread.h>

typedef struct sinew_key_ring {
    pthread_rwlock_t lock; /* For the keys. */
    sinew_keys keys;
    _Atomic unsigned removals; /* How often a key has gone. */
} sinew_key_ring;

/* Takes the keys, and frees those that it had. */
void sinew_key_ring_replace(sinew_key_ring *self, const sinew_keys *keys);

/* Fingerprint 0 is that of a member whom release 0.1 saved. Any removal may have been its key's. */
bool sinew_key_ring_has(sinew_key_ring *self, uint64_t fingerprint);

sinew_status sinew_key_ring_verify(sinew_key_ring *self, const char *audience, const char *token,
                                   sinew_grant *grant, sinew_error *error);

#endif
