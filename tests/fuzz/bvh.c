/* BVH files, and with them the guesses of units, humanoids and hitboxes. */

#include "asset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_asset_import(data, size);
    return 0;
}

void fuzz_sow(void)
{
    fuzz_seed_files("tests/fuzz/seeds/bvh/small-*", FUZZ_SWEPT);
    fuzz_seed_files("tests/fuzz/seeds/bvh/humanoid-*", FUZZ_UNSWEPT);
}
