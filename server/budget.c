#include "budget.h"

#include "support/memory.h"

#include <stdatomic.h>
#include <stdlib.h>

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
