#include "io/memory_budget.h"

#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

static void release(void *context, void *block, size_t size)
{
    sinew_memory_budget *memory = context;
    free(block);
    atomic_fetch_sub_explicit(&memory->used, size, memory_order_relaxed);
}

static void *allocate(void *context, size_t size)
{
    sinew_memory_budget *memory = context;
    size_t used = atomic_fetch_add_explicit(&memory->used, size, memory_order_relaxed);
    void *block = used + size <= memory->limit ? aligned_alloc(SINEW_ALIGNMENT, size) : NULL;
    if (!block) {
        release(memory, NULL, size);
    } else if (used + size > atomic_load_explicit(&memory->peak, memory_order_relaxed)) {
        atomic_store_explicit(&memory->peak, used + size, memory_order_relaxed);
    }
    return block;
}

sinew_allocator sinew_memory_budget_allocator(sinew_memory_budget *memory)
{
    return (sinew_allocator){allocate, release, memory};
}

bool sinew_memory_budget_has_room(const sinew_memory_budget *memory, size_t size)
{
    return atomic_load_explicit(&memory->used, memory_order_relaxed) + size <=
           memory->limit / 8 * 7;
}

void sinew_memory_budget_trim(sinew_memory_budget *memory)
{
    size_t used = memory->used;
    if (memory->peak > used + used / 32) {
        memory->peak = used;
#ifdef __GLIBC__
        malloc_trim(0); /* By itself it gives back only the top of each heap. */
#endif
    }
}
