#include "io/memory_budget.h"

#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

static void release(void *context, void *block, size_t size)
{
    sinew_budget *budget = context;
    free(block);
    atomic_fetch_sub_explicit(&budget->used, size, memory_order_relaxed);
}

static void *allocate(void *context, size_t size)
{
    sinew_budget *budget = context;
    size_t used = atomic_fetch_add_explicit(&budget->used, size, memory_order_relaxed);
    void *block = used + size <= budget->limit ? aligned_alloc(SINEW_ALIGNMENT, size) : NULL;
    if (!block) {
        release(budget, NULL, size);
    } else if (used + size > atomic_load_explicit(&budget->peak, memory_order_relaxed)) {
        atomic_store_explicit(&budget->peak, used + size, memory_order_relaxed);
    }
    return block;
}

sinew_allocator sinew_budget_allocator(sinew_budget *budget)
{
    return (sinew_allocator){allocate, release, budget};
}

bool sinew_budget_has_room(const sinew_budget *budget, size_t size)
{
    return atomic_load_explicit(&budget->used, memory_order_relaxed) + size <=
           budget->limit / 8 * 7;
}

void sinew_budget_trim(sinew_budget *budget)
{
    size_t used = budget->used;
    if (budget->peak > used + used / 32) {
        budget->peak = used;
#ifdef __GLIBC__
        malloc_trim(0); /* By itself it gives back only the top of each heap. */
#endif
    }
}
