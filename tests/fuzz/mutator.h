/* For a mutator that knows a format. libFuzzer uses one if it is linked in. */
#ifndef SINEW_TESTS_FUZZ_MUTATOR_H
#define SINEW_TESTS_FUZZ_MUTATOR_H

#include "fuzz.h"

/* Both change the data in place, and return its new size. The second is libFuzzer's own, and is
 * weak because the sweep links without it. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static inline size_t fuzz_below(uint64_t *random, size_t count)
{
    *random = *random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(*random >> 33) % count;
}

#endif
