#include "process/key_ring.h"

#include "io/clock.h"

void sinew_key_ring_replace(sinew_key_ring *self, const sinew_keys *keys)
{
    pthread_rwlock_wrlock(&self->lock);
    for (size_t i = 0; i < self->keys.count; i++) {
        self->removals += !sinew_keys_have(keys, self->keys.items[i].fingerprint);
    }
    sinew_keys_free(&self->keys);
    self->keys = *keys;
    pthread_rwlock_unlock(&self->lock);
}

bool sinew_key_ring_has(sinew_key_ring *self, uint64_t fingerprint)
{
    pthread_rwlock_rdlock(&self->lock);
    bool has = fingerprint ? sinew_keys_have(&self->keys, fingerprint) : self->removals == 0;
    pthread_rwlock_unlock(&self->lock);
    return has;
}

sinew_status sinew_key_ring_verify(sinew_key_ring *self, const char *audience, const char *token,
                                   sinew_grant *grant, sinew_error *error)
{
    pthread_rwlock_rdlock(&self->lock);
    sinew_status status =
        sinew_token_verify(&self->keys, audience, token, sinew_calendar_time(), grant, error);
    pthread_rwlock_unlock(&self->lock);
    return status;
}
