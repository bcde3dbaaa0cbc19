#include "support/sized.h"

#include <string.h>

enum { LARGEST_STRUCT = 4096 };

sinew_status sinew_read_sized(void *copy, size_t size, const void *items, size_t index,
                              sinew_error *error)
{
    size_t stride = items ? *(const size_t *)items : 0;
    /* Below, GCC knows the length to be small and copies with a slow string instruction. */
    if (items && stride == size) {
        memcpy(copy, (const char *)items + index * size, size);
        return SINEW_OK;
    }
    if (stride <= sizeof stride || stride > LARGEST_STRUCT || stride % sizeof stride != 0) {
        memset(copy, 0, size);
        return items ? sinew_fail(error, SINEW_INVALID, "size",
                                  "must be the struct's sizeof, not %zu", stride)
                     : sinew_fail(error, SINEW_INVALID, NULL, "must not be NULL");
    }
    const char *item = (const char *)items + index * stride;
    size_t shared = stride < size ? stride : size;
    memcpy(copy, item, shared);
    memset((char *)copy + shared, 0, size - shared);
    memcpy(copy, &size, sizeof size);
    for (size_t i = size; i < stride; i++) {
        if (item[i] != 0) {
            return sinew_fail(error, SINEW_UNSUPPORTED, "size",
                              "the struct uses a member that is newer than this library");
        }
    }
    return SINEW_OK;
}
