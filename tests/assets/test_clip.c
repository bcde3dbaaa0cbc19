#include "scratch.h"

static void write_clip(void)
{
    write_text("clip", "HIERARCHY\nROOT Hips { OFFSET 0 1 0\nJOINT Head { OFFSET 0 0.5 0\n"
                       "CHANNELS 1 Yrotation } }\nMOTION\nFrames: 2\nFrame Time: 1\n0\n90\n");
}

/* The head's local rotation that a world gives for the clip's tick. */
static sinew_quat played(scratch *s, int64_t tick)
{
    sinew_world *world = world_of(s);
    sinew_frame frame = *sinew_clip_frame(s->clip, tick);
    assert_int_equal(sinew_world_spawn(world, s->asset->name, &frame.character, NULL), SINEW_OK);
    assert_int_equal(sinew_world_step(world, &frame, 1, NULL), SINEW_OK);
    const sinew_output *output = sinew_character_output(world, frame.character);
    sinew_quat rotation = output->bones[sinew_rig_find(s->asset->rig, "Head")].rotation;
    sinew_world_destroy(world);
    return rotation;
}

static void poses_its_own_skeleton_directly_in_any_order(void **state)
{
    scratch *s = *state;
    write_clip();
    load_text(s, "{'tick_rate': 30, 'rig': {'bones': [{'name': 'Hat', 'parent': 'Head'},"
                 " {'name': 'Head', 'parent': 'Hips', 'translation': [0, 0.5, 0]},"
                 " {'name': 'Hips', 'translation': [0, 1, 0]}]}}");
    load_clip(s, "clip", NULL);
    assert_null(s->asset->profile->source_rig);
    assert_int_equal(sinew_clip_last_tick(s->clip), 30);
    assert_turn(played(s, 10), 'y', 30);
}

static void another_skeleton_is_retargeted_in_every_profile(void **state)
{
    scratch *s = *state;
    write_clip();
    load_text(s,
              "{'rig': {'bones': [{'name': 'Hips'}, {'name': 'Head', 'parent': 'Hips'}]},"
              " 'stack': [{'hit_reaction': {'bone': 'Head'}}],"
              " 'profiles': {'bare': {}, 'own': {'stack': [{'name': 'mine', 'retarget': {}}]}}}");
    load_clip(s, "clip", NULL);
    assert_ptr_not_equal(s->asset->input_rig, s->asset->rig);
    assert_string_equal(s->asset->profile->stack[0].type, "retarget");
    assert_int_equal(s->asset->profile->modifier_count, 2);
    assert_int_equal(s->asset->commands[3].put_profile->modifier_count, 1);
    assert_int_equal(s->asset->commands[4].put_profile->modifier_count, 1);
    assert_turn(played(s, 20), 'y', 30);
}

static void the_assets_own_file_keeps_its_unit(void **state)
{
    scratch *s = *state;
    write_clip();
    load_text(s, "{'rig': {'file': 'clip', 'unit': 3}}");
    load_clip(s, "./clip", NULL);
    assert_null(s->asset->profile->source_rig);
    assert_vector(sampled(s, 0, "Head").translation, 0, 1.5, 0);
}

static void a_clip_in_centimetres_is_read_in_the_unit_of_its_character(void **state)
{
    scratch *s = *state;
    write_text("model.gltf",
               "{'asset': {'version': '2.0'}, 'nodes': [{'name': 'Hips', 'children': [1], "
               "'translation': [0, 100, 0]}, {'name': 'Head', 'translation': [0, 50, 0]}]}");
    load(s, "model.gltf");
    assert_holds(s->warnings, "the skeleton is 50 m tall");

    write_clip();
    load_text(s, "{'rig': {'bones': [{'name': 'Hips', 'translation': [0, 0.01, 0]},"
                 " {'name': 'Head', 'parent': 'Hips', 'translation': [0, 0.005, 0]}]}}");
    load_clip(s, "clip", NULL);
    assert_holds(s->warnings, "in a unit of 0.01 m");
    assert_null(s->asset->profile->source_rig);
    assert_vector(sampled(s, 0, "Head").translation, 0, 0.005, 0);

    load_text(s, "{'rig': {'bones': [{'name': 'Hips', 'translation': [0, 0.01, 0]},"
                 " {'name': 'Head', 'parent': 'Hips', 'translation': [0, 0.008, 0]}]}}");
    load_clip(s, "clip", NULL);
    assert_vector(sinew_rig_rest(s->asset->input_rig)[1].translation, 0, 0.5, 0);
}

static void a_refused_clip_leaves_the_asset_as_it_was(void **state)
{
    scratch *s = *state;
    load_text(s, "{'rig': {'bones': [{'name': 'Hips'}]}}");
    const sinew_command *commands = s->asset->commands;
    assert_int_equal(try_clip(s, "file", NULL), SINEW_INVALID);
    assert_null(s->clip);
    assert_ptr_equal(s->asset->commands, commands);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(poses_its_own_skeleton_directly_in_any_order),
        SCRATCH_TEST(another_skeleton_is_retargeted_in_every_profile),
        SCRATCH_TEST(the_assets_own_file_keeps_its_unit),
        SCRATCH_TEST(a_clip_in_centimetres_is_read_in_the_unit_of_its_character),
        SCRATCH_TEST(a_refused_clip_leaves_the_asset_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
