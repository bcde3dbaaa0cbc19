/* Every compiler, optimisation level, processor and instruction set must give these bits. They may
 * change only with a result that was wrong, or with the scene. */

#include "pageant.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define GOLDEN_POSES UINT64_C(0x84c962ce2f0b8a53)
#define GOLDEN_STATE UINT64_C(0xb088442c4be5a4f0)

static const char *missing_type(const sinew_world *world)
{
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(world, &count);
    for (size_t t = 0; t < count; t++) {
        const char *name, *type = "";
        for (size_t i = 0; strcmp(type, types[t]->name) != 0; i++) {
            if (!sinew_character_modifier(world, PAGEANT_CHARACTER, i, &name, &type)) {
                return types[t]->name;
            }
        }
    }
    return NULL;
}

static bool is_golden(sinew_world *world)
{
    sinew_error error;
    uint64_t poses;
    if (pageant_open(world, &error) != SINEW_OK ||
        pageant_play(world, 0, PAGEANT_FRAMES, &poses, &error) != SINEW_OK) {
        printf("%s: %s\n", error.field, error.message);
        return false;
    }
    if (missing_type(world)) {
        printf("the scene lacks a %s\n", missing_type(world));
        return false;
    }
    uint64_t state = sinew_world_hash(world);
    printf("%s: poses %016" PRIx64 ", state %016" PRIx64 "\n", sinew_world_simd(world), poses,
           state);
    return poses == GOLDEN_POSES && state == GOLDEN_STATE;
}

int main(void)
{
    const char *const sets[] = {"scalar", "sse2", "avx2", "avx512", "neon"};
    bool golden = true;
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        sinew_world *world;
        sinew_status status = sinew_world_create(
            &(sinew_world_def){sizeof(sinew_world_def), .simd = sets[i]}, &world, NULL);
        golden =
            (status == SINEW_UNSUPPORTED || (status == SINEW_OK && is_golden(world))) && golden;
        sinew_world_destroy(world);
    }
    return golden ? 0 : 1;
}
