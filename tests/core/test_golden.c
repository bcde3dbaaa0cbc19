/* Every compiler, optimisation level, processor and instruction set must give these bits. They may
 * change only with a result that was wrong, or with the scene. */

#include "golden_scene.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define GOLDEN_POSES UINT64_C(0x84c962ce2f0b8a53)
#define GOLDEN_STATE UINT64_C(0xfc082a991acd088c)
#define GOLDEN_COMPACT UINT64_C(0x8bef348d15909e30)

static const char *missing_type(const sinew_world *world)
{
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(world, &count);
    for (size_t t = 0; t < count; t++) {
        const char *name, *type = "";
        for (size_t i = 0; strcmp(type, types[t]->name) != 0; i++) {
            if (!sinew_character_modifier(world, GOLDEN_SCENE_CHARACTER, i, &name, &type)) {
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
    if (golden_scene_open(world, &error) != SINEW_OK ||
        golden_scene_play(world, 0, GOLDEN_SCENE_FRAMES, &poses, &error) != SINEW_OK) {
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

static void digest_bytes(uint64_t *digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        *digest = (*digest ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    }
}

/* Plays the scene again as compact poses: both the bytes and the bones that come out of them. */
static bool is_golden_when_compact(const char *simd)
{
    static sinew_transform bones[SINEW_MAX_BONES];
    sinew_world *world = NULL;
    sinew_compact_table *table = NULL;
    sinew_compact_encoder *encoder = NULL;
    sinew_compact_decoder *decoder = NULL;
    bool ok = !sinew_world_create(NULL, &world, NULL) && !golden_scene_open(world, NULL);
    sinew_compact_table_def def = {
        sizeof def, ok ? sinew_character_rig(world, GOLDEN_SCENE_CHARACTER) : NULL, simd};
    ok = ok && !sinew_compact_table_create(&def, &table, NULL);
    sinew_compact_encoder_def sender = {sizeof sender, table};
    sinew_compact_decoder_def receiver = {sizeof receiver, table};
    ok = ok && !sinew_compact_encoder_create(&sender, &encoder, NULL) &&
         !sinew_compact_decoder_create(&receiver, &decoder, NULL);

    uint64_t digest = 0;
    for (int number = 0; ok && number < GOLDEN_SCENE_FRAMES; number++) {
        uint8_t bytes[4096];
        size_t size = 0;
        sinew_output pose = {0};
        ok = !golden_scene_step(world, number, NULL) &&
             !sinew_compact_encoder_push_pose(
                 encoder, sinew_character_output(world, GOLDEN_SCENE_CHARACTER), NULL) &&
             !sinew_compact_encoder_write(encoder, SINEW_COMPACT_IN_STEP, bytes, sizeof bytes,
                                          &size, NULL) &&
             !sinew_compact_decoder_read(decoder, bytes, size, NULL) &&
             sinew_compact_decoder_pose(decoder, bones, &pose);
        digest_bytes(&digest, bytes, ok ? size : 0);
        digest_bytes(&digest, bones, pose.bone_count * sizeof *bones);
    }
    printf("%s: compact poses %016" PRIx64 "\n", simd, digest);
    sinew_compact_encoder_destroy(encoder);
    sinew_compact_decoder_destroy(decoder);
    sinew_compact_table_destroy(table);
    sinew_world_destroy(world);
    return ok && digest == GOLDEN_COMPACT;
}

int main(void)
{
    const char *const sets[] = {"scalar", "sse2", "avx2", "avx512", "neon"};
    bool golden = true;
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        sinew_world *world;
        sinew_status status = sinew_world_create(
            &(sinew_world_def){sizeof(sinew_world_def), .simd = sets[i]}, &world, NULL);
        if (status != SINEW_UNSUPPORTED) {
            golden &= status == SINEW_OK && is_golden(world) && is_golden_when_compact(sets[i]);
        }
        sinew_world_destroy(world);
    }
    return golden ? 0 : 1;
}
