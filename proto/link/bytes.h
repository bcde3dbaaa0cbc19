/* A queue of bytes: added at the back, taken from the front, and always in one piece. */
#ifndef SINEW_LINK_BYTES_H
#define SINEW_LINK_BYTES_H

#include <sinew/base.h>

/* All zero is an empty queue on the heap. It holds data[start] to data[end - 1]. */
typedef struct sinew_bytes {
    sinew_allocator allocator;
    uint8_t *data;
    size_t start, end, capacity;
} sinew_bytes;

static inline size_t sinew_bytes_size(const sinew_bytes *bytes)
{
    return bytes->end - bytes->start;
}

/* The queue must not be empty. */
static inline uint8_t *sinew_bytes_front(const sinew_bytes *bytes)
{
    return bytes->data + bytes->start;
}

/* Room for at least size bytes at the back, or NULL. Fill some, then add their number to end. */
uint8_t *sinew_bytes_reserve(sinew_bytes *bytes, size_t size);

bool sinew_bytes_append(sinew_bytes *bytes, const void *data, size_t size);

/* Adds text, without its NUL. */
bool sinew_bytes_print(sinew_bytes *bytes, const char *format, ...) SINEW_PRINTF(2, 3);

/* Drops size bytes from the front. A queue that a burst made huge is freed once it is empty. */
void sinew_bytes_consume(sinew_bytes *bytes, size_t size);

/* Frees it if it is empty, and larger than most need to be. */
void sinew_bytes_trim(sinew_bytes *bytes);

/* Leaves it empty and usable. */
void sinew_bytes_free(sinew_bytes *bytes);

#endif
