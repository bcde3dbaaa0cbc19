/* Snapshots as a stored format. That they lose nothing is among the properties. */

#include "golden_scene.h"
#include "scene.h"
#include "support/crc32.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the golden scene's second half. */
#define SAMPLE_DIGEST UINT64_C(0x0a97b55226e2d15e)

static unsigned char bytes[1 << 18];

static size_t read_sample(const char *path)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return size;
}

static void play(scene *s, int first, int end, uint64_t *digest)
{
    assert_ok(s, golden_scene_play(s->world, first, end, digest, &s->error));
}

static size_t snapshot_at_the_midpoint(scene *s, bool whole_world)
{
    uint64_t digest;
    size_t size;
    assert_ok(s, golden_scene_open(scene_world(s), &s->error));
    play(s, 0, GOLDEN_SCENE_MIDPOINT, &digest);
    assert_ok(s, whole_world ? sinew_world_snapshot(s->world, bytes, sizeof bytes, &size, &s->error)
                             : sinew_character_snapshot(s->world, GOLDEN_SCENE_CHARACTER, bytes,
                                                        sizeof bytes, &size, &s->error));
    return size;
}

static void seal(size_t size)
{
    uint32_t crc = sinew_crc32(0, bytes, size - 4);
    for (size_t i = 0; i < 4; i++) {
        bytes[size - 4 + i] = (unsigned char)(crc >> 8 * i);
    }
}

static void the_checksum_is_the_standard_crc_32(void **state)
{
    (void)state;
    assert_int_equal(sinew_crc32(sinew_crc32(0, "1234", 4), "56789", 5), 0xcbf43926);
    assert_int_equal(sinew_crc32(0, "The quick brown fox jumps over the lazy dog", 43), 0x414fa339);
}

static void a_world_of_version_1_goes_on_as_it_would_have(void **state)
{
    scene *s = *state;
    uint64_t digest;
    assert_ok(s, sinew_world_restore(scene_world(s), bytes, read_sample("samples/world-1.snapshot"),
                                     &s->error));
    play(s, GOLDEN_SCENE_MIDPOINT, GOLDEN_SCENE_FRAMES, &digest);
    assert_int_equal(digest, SAMPLE_DIGEST);
}

/* Release 0.1.0 made these at 120 Hz, with retired settings given, bound and waiting to be set, and
 * without the springs' later state fields. For 30 ticks a free tail has swung at a radian a second.
 */
static void retired_settings_and_fewer_state_fields_open_whole(void **state)
{
    scene *s = *state;
    s->world_def.tick_rate = 120;
    size_t size = read_sample("samples/retired-world-1.snapshot");
    assert_ok(s, sinew_world_restore(scene_world(s), bytes, size, &s->error));
    size = read_sample("samples/retired-character-1.snapshot");
    assert_ok(s, sinew_character_restore(s->world, 2, bytes, size, &s->error));
    for (s->id = 1; s->id <= 2; s->id++) {
        sinew_frame frame = {sizeof frame, .character = s->id, .time = 59.0 / 120};
        assert_ok(s, sinew_world_step(s->world, &frame, 1, &s->error));
        assert_near(scene_angle(s, "Tail0"), DEGREES(0.5), 0.2);
        assert_vector(scene_origin(s, "Prop"), 0.75, 1.45, 0, 1e-6);
    }
}

static void a_character_of_version_1_has_the_state_that_it_had(void **state)
{
    scene *s = *state;
    assert_ok(s, sinew_world_restore(scene_world(s), bytes, read_sample("samples/world-1.snapshot"),
                                     &s->error));
    assert_ok(s, sinew_character_restore(s->world, 9, bytes,
                                         read_sample("samples/character-1.snapshot"), &s->error));
    assert_int_equal(sinew_character_hash(s->world, 9),
                     sinew_character_hash(s->world, GOLDEN_SCENE_CHARACTER));
}

static void the_samples_of_version_2_open(void **state)
{
    scene *s = *state;
    uint64_t digest;
    assert_ok(s, sinew_world_restore(scene_world(s), bytes, read_sample("samples/still-2.snapshot"),
                                     &s->error));
    assert_non_null(sinew_character_output(s->world, GOLDEN_SCENE_CHARACTER));
    assert_ok(s, sinew_world_restore(s->world, bytes, read_sample("samples/world-2.snapshot"),
                                     &s->error));
    assert_ok(s, sinew_character_restore(s->world, 9, bytes,
                                         read_sample("samples/character-2.snapshot"), &s->error));
    assert_int_equal(sinew_character_hash(s->world, 9),
                     sinew_character_hash(s->world, GOLDEN_SCENE_CHARACTER));
    assert_ok(s, sinew_world_restore(s->world, bytes, read_sample("samples/world-2.snapshot"),
                                     &s->error));
    play(s, GOLDEN_SCENE_MIDPOINT, GOLDEN_SCENE_FRAMES, &digest);
    assert_int_equal(digest, SAMPLE_DIGEST);
}

static uint32_t seventh(void *context, const sinew_mesh *mesh)
{
    return mesh == context ? 7 : 0;
}

static const sinew_mesh *only_the_seventh(void *context, uint32_t number)
{
    return number == 7 ? context : NULL;
}

static void assert_piece_below(scene *s, double x, const char *name, double height)
{
    sinew_query down = {sizeof down, .origin = {x, 9, 0.25}, .direction = {0, -1, 0}};
    sinew_contact contact;
    size_t count;
    assert_ok(s, sinew_world_query(s->world, &down, &contact, &count, &s->error));
    assert_int_equal(count, 1);
    assert_string_equal(contact.hitbox, name);
    assert_near(contact.point.y, height, 1e-6);
}

/* The sample has a piece with the store's mesh, one with a mesh of its own, and a box that moved.
 */
static void a_level_of_version_2_opens_only_with_its_store(void **state)
{
    scene *s = *state;
    const sinew_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}};
    sinew_mesh_def def = {sizeof def, corners, 3, (uint32_t[]){0, 1, 2}, 1};
    const sinew_mesh *mesh;
    assert_ok(s, sinew_mesh_create(&def, NULL, &mesh, &s->error));
    sinew_snapshot_store store = {sizeof store, .number_of_mesh = seventh,
                                  .mesh = only_the_seventh};
    size_t size = read_sample("samples/level-2.snapshot");
    assert_int_not_equal(sinew_world_restore(scene_world(s), bytes, size, &s->error), SINEW_OK);
    assert_int_not_equal(sinew_world_restore_with(s->world, &store, bytes, size, NULL), SINEW_OK);
    store.context = (void *)mesh;
    assert_ok(s, sinew_world_restore_with(s->world, &store, bytes, size, &s->error));
    sinew_mesh_release(mesh);
    assert_piece_below(s, 0.25, "stored", 1);
    assert_piece_below(s, 2.25, "own", 2);
    assert_piece_below(s, 6, "box", 3.5);

    size_t again;
    assert_ok(s,
              sinew_world_snapshot_with(s->world, &store, false, bytes, size, &again, &s->error));
    assert_int_equal(again, size);
}

static void a_still_of_version_1_has_the_edits_and_no_motion(void **state)
{
    scene *s = *state, *t = scene_create();
    size_t size, whole = snapshot_at_the_midpoint(s, true);
    assert_ok(s, sinew_world_still(s->world, bytes, sizeof bytes, &size, &s->error));
    assert_true(size < whole / 2);
    assert_ok(t, sinew_world_restore(scene_world(t), bytes, size, &t->error));
    uint64_t hash = sinew_world_hash(t->world), digest;
    assert_ok(t, sinew_world_restore(t->world, bytes, read_sample("samples/still-1.snapshot"),
                                     &t->error));
    assert_int_equal(sinew_world_hash(t->world), hash);
    assert_false(sinew_character_input(t->world, GOLDEN_SCENE_CHARACTER,
                                       &(sinew_frame){sizeof(sinew_frame)}));

    play(s, GOLDEN_SCENE_MIDPOINT, GOLDEN_SCENE_FRAMES, &digest);
    play(t, GOLDEN_SCENE_MIDPOINT, GOLDEN_SCENE_FRAMES, &digest);
    static unsigned char other[sizeof bytes];
    size_t other_size;
    assert_ok(s, sinew_world_still(s->world, bytes, sizeof bytes, &size, &s->error));
    assert_ok(t, sinew_world_still(t->world, other, sizeof other, &other_size, &t->error));
    assert_int_equal(size, other_size);
    assert_memory_equal(bytes, other, size);
    scene_destroy(t);
}

static void a_world_keeps_the_history_of_those_that_have_left(void **state)
{
    scene *s = *state;
    size_t size = snapshot_at_the_midpoint(s, true), count;
    assert_ok(s, sinew_world_despawn(s->world, GOLDEN_SCENE_CHARACTER, &s->error));
    assert_ok(s, sinew_world_snapshot(s->world, bytes, sizeof bytes, &size, &s->error));
    sinew_query shot = {sizeof shot, .origin = {0.3, 1.2, 5}, .direction = {0, 0, -1},
                        .has_time = true, .time = 0.63};
    sinew_contact before, after;
    assert_ok(s, sinew_world_query(s->world, &shot, &before, &count, &s->error));
    assert_int_equal(count, 1);

    scene *t = scene_create();
    assert_ok(t, sinew_world_restore(scene_world(t), bytes, size, &t->error));
    assert_ok(t, sinew_world_query(t->world, &shot, &after, &count, &t->error));
    assert_true(count == 1 && after.distance == before.distance);
    assert_int_equal(sinew_world_unused_id(t->world), 2);
    scene_destroy(t);
}

static void a_small_buffer_is_told_the_size(void **state)
{
    scene *s = *state;
    size_t size = snapshot_at_the_midpoint(s, false), needed;
    assert_refused(
        s, sinew_character_snapshot(s->world, GOLDEN_SCENE_CHARACTER, NULL, 0, &needed, &s->error),
        "capacity");
    assert_int_equal(needed, size);
    char *tight = malloc(size - 1);
    assert_refused(s,
                   sinew_character_snapshot(s->world, GOLDEN_SCENE_CHARACTER, tight, size - 1,
                                            &needed, &s->error),
                   "capacity");
    free(tight);
}

static void a_snapshot_that_does_not_belong_is_refused(void **state)
{
    scene *s = *state, *other = scene_create(), *faster = scene_create();
    size_t size = snapshot_at_the_midpoint(s, false);
    scene_step(other, 1);
    uint64_t before = sinew_world_hash(other->world);
    assert_refused(other, sinew_character_restore(other->world, 1, bytes, size, &other->error),
                   "snapshot: is of another rig or profile");
    assert_refused(other, sinew_world_restore(other->world, bytes, size, &other->error),
                   "is not of a world");
    assert_refused(
        other, sinew_world_restore(other->world, "{\"rig\": {\"bones\": []}}", 22, &other->error),
        "is not a Sinew snapshot");
    assert_int_equal(sinew_world_hash(other->world), before);

    assert_ok(s, sinew_character_copy(s->world, other->world, other->id, &s->error));
    assert_refused(s, sinew_character_restore(s->world, other->id, bytes, size, &s->error),
                   "is of another rig than character 1");
    faster->world_def.tick_rate = 120;
    assert_refused(s, sinew_character_restore(scene_world(faster), 1, bytes, size, &s->error),
                   "has a tick rate of 60, but the world's is 120");
    bytes[4] = 3;
    assert_refused(s, sinew_character_restore(s->world, 2, bytes, size, &s->error),
                   "its checksum is wrong");
    seal(size);
    assert_refused(s, sinew_character_restore(s->world, 2, bytes, size, &s->error),
                   "is of version 3");
    scene_destroy(other);
    scene_destroy(faster);
}

static void a_table_of_an_unknown_or_a_repeated_kind_is_refused(void **state)
{
    scene *s = *state;
    size_t body = snapshot_at_the_midpoint(s, true) - 4, size = body + 12;
    uint64_t before = sinew_world_hash(s->world);
    memset(bytes + body, 0, size - body);
    bytes[body] = 200;
    seal(size);
    assert_refused(s, sinew_world_restore(s->world, bytes, size, &s->error),
                   "holds a kind of definition that this release lacks (command 200)");
    bytes[body] = SINEW_COMMAND_PUT_RIG;
    seal(size);
    assert_refused(s, sinew_world_restore(s->world, bytes, size, &s->error), "in its definitions");
    assert_int_equal(sinew_world_hash(s->world), before);
}

static void a_modifier_with_other_state_fields_restarts(void **state)
{
    scene *s = *state;
    size_t size;
    scene_add(s, "wiggle_position", TEXT("bone", "Head"));
    scene_send(s, IMPULSE, .impulse = {.force = {1, 0, 0}});
    scene_step(s, 3);
    assert_true(scene_local(s, "Head").translation.x > 0.001f);
    assert_ok(s, sinew_character_snapshot(s->world, s->id, bytes, sizeof bytes, &size, &s->error));
    size_t at = 0;
    while (memcmp(bytes + at, "velocity", sizeof "velocity") != 0) {
        assert_true(++at < size);
    }
    bytes[at] = 'V';
    seal(size);
    assert_ok(s, sinew_character_restore(s->world, s->id, bytes, size, &s->error));
    scene_step(s, 1);
    assert_near(scene_local(s, "Head").translation.x, 0, 1e-6);
}

static void a_still_has_each_tween_at_its_end(void **state)
{
    scene *s = *state;
    size_t size;
    scene_add(s, "look_at", TEXT("bone", "Head"));
    scene_send(s, TWEEN,
               .tween = {.modifier = "look_at", .path = "influence", .to = 0.25, .duration = 60});
    scene_step(s, 2);
    assert_ok(s, sinew_world_still(s->world, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_world_restore(s->world, bytes, size, &s->error));
    scene_step(s, 1);
    assert_near(scene_number(s, "look_at", "influence"), 0.25, 0);
}

/* The checksum is mended each time, so that the damage reaches the reader. */
static void damage_is_refused_or_harmless(void **state)
{
    scene *s = *state;
    static unsigned char whole[sizeof bytes];
    for (int of_world = 0; of_world < 2; of_world++) {
        size_t size =
            read_sample(of_world ? "samples/world-1.snapshot" : "samples/character-1.snapshot");
        memcpy(whole, bytes, size);
        for (size_t at = 20; at < size - 4; at += of_world ? 97 : 19) {
            sinew_world_destroy(s->world);
            s->world = NULL;
            assert_ok(s, golden_scene_open(scene_world(s), &s->error));
            uint64_t before = sinew_world_hash(s->world), digest;
            bool cut = at % 5 == 0;
            memcpy(bytes, whole, size);
            bytes[at] ^= (unsigned char)(at % 3 ? 1 << at % 8 : 0xff);
            seal(cut ? at : size);
            sinew_status status = of_world
                                      ? sinew_world_restore(s->world, bytes, cut ? at : size, NULL)
                                      : sinew_character_restore(s->world, GOLDEN_SCENE_CHARACTER,
                                                                bytes, cut ? at : size, NULL);
            assert_true(status == SINEW_OK ? !cut : sinew_world_hash(s->world) == before);
            if (status == SINEW_OK) {
                golden_scene_play(s->world, GOLDEN_SCENE_MIDPOINT, GOLDEN_SCENE_MIDPOINT + 2,
                                  &digest, NULL);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_is_the_standard_crc_32),
        SCENE_TEST(a_world_of_version_1_goes_on_as_it_would_have),
        SCENE_TEST(retired_settings_and_fewer_state_fields_open_whole),
        SCENE_TEST(a_character_of_version_1_has_the_state_that_it_had),
        SCENE_TEST(the_samples_of_version_2_open),
        SCENE_TEST(a_level_of_version_2_opens_only_with_its_store),
        SCENE_TEST(a_still_of_version_1_has_the_edits_and_no_motion),
        SCENE_TEST(a_world_keeps_the_history_of_those_that_have_left),
        SCENE_TEST(a_small_buffer_is_told_the_size),
        SCENE_TEST(a_snapshot_that_does_not_belong_is_refused),
        SCENE_TEST(a_table_of_an_unknown_or_a_repeated_kind_is_refused),
        SCENE_TEST(a_modifier_with_other_state_fields_restarts),
        SCENE_TEST(a_still_has_each_tween_at_its_end),
        SCENE_TEST(damage_is_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
