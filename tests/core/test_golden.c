/* Every compiler, optimisation level, processor and instruction set must give these bits. They may
 * change only with a result that was wrong. */

#include "golden_fall.h"
#include "golden_level.h"
#include "golden_modifiers.h"
#include "golden_scene.h"
#include "golden_walk.h"
#include "instruction_sets.h"
#include "mannequin.h"
#include "sample_clips.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define GOLDEN_POSES UINT64_C(0xe95771d72f33b84f)
#define GOLDEN_STATE UINT64_C(0xc4e42f5c79637c08)
#define GOLDEN_COMPACT UINT64_C(0x01ebec784020f7b5)
#define GOLDEN_LEVEL UINT64_C(0x8eea63edbe786b47)
#define GOLDEN_FALL UINT64_C(0x4e9c244d5d90c335)
#define GOLDEN_WALK UINT64_C(0x6ad1d0c5d9a65cc9)

static bool is_golden(sinew_world *world)
{
    sinew_error error;
    uint64_t poses;
    if (golden_scene_open(world, &error) != SINEW_OK ||
        golden_scene_play(world, 0, GOLDEN_SCENE_FRAMES, &poses, &error) != SINEW_OK) {
        printf("%s: %s\n", error.field, error.message);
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

typedef sinew_status player(sinew_world *world, uint64_t *digest, sinew_error *error);

static bool plays_to(const char *simd, const char *name, player *play, uint64_t golden)
{
    sinew_world *world;
    sinew_error error;
    uint64_t digest = 0;
    if (sinew_world_create(&(sinew_world_def){sizeof(sinew_world_def), .simd = simd}, &world,
                           &error) != SINEW_OK ||
        play(world, &digest, &error) != SINEW_OK) {
        printf("%s: %s\n", error.field, error.message);
        digest = 0;
    }
    printf("%s: %s %016" PRIx64 "\n", simd, name, digest);
    sinew_world_destroy(world);
    return digest == golden;
}

/* ---- One scene for each modifier type ---- */

enum { SMALL_SCENE_CHARACTER = 1, SMALL_SCENE_FRAMES = 60 };

static sinew_status open_small_scene(sinew_world *world, const golden_modifier *row,
                                     sinew_error *error)
{
    sinew_bone_def bones[MANNEQUIN_BONES];
    for (size_t i = 0; i < MANNEQUIN_BONES; i++) {
        bones[i] = mannequin.bones[i];
        bones[i].rest.translation = sinew_vec3_scale(bones[i].rest.translation, 0.8f);
        bones[i].rest.rotation = sinew_quat_about(sinew_axis(0), 0.02f * (float)(i % 4));
    }
    sinew_rig_def source = mannequin;
    source.name = "source";
    source.bones = bones;
    const sinew_profile_def profile = {
        .size = sizeof profile,
        .name = "small",
        .rig = mannequin.name,
        .source_rig = row->has_source_rig ? source.name : NULL,
        .stack = &row->def,
        .modifier_count = 1,
    };
    const sinew_spawn_def spawn = {sizeof spawn, SMALL_SCENE_CHARACTER, profile.name};
    const sinew_command commands[] = {
        {SINEW_COMMAND_PUT_RIG, .put_rig = &mannequin},
        {SINEW_COMMAND_PUT_RIG, .put_rig = &source},
        {SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile},
        {SINEW_COMMAND_SPAWN, .spawn = &spawn},
    };
    sinew_status status = row->has_sample_clips ? put_sample_clips(world, error) : SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < sizeof commands / sizeof *commands; i++) {
        status = sinew_world_apply(world, &commands[i], error);
    }
    return status;
}

/* The character sways and walks. On the way it is hit, pushed, played if it can be, and teleported.
 */
static sinew_status step_small_scene(sinew_world *world, const sinew_modifier_type *type,
                                     int number, sinew_error *error)
{
    const sinew_event events[] = {
        {SINEW_EVENT(HIT), .hit = {{-1, 0, 1}, 20, "Chest"}},
        {SINEW_EVENT(IMPULSE), .impulse = {NULL, {3, 1, 2}, {50, 0, 100}}},
        {SINEW_EVENT(TELEPORT)},
        {SINEW_EVENT(PLAY), .play = {type->name}},
    };
    float phase = 0.15f * (float)number;
    sinew_quat rotations[MANNEQUIN_BONES];
    for (int i = 0; i < MANNEQUIN_BONES; i++) {
        rotations[i] = sinew_quat_about(sinew_axis(i % 3), 0.3f * sinew_cos(phase + (float)i));
    }
    const sinew_frame frame = {
        .size = sizeof frame,
        .character = SMALL_SCENE_CHARACTER,
        .time = 0.019 * number,
        .root_parts = SINEW_PART_ALL,
        .root = {{(double)(0.3f * sinew_sin(phase)), 0, 0.02 * number},
                 sinew_quat_about(sinew_axis(1), phase / 7),
                 {1, 1, 1}},
        .rotations = {rotations, MANNEQUIN_BONES},
        .events = events,
        .event_count = number != 10                  ? 0
                       : type->cues & SINEW_CUE_PLAY ? 4
                                                     : 3,
    };
    return sinew_world_step(world, &frame, 1, error);
}

/* False if the scene is refused, or if the modifier never writes a bone and so goes unchecked. */
static bool play_small_scene(const char *simd, const sinew_modifier_type *type,
                             const golden_modifier *row, uint64_t *digest)
{
    sinew_world *world;
    sinew_error error = {0};
    sinew_status status = sinew_world_create(
        &(sinew_world_def){sizeof(sinew_world_def), .simd = simd}, &world, &error);
    status = status == SINEW_OK ? open_small_scene(world, row, &error) : status;
    for (int number = 0; status == SINEW_OK && number < SMALL_SCENE_FRAMES; number++) {
        status = step_small_scene(world, type, number, &error);
        const sinew_output *output = sinew_character_output(world, SMALL_SCENE_CHARACTER);
        digest_bytes(digest, output->bones, output->bone_count * sizeof *output->bones);
    }
    bool wrote =
        status == SINEW_OK &&
        memchr(sinew_character_changed_bones(world, SMALL_SCENE_CHARACTER), true, MANNEQUIN_BONES);
    if (wrote) {
        *digest ^= sinew_character_hash(world, SMALL_SCENE_CHARACTER);
    } else if (status == SINEW_OK) {
        printf("%s: its golden scene moves no bone\n", type->name);
    } else {
        printf("%s: %s: %s\n", type->name, error.field, error.message);
    }
    sinew_world_destroy(world);
    return wrote;
}

static bool type_is_golden(const char *simd, const sinew_modifier_type *type)
{
    for (size_t i = 0; i < golden_modifier_count; i++) {
        const golden_modifier *row = &golden_modifiers[i];
        uint64_t digest = 0;
        if (strcmp(row->def.type, type->name) != 0) {
            continue;
        }
        if (!play_small_scene(simd, type, row, &digest)) {
            return false;
        }
        if (digest != row->hash) {
            printf("%s: %s gives 0x%016" PRIx64 ", not its golden hash\n", simd, type->name,
                   digest);
        }
        return digest == row->hash;
    }
    printf("%s has no row in tests/core/fixtures/golden_modifiers.c\n", type->name);
    return false;
}

static bool every_type_is_golden(const sinew_world *world)
{
    size_t count, golden = 0;
    const sinew_modifier_type *const *types = sinew_world_types(world, &count);
    for (size_t i = 0; i < count; i++) {
        golden += type_is_golden(sinew_world_simd(world), types[i]);
    }
    printf("%s: %zu of %zu modifier types\n", sinew_world_simd(world), golden, count);
    return golden == count;
}

int main(void)
{
    const char *const sets[] = {"scalar", "sse2", "avx2", "avx512", "neon", "simd128"};
    bool golden = true;
    for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
        sinew_world *world;
        sinew_status status = sinew_world_create(
            &(sinew_world_def){sizeof(sinew_world_def), .simd = sets[i]}, &world, NULL);
        if (status != SINEW_UNSUPPORTED || machine_has(sets[i])) {
            golden &= status == SINEW_OK && is_golden(world) && is_golden_when_compact(sets[i]);
            golden &= status == SINEW_OK && every_type_is_golden(world);
            golden &= plays_to(sets[i], "level", golden_level_play, GOLDEN_LEVEL);
            golden &= plays_to(sets[i], "fall", golden_fall_play, GOLDEN_FALL);
            golden &= plays_to(sets[i], "walk", golden_walk_play, GOLDEN_WALK);
        }
        sinew_world_destroy(world);
    }
    return golden ? 0 : 1;
}
