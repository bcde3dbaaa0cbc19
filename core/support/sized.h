/* Reading callers' structs that begin with their size, whichever release they were built for. */
#ifndef SINEW_SUPPORT_SIZED_H
#define SINEW_SUPPORT_SIZED_H

#include <sinew/base.h>

/* Copies items[index] into copy, a struct of size bytes. The first item's size is the stride.
 * Members that the caller's release lacks read as zero; those that ours lacks must be zero. */
sinew_status sinew_read_sized(void *copy, size_t size, const void *items, size_t index,
                              sinew_error *error);

#define SINEW_READ_SIZED(copy, items, index, error)                                                \
    sinew_read_sized((copy), sizeof *(copy), 1 ? (items) : (copy), (index), (error))

#endif
