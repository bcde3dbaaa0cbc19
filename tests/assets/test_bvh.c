#include "scratch.h"

#define ONE_JOINT "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 2 Xposition Yposition\n}\n"
#define MOTION(frames) "MOTION\nFrames: " #frames "\nFrame Time: 0.5\n"

static void play(scratch *s, const char *text)
{
    s->options.unit = s->options.unit != 0 ? s->options.unit : 1;
    load_text(s, text);
    char warnings[sizeof s->warnings];
    memcpy(warnings, s->warnings, sizeof warnings);
    load_clip(s, "file", NULL);
    assert_string_equal(s->warnings, "");
    memcpy(s->warnings, warnings, sizeof warnings);
}

static void turns_in_the_order_of_each_joints_channels(void **state)
{
    scratch *s = *state;
    play(s, "HIERARCHY\nROOT a\n{ CHANNELS 2 Zrotation Xrotation\n"
            "JOINT b\n{ CHANNELS 2 Xrotation Zrotation } }\n" MOTION(1) "90 90 90 450");
    const sinew_vec3 y = {0, 1, 0};
    assert_vector(sinew_quat_rotate(sampled(s, 0, "a").rotation, y), 0, 0, 1);
    assert_vector(sinew_quat_rotate(sampled(s, 0, "b").rotation, y), -1, 0, 0);
}

static void a_channel_replaces_its_part_of_the_offset(void **state)
{
    scratch *s = *state;
    s->options.unit = 0.1;
    play(s, "HIERARCHY\nROOT a { OFFSET 1 2 3 CHANNELS 0\nJOINT b { OFFSET 4 5 6\n"
            "CHANNELS 3 Zscale Yposition Yrotation } }\n" MOTION(2) "2 10 0\n4 30 120\n");
    assert_vector(sampled(s, 0, "a").translation, 0.1, 0.2, 0.3);
    assert_vector(rest_of(s, "b").translation, 0.4, 0.5, 0.6);
    assert_vector(sampled(s, 15, "b").translation, 0.4, 2, 0.6);
    assert_vector(sampled(s, 15, "b").scale, 1, 1, 3);
    assert_turn(sampled(s, 6, "b").rotation, 'y', 24);
    assert_turn(sampled(s, 900, "b").rotation, 'y', 120);
    assert_turn(sampled(s, -900, "b").rotation, 'y', 0);
    assert_int_equal(sinew_clip_last_tick(s->clip), 30);
}

#define SLIDING "OFFSET 0 2 0 CHANNELS 2 Xposition Yposition "

static void channels_that_would_collapse_the_bones_are_added_to_the_offsets(void **state)
{
    scratch *s = *state;
    play(s, "HIERARCHY ROOT a { " SLIDING "JOINT b { " SLIDING "JOINT c { " SLIDING
            "JOINT d { " SLIDING "} } } }\n" MOTION(2) "1 -2 0 0 0 0 0 0\n1 -1 0 0 0 0 3 1\n");
    assert_holds(s->warnings, "added to the offsets");
    assert_vector(sampled(s, 0, "a").translation, 1, 0, 0);
    assert_vector(sampled(s, 0, "b").translation, 0, 2, 0);
    assert_vector(sampled(s, 900, "d").translation, 3, 3, 0);
}

static void keeps_names_and_makes_them_unique(void **state)
{
    scratch *s = *state;
    play(s,
         "\xef\xbb\xbfhierarchy\r\nroot rig:Bip01 L.腕 \r\n{\r\n end site\r\n{ offset 1 0 0 }\r\n"
         "End Site{OFFSET\u00a02 0 0}}\rROOT rig:Bip01 L.腕{Offset 3 0 0 channels 1 XPOSITION}\r\n"
         "motion\r\nframes:1\r\n\r\nframe time :.1\r\n\t-1,5E+1 \r\n\r\n");
    assert_vector(rest_of(s, "rig:Bip01 L.腕_end").translation, 1, 0, 0);
    assert_vector(rest_of(s, "rig:Bip01 L.腕_end_2").translation, 2, 0, 0);
    assert_vector(sampled(s, 0, "rig:Bip01 L.腕_3").translation, -15, 0, 0);
    assert_string_equal(s->warnings, "");

    widen_file("file", false, false);
    load(s, "file");
    assert_vector(rest_of(s, "rig:Bip01 L.腕_3").translation, 3, 0, 0);
}

static void believes_the_rows_over_the_frame_count(void **state)
{
    scratch *s = *state;
    play(s, ONE_JOINT MOTION(2) "1 1\n2 2\n3 3\n");
    assert_holds(s->warnings, "file: it declares 2 frames but has 3 rows");
    assert_true(sinew_clip_duration(s->clip) == 1);

    play(s, ONE_JOINT MOTION(4000000000) "1 1\n2 2\n3");
    assert_holds(s->warnings, "file:12: the last row is cut short");
    assert_true(sinew_clip_duration(s->clip) == 0.5);

    play(s, ONE_JOINT MOTION(2) "1\n2\n3\n4\n");
    assert_vector(sampled(s, 30, "a").translation, 3, 4, 0);
}

static void without_motion_it_is_a_rig_but_no_clip(void **state)
{
    static const char *const files[] = {ONE_JOINT, ONE_JOINT "MOTION", ONE_JOINT MOTION(0)};
    scratch *s = *state;
    for (size_t i = 0; i < COUNT(files); i++) {
        load_text(s, files[i]);
        assert_int_equal(try_clip(s, "file", NULL), SINEW_NOT_FOUND);
        assert_error(&s->error, "file: the file has no motion");
    }
}

static void guesses_the_unit_and_says_so(void **state)
{
    static const struct {
        double height, metres;
    } sizes[] = {{1.8, 1.8},  {25, 1.4111}, {70, 1.778}, {180, 1.8},
                 {1800, 1.8}, {10, 1.7},    {0.017, 1.7}};
    scratch *s = *state;
    for (size_t i = 0; i < COUNT(sizes); i++) {
        write_text("file", "HIERARCHY ROOT a { OFFSET 0 900 0 JOINT b { OFFSET 0 %g 0 } }",
                   sizes[i].height);
        load(s, "file");
        assert_vector(rest_of(s, "b").translation, 0, sizes[i].metres, 0);
        assert_holds(s->warnings, "guessed a unit of");
    }
}

static void names_the_line_of_a_fault(void **state)
{
    static const char *const faults[][2] = {
        {"HIERARCHY\nROOT a\n{\nOFFSET 0 0\n}", "file:5: expected a number, not '}'"},
        {"HIERARCHY\nROOT a\n{\nCHANNELS 1 Wrotation\n}", "file:4: expected a channel"},
        {"HIERARCHY\nROOT a\n{\nCHANNELS 99\n}", "file:4: a joint has one CHANNELS line"},
        {"HIERARCHY\nROOT a\n{\n", "but the file ends"},
        {"HIERARCHY\nROOT \x93\xaa\n{}", "file:2: the name '?\?' is in another encoding"},
        {ONE_JOINT "}", "file:7: expected ROOT or MOTION"},
        {ONE_JOINT MOTION(3) "1 1\n2\n3 3 3\n", "file:11: the row has 1 numbers, but"},
        {ONE_JOINT MOTION(2) "1 1\n2 nan\n", "file:11: expected a number, not 'nan'"},
        {ONE_JOINT MOTION(1) "1 1e999\n", "file:10: expected a number that fits"},
        {ONE_JOINT "MOTION\nFrames: 2\nFrame Time: 0\n1 1\n2 2", "file:9: the frame time must be"},
    };
    for (size_t i = 0; i < COUNT(faults); i++) {
        assert_refused(*state, faults[i][0], faults[i][1]);
    }
}

static void takes_the_deepest_rig_and_no_deeper(void **state)
{
    static char opening[8 * SINEW_MAX_BONES], closing[SINEW_MAX_BONES];
    for (size_t i = 0; i < SINEW_MAX_BONES - 1; i++) {
        snprintf(opening + 8 * i, 9, "JOINT a{");
        closing[i] = '}';
    }
    scratch *s = *state;
    write_text("file", "ROOT a{%s%s}", opening, closing);
    load(s, "file");
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), SINEW_MAX_BONES);
    write_text("file", "ROOT a{%sEnd Site{}%s}", opening, closing);
    assert_int_equal(try_load(s, "file"), SINEW_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(turns_in_the_order_of_each_joints_channels),
        SCRATCH_TEST(a_channel_replaces_its_part_of_the_offset),
        SCRATCH_TEST(channels_that_would_collapse_the_bones_are_added_to_the_offsets),
        SCRATCH_TEST(keeps_names_and_makes_them_unique),
        SCRATCH_TEST(believes_the_rows_over_the_frame_count),
        SCRATCH_TEST(without_motion_it_is_a_rig_but_no_clip),
        SCRATCH_TEST(guesses_the_unit_and_says_so),
        SCRATCH_TEST(names_the_line_of_a_fault),
        SCRATCH_TEST(takes_the_deepest_rig_and_no_deeper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
