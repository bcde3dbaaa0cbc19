#include "link/bytes.h"

#include "support/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_IDLE_QUEUE = 16 << 20, LARGEST_TRIMMED_QUEUE = 16 << 10 };

uint8_t *sinew_bytes_reserve(sinew_bytes *bytes, size_t size)
{
    /* Moving no more than was consumed keeps the cost of each byte constant. */
    if (size > bytes->capacity - bytes->end && bytes->start > 0 &&
        bytes->start >= sinew_bytes_size(bytes)) {
        memmove(bytes->data, sinew_bytes_front(bytes), sinew_bytes_size(bytes));
        bytes->end -= bytes->start;
        bytes->start = 0;
    }
    if (size > SIZE_MAX - bytes->end ||
        !sinew_reserve(&bytes->allocator, &bytes->data, &bytes->capacity, bytes->end + size, 1)) {
        return NULL;
    }
    return bytes->data ? bytes->data + bytes->end : NULL;
}

bool sinew_bytes_append(sinew_bytes *bytes, const void *data, size_t size)
{
    if (size == 0) {
        return true;
    }
    uint8_t *back = sinew_bytes_reserve(bytes, size);
    if (back) {
        memcpy(back, data, size);
        bytes->end += size;
    }
    return back != NULL;
}

bool sinew_bytes_print(sinew_bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *back = length < 0 ? NULL : (char *)sinew_bytes_reserve(bytes, (size_t)length + 1);
    if (back) {
        va_start(arguments, format);
        bytes->end += (size_t)vsnprintf(back, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return back != NULL;
}

void sinew_bytes_consume(sinew_bytes *bytes, size_t size)
{
    bytes->start += size;
    if (bytes->start == bytes->end) {
        bytes->start = bytes->end = 0;
        if (bytes->capacity > LARGEST_IDLE_QUEUE) {
            sinew_bytes_free(bytes);
        }
    }
}

void sinew_bytes_trim(sinew_bytes *bytes)
{
    if (sinew_bytes_size(bytes) == 0 && bytes->capacity > LARGEST_TRIMMED_QUEUE) {
        sinew_bytes_free(bytes);
    }
}

void sinew_bytes_free(sinew_bytes *bytes)
{
    sinew_release(&bytes->allocator, bytes->data, bytes->capacity, 1);
    *bytes = (sinew_bytes){.allocator = bytes->allocator};
}
