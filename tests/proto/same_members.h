/* For writing the functions that compare two structs. */
#ifndef SINEW_TESTS_PROTO_SAME_MEMBERS_H
#define SINEW_TESTS_PROTO_SAME_MEMBERS_H

#include "check.h"

/* All three compare a member of *a and *b. */
#define BITS(member) assert_memory_equal(&a->member, &b->member, sizeof a->member)
#define TEXT(member) same_text(a->member, b->member)
#define EACH(member, count, same)                                                                  \
    do {                                                                                           \
        BITS(count);                                                                               \
        for (size_t i = 0; i < a->count; i++) {                                                    \
            same(&a->member[i], &b->member[i]);                                                    \
        }                                                                                          \
    } while (false)

static inline void same_text(const char *a, const char *b)
{
    assert_int_equal(a == NULL, b == NULL);
    assert_string_equal(a ? a : "", b ? b : "");
}

static inline void same_listed_text(const char *const *a, const char *const *b)
{
    same_text(*a, *b);
}

static inline void same_bytes(const void *a, const void *b, size_t size)
{
    if (size > 0) {
        assert_memory_equal(a, b, size);
    }
}

#endif
