/* What the tests of the protocol, the server and the client share. */
#ifndef SINEW_TESTS_PROTO_CHECK_H
#define SINEW_TESTS_PROTO_CHECK_H

#include "support/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's assertions do not return either, but the analyser cannot see that. */
static inline void *present(const void *pointer)
{
    assert_non_null(pointer);
    if (!pointer) {
        abort();
    }
    return (void *)pointer;
}

static inline void expect_ok(sinew_status status, const sinew_error *error)
{
    if (status != SINEW_OK) {
        fail_msg("%s: %s: %s", sinew_status_name(status), error->field, error->message);
        abort();
    }
}

static inline void expect_error(const sinew_error *error, sinew_status status, const char *field,
                                const char *words)
{
    if (error->status != status || strcmp(error->field, field) != 0 ||
        !strstr(error->message, words)) {
        fail_msg("wanted %s at \"%s\" with \"%s\"; got %s at \"%s\": %s", sinew_status_name(status),
                 field, words, sinew_status_name(error->status), error->field, error->message);
    }
}

/* An allocator that keeps count, and fails its fail_at-th call. */
typedef struct allocation_count {
    size_t calls, fail_at, held, most;
} allocation_count;

static inline void *counted_allocate(void *context, size_t size)
{
    allocation_count *allocations = context;
    if (++allocations->calls == allocations->fail_at) {
        return NULL;
    }
    allocations->held += size;
    allocations->most =
        allocations->held > allocations->most ? allocations->held : allocations->most;
    return aligned_alloc(SINEW_ALIGNMENT, size);
}

static inline void counted_release(void *context, void *block, size_t size)
{
    ((allocation_count *)context)->held -= size;
    free(block);
}

static inline sinew_allocator counting_allocator(allocation_count *allocations)
{
    return (sinew_allocator){counted_allocate, counted_release, allocations};
}

#endif
