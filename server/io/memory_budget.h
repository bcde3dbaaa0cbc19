/* The memory of all rooms and connections, on every thread. */
#ifndef SINEW_SERVER_MEMORY_BUDGET_H
#define SINEW_SERVER_MEMORY_BUDGET_H

#include <sinew/base.h>

/* How often what a burst has left behind is given back. */
enum { SINEW_TRIM_MILLISECONDS = 5000 };

typedef struct sinew_memory_budget {
    size_t limit;
    _Atomic size_t used;
    _Atomic size_t peak; /* Since the last trim, roughly. */
} sinew_memory_budget;

/* It fails beyond the limit. */
sinew_allocator sinew_memory_budget_allocator(sinew_memory_budget *memory);

/* Whether rooms may grow by so much, or a newcomer come in. The last eighth is kept back, so that
 * those who are in can still be answered. */
bool sinew_memory_budget_has_room(const sinew_memory_budget *memory, size_t size);

/* If much has been freed, returns it to the system. It may take milliseconds. */
void sinew_memory_budget_trim(sinew_memory_budget *memory);

#endif
