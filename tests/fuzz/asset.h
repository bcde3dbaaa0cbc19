/* What must hold of any asset file. Any of them can mutate into any other, so the targets for their
 * formats all check the same. Those targets also get a mutator that knows JSON and numbers. */
#ifndef SINEW_TESTS_FUZZ_ASSET_H
#define SINEW_TESTS_FUZZ_ASSET_H

#include "world.h"

#include <sinew/assets.h>

/* NULL if it is refused. Otherwise, what it prints has loaded again and printed the same. */
sinew_asset *fuzz_asset_load(const char *path);

/* A world with the asset spawned as FUZZ_CHARACTER. NULL if the world refuses it. */
sinew_world *fuzz_asset_spawn(const sinew_asset *asset);

/* Loads the file as an asset and as its clip, and plays some frames. */
void fuzz_asset_import(const void *data, size_t size);

#endif
