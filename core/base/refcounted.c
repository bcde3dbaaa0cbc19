#include "base/refcounted.h"

#include <string.h>

void *sinew_shared_create(const sinew_allocator *allocator, size_t size, const char *name)
{
    sinew_arena arena = {.allocator = allocator ? *allocator : (sinew_allocator){0}};
    sinew_shared *shared = sinew_arena_allocate(&arena, 1, size);
    const char *own_name = shared ? sinew_arena_text(&arena, name) : NULL;
    if (!own_name) {
        sinew_arena_free(&arena);
        return NULL;
    }
    atomic_init(&shared->references, 1);
    shared->arena = arena;
    shared->name = own_name;
    return shared;
}

void *sinew_retain(const void *object)
{
    sinew_shared *shared = (sinew_shared *)object;
    if (shared) {
        atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    }
    return shared;
}

void sinew_drop(const void *object)
{
    sinew_shared *shared = (sinew_shared *)object;
    if (shared && atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) == 1) {
        if (shared->let_go) {
            shared->let_go(shared);
        }
        sinew_arena_free(&shared->arena);
    }
}

void sinew_assign(void *slot, const void *object)
{
    const void *old;
    memcpy(&old, slot, sizeof old);
    if (old != object) {
        sinew_retain(object);
        memcpy(slot, &object, sizeof object);
        sinew_drop(old);
    }
}
