/* A list whose items hold their own links, and can leave it at once. */
#ifndef SINEW_SERVER_LINKED_LIST_H
#define SINEW_SERVER_LINKED_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Both a list and an item's place in one. */
typedef struct sinew_ring {
    struct sinew_ring *next, *previous;
} sinew_ring;

#define SINEW_OWNER(part, type, member) ((type *)(void *)((char *)(part)-offsetof(type, member)))

static inline void sinew_ring_init(sinew_ring *ring)
{
    *ring = (sinew_ring){ring, ring};
}

/* Of a list: that it is empty. Of an item: that it is in none. */
static inline bool sinew_ring_is_alone(const sinew_ring *ring)
{
    return ring->next == ring;
}

/* Does nothing to an item that is in a list already. */
static inline void sinew_ring_append(sinew_ring *list, sinew_ring *item)
{
    if (sinew_ring_is_alone(item)) {
        *item = (sinew_ring){list, list->previous};
        list->previous->next = item;
        list->previous = item;
    }
}

static inline void sinew_ring_remove(sinew_ring *item)
{
    item->previous->next = item->next;
    item->next->previous = item->previous;
    sinew_ring_init(item);
}

#endif
