/* BVH files, and with them the guesses of units, humanoids and hitboxes. */

#include "fixtures/asset_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_asset_import(data, size);
    return 0;
}

void fuzz_make_seeds(void)
{
    fuzz_seed_files("tests/fuzz/seeds/bvh/small-*", FUZZ_SWEPT);
    fuzz_seed_files("tests/fuzz/seeds/bvh/humanoid-*", FUZZ_UNSWEPT);
}
