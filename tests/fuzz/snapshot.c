/* Snapshots of worlds and of characters. The first byte chooses a world to restore into, since a
 * character needs its profile. The rest is a snapshot without its checksum. */

#include "fixtures/scripts.h"
#include "golden_scene.h"
#include "support/crc32.h"

#include <stdio.h>
#include <stdlib.h>

enum { KIND_AT = 8, TICK_RATE_AT = 12, HEADER = 16, CHECKSUM = 4, OF_CHARACTER = 1 };

static struct base {
    char name[32];
    fuzz_use use;
    sinew_world *world;
} bases[UINT8_MAX];
static size_t base_count;

static sinew_world *add_base(const char *name, fuzz_use use)
{
    struct base *base = &bases[base_count++];
    snprintf(base->name, sizeof base->name, "%s", name);
    base->use = use;
    return base->world = fuzz_world_create(0);
}

static void add_script_base(const fuzz_script *script)
{
    sinew_world *world = add_base(script->name, script->use);
    for (size_t i = 0; i < script->count; i++) {
        sinew_error error;
        fuzz_succeeded(sinew_world_apply(world, &script->commands[i], &error), &error);
    }
}

static void make_bases(void)
{
    fuzz_visit_scripts(add_script_base);
    sinew_world *world = add_base("golden scene", FUZZ_UNSWEPT);
    uint64_t digest;
    fuzz_require(golden_scene_open(world, NULL) == SINEW_OK &&
                 golden_scene_play(world, 0, GOLDEN_SCENE_MIDPOINT, &digest, NULL) == SINEW_OK);
}

static void restore(const sinew_world *base, const fuzz_bytes *bytes)
{
    bool has_header = bytes->size >= HEADER;
    bool of_character = has_header && fuzz_get_word(bytes->data + KIND_AT) == OF_CHARACTER;
    sinew_world *world =
        fuzz_world_create(has_header ? fuzz_get_word(bytes->data + TICK_RATE_AT) : 0);
    sinew_error error;
    if (!world || (sinew_world_tick_rate(world) == sinew_world_tick_rate(base) &&
                   !fuzz_succeeded(sinew_world_copy(world, base, &error), &error))) {
        sinew_world_destroy(world);
        return;
    }
    uint64_t before = sinew_world_hash(world);
    sinew_status status =
        of_character
            ? sinew_character_restore(world, FUZZ_CHARACTER, bytes->data, bytes->size, &error)
            : sinew_world_restore(world, bytes->data, bytes->size, &error);
    if (fuzz_accepted(status, &error)) {
        fuzz_world_exercise(world);
    } else {
        fuzz_require(sinew_world_hash(world) == before);
    }
    sinew_world_destroy(world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (base_count == 0) {
        make_bases();
    }
    if (size == 0) {
        return 0;
    }
    uint8_t checksum[CHECKSUM];
    fuzz_put_word(checksum, sinew_crc32(0, data + 1, size - 1));
    fuzz_bytes bytes = {0};
    fuzz_append(&bytes, data + 1, size - 1);
    fuzz_append(&bytes, checksum, sizeof checksum);
    restore(bases[data[0] % base_count].world, &bytes);
    free(bytes.data);
    return 0;
}

static void add_seed(const char *name, fuzz_use use, size_t base, fuzz_bytes snapshot)
{
    fuzz_bytes input = {0};
    fuzz_append(&input, &(uint8_t){(uint8_t)base}, 1);
    fuzz_append(&input, snapshot.data, snapshot.size - CHECKSUM);
    fuzz_seed(name, use, input.data, input.size);
    free(input.data);
    free(snapshot.data);
}

void fuzz_make_seeds(void)
{
    make_bases();
    for (size_t i = 0; i < base_count; i++) {
        const struct base *base = &bases[i];
        add_seed(base->name, base->use, i, fuzz_world_snapshot(base->world, 0));
        add_seed(base->name, base->use, i, fuzz_world_snapshot(base->world, FUZZ_CHARACTER));
    }
    fuzz_bytes old = {0}, still = {0};
    fuzz_append_file(&still, "tests/core/samples/still-1.snapshot");
    add_seed("still", FUZZ_UNSWEPT, 0, still);
    fuzz_append_file(&old, "tests/core/samples/world-1.snapshot");
    add_seed("version 1", FUZZ_UNSWEPT, 0, old);
}
