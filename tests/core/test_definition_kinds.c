/* What every kind of definition must do: be put, replaced, copied, stored and dropped. */

#include "mannequin.h"
#include "scene.h"

/* A second of rest, as version 1 of the format has it. */
static const uint8_t resting[] = {83, 78, 87, 67, 1, 0,   0,  0, 0, 0, 0, 0, 0, 0,   240, 63, 0,
                                  0,  0,  0,  0,  0, 240, 63, 2, 0, 0, 0, 0, 0, 0,   0,   0,  0,
                                  0,  0,  0,  0,  0, 0,   0,  0, 0, 0, 0, 0, 0, 0,   0,   0,  0,
                                  0,  0,  0,  0,  0, 0,   0,  0, 0, 1, 0, 0, 0, 162, 251, 50, 100};

static const sinew_mesh_def ramp = {sizeof ramp,
                                    (const sinew_vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 1}}, 3,
                                    (const uint32_t[]){0, 1, 2}, 1};

/* Two definitions of one name and different content. They may refer to the mannequin's rig. */
static const struct {
    sinew_command put, replace;
    sinew_command_kind drop;
} kinds[] = {
    {
        {SINEW_COMMAND_PUT_RIG,
         .put_rig = &(sinew_rig_def){sizeof(sinew_rig_def), "it",
                                     &(sinew_bone_def){"a", SINEW_NO_BONE, SINEW_IDENTITY}, 1}},
        {SINEW_COMMAND_PUT_RIG,
         .put_rig = &(sinew_rig_def){sizeof(sinew_rig_def), "it",
                                     &(sinew_bone_def){"b", SINEW_NO_BONE, SINEW_IDENTITY}, 1}},
        SINEW_COMMAND_DROP_RIG,
    },
    {
        {SINEW_COMMAND_PUT_CLIP,
         .put_clip = &(sinew_clip_def){sizeof(sinew_clip_def), "it", resting, sizeof resting}},
        {SINEW_COMMAND_PUT_CLIP,
         .put_clip =
             &(sinew_clip_def){sizeof(sinew_clip_def), "it", resting, sizeof resting,
                               &(sinew_marker_def){sizeof(sinew_marker_def), "step", 0.5}, 1}},
        SINEW_COMMAND_DROP_CLIP,
    },
    {
        {SINEW_COMMAND_PUT_PROPERTY_SET,
         .put_property_set =
             &(sinew_property_set_def){sizeof(sinew_property_set_def), "it", "breathing",
                                       SETTINGS(NUMBER("breath_rate", 1))}},
        {SINEW_COMMAND_PUT_PROPERTY_SET,
         .put_property_set =
             &(sinew_property_set_def){sizeof(sinew_property_set_def), "it", "breathing",
                                       SETTINGS(NUMBER("breath_rate", 2))}},
        SINEW_COMMAND_DROP_PROPERTY_SET,
    },
    {
        {SINEW_COMMAND_PUT_PROFILE,
         .put_profile =
             &(sinew_profile_def){sizeof(sinew_profile_def), .name = "it", .rig = "mannequin"}},
        {SINEW_COMMAND_PUT_PROFILE,
         .put_profile =
             &(sinew_profile_def){sizeof(sinew_profile_def), .name = "it", .rig = "mannequin",
                                  .presets = (const char *const[]){"dialogue"}, .preset_count = 1}},
        SINEW_COMMAND_DROP_PROFILE,
    },
    {
        {SINEW_COMMAND_PUT_PIECE,
         .put_piece = &(sinew_piece_def){sizeof(sinew_piece_def), "it", .box = {1, 2, 3}}},
        {SINEW_COMMAND_PUT_PIECE,
         .put_piece = &(sinew_piece_def){sizeof(sinew_piece_def), "it", .mesh = &ramp}},
        SINEW_COMMAND_DROP_PIECE,
    },
};

_Static_assert(COUNT(kinds) == DEFINITION_KIND_COUNT, "each kind of definition needs a row above");

static void assert_survives_copy_and_snapshot(scene *s)
{
    static unsigned char bytes[1 << 16];
    size_t size;
    scene *copy = scene_create(), *restored = scene_create();
    assert_ok(s, sinew_world_copy(scene_world(copy), s->world, &s->error));
    assert_int_equal(sinew_world_hash(copy->world), sinew_world_hash(s->world));
    assert_ok(s, sinew_world_snapshot(s->world, bytes, sizeof bytes, &size, &s->error));
    assert_ok(s, sinew_world_restore(scene_world(restored), bytes, size, &s->error));
    assert_int_equal(sinew_world_hash(restored->world), sinew_world_hash(s->world));
    scene_destroy(copy);
    scene_destroy(restored);
}

static void each_kind_is_put_replaced_copied_stored_and_dropped(void **state)
{
    scene *s = *state;
    assert_ok(s, sinew_world_put_rig(scene_world(s), &mannequin, &s->error));
    uint64_t without = sinew_world_hash(s->world);
    for (size_t i = 0; i < COUNT(kinds); i++) {
        assert_ok(s, sinew_world_apply(s->world, &kinds[i].put, &s->error));
        uint64_t first = sinew_world_hash(s->world);
        assert_int_not_equal(first, without);
        assert_survives_copy_and_snapshot(s);

        assert_ok(s, sinew_world_apply(s->world, &kinds[i].replace, &s->error));
        assert_int_not_equal(sinew_world_hash(s->world), first);
        assert_survives_copy_and_snapshot(s);

        const sinew_command drop = {kinds[i].drop, .drop = "it"};
        assert_ok(s, sinew_world_apply(s->world, &drop, &s->error));
        assert_int_equal(sinew_world_hash(s->world), without);
        assert_int_equal(sinew_world_apply(s->world, &drop, &s->error), SINEW_NOT_FOUND);
    }
}

static void kinds_do_not_share_their_names(void **state)
{
    scene *s = *state;
    assert_ok(s, sinew_world_put_rig(scene_world(s), &mannequin, &s->error));
    for (size_t i = 0; i < COUNT(kinds); i++) {
        assert_ok(s, sinew_world_apply(s->world, &kinds[i].put, &s->error));
    }
    for (size_t i = 0; i < COUNT(kinds); i++) {
        assert_survives_copy_and_snapshot(s);
        const sinew_command drop = {kinds[i].drop, .drop = "it"};
        assert_ok(s, sinew_world_apply(s->world, &drop, &s->error));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_kind_is_put_replaced_copied_stored_and_dropped),
        SCENE_TEST(kinds_do_not_share_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
