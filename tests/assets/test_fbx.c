/* The forms of the file, and the transforms of its nodes. */

#include "fbx_binary_form.h"
#include "fbx_sample.h"

#include <unistd.h>

static void gives_the_bones_in_metres_and_lists_the_animations(void **state)
{
    scratch *s = *state;
    play(s, (sample){0});
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 3);
    assert_vector(rest_of(s, "rig:hips").translation, 0, 1, 0);
    assert_int_equal(s->asset->animation_count, 1);
    assert_string_equal(s->asset->animations[0].name, "wave");
    assert_int_equal(sinew_clip_last_tick(s->clip), 60);
    assert_turn(sampled(s, 20, "rig:arm").rotation, 'z', 30);
    assert_int_equal(try_clip(s, "file", "wav"), SINEW_NOT_FOUND);
    assert_error(&s->error, "the nearest is 'wave'");

    play(s, (sample){.settings = "P: 'UnitScaleFactor', 'double', 'Number', '', 2.54\n",
                     .property = "Lcl Translation"});
    assert_vector(hand_at(s, 60), 0.254, 2.54, 2.286);
    s->options.unit = 0.1;
    load(s, "file");
    assert_vector(rest_of(s, "rig:hips").translation, 0, 10, 0);
}

static void a_pre_rotation_applies_once(void **state)
{
    scratch *s = *state;
    play(s, (sample){.arm = PROPERTY("PreRotation", "90, 0, 0")});
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 3);
    assert_turn(rest_of(s, "rig:arm").rotation, 'x', 90);
    assert_vector(hand_at(s, 0), 0.1, 1, 0);
    assert_vector(hand_at(s, 60), 0, 1, 0.1);
}

static void a_post_rotation_is_undone(void **state)
{
    scratch *s = *state;
    play(s, (sample){.arm = PROPERTY("PostRotation", "0, 0, 30")});
    assert_turn(rest_of(s, "rig:arm").rotation, 'z', -30);
    assert_turn(sampled(s, 60, "rig:arm").rotation, 'z', 60);

    play(s, (sample){.arm = PROPERTY("PostRotation", "0, 0, 30")
                         PROPERTY("RotationPivot", "30, 0, 0")});
    assert_turn(rest_of(s, "rig:arm").rotation, 'z', -30);
    assert_vector(hand_at(s, 60), 0.2, 1 - 0.2 * sqrt(0.75), 0);
}

static void a_bone_turns_about_its_pivot(void **state)
{
    scratch *s = *state;
    play(s, (sample){.arm = PROPERTY("RotationPivot", "30, 0, 0")
                         PROPERTY("PreRotation", "90, 0, 0") PROPERTY("Lcl Translation", "0, 0, 50")
                             PROPERTY("GeometricTranslation", "7, 7, 7")});
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 3);
    assert_vector(hand_at(s, 0), 0.1, 1, 0.5);
    assert_vector(hand_at(s, 30), 0.3 - 0.2 * sqrt(0.5), 1, 0.5 - 0.2 * sqrt(0.5));
    assert_vector(hand_at(s, 60), 0.3, 1, 0.3);
}

static void a_file_with_z_up_gets_a_root_that_stands_it_up(void **state)
{
    scratch *s = *state;
    play(s, (sample){.settings = PROPERTY("UpAxis", "2") PROPERTY("FrontAxis", "1")
                         PROPERTY("FrontAxisSign", "-1"),
                     .property = "Lcl Translation"});
    assert_vector(rest_of(s, "rig:hips").translation, 0, 1, 0);
    assert_turn(rest_of(s, "RootNode").rotation, 'x', -90);
    assert_vector(hand_at(s, 60), 0.1, 0.9, -1);
}

static void angles_turn_in_their_order_only_while_it_is_active(void **state)
{
    /* Where x ends up after quarter turns about all three axes, in each order. */
    static const double x_axes[][3] = {{0, 0, -1}, {0, 1, 0}, {0, 1, 0},
                                       {-1, 0, 0}, {1, 0, 0}, {0, 0, 1}};
    scratch *s = *state;
    for (size_t order = 0; order < COUNT(x_axes); order++) {
        char arm[256] = "";
        append(arm, sizeof arm,
               PROPERTY("Lcl Rotation", "90, 90, 0") PROPERTY("RotationOrder", "%zu"), order);
        play(s, (sample){.arm = arm});
        assert_vector(posed(s, 60, "rig:arm").x, x_axes[order][0], x_axes[order][1],
                      x_axes[order][2]);

        append(arm, sizeof arm, PROPERTY("RotationActive", "0") PROPERTY("PreRotation", "9, 9, 9"));
        play(s, (sample){.arm = arm});
        assert_vector(posed(s, 60, "rig:arm").x, 0, 0, -1);
    }
}

static void a_template_gives_what_a_node_leaves_out(void **state)
{
    scratch *s = *state;
    play(s, (sample){
                .templates =
                    "ObjectType: 'Model' { PropertyTemplate: 'FbxNode' { Properties70: {" PROPERTY(
                        "Lcl Translation", "0, 0, 5") "} } }"});
    assert_vector(rest_of(s, "rig:arm").translation, 0, 0, 0.05);
    assert_vector(rest_of(s, "rig:hand").translation, 0.1, 0, 0);
}

static void a_bone_scales_about_its_pivot(void **state)
{
    scratch *s = *state;
    play(s,
         (sample){.arm = PROPERTY("Lcl Scaling", "3, -1, 1") PROPERTY("ScalingPivot", "20, 0, 0")
                      PROPERTY("ScalingOffset", "0, 0, 1") PROPERTY("RotationOffset", "2, 0, 0")});
    assert_vector(hand_at(s, 0), -0.08, 1, 0.01);
    assert_vector(hand_at(s, 60), 0.02, 0.9, 0.01);
    assert_vector(posed(s, 0, "rig:arm").y, 0, -1, 0);
}

#define WIDE PROPERTY("Lcl Scaling", "4, 1, 1")

static void scale_is_inherited_in_each_of_three_ways(void **state)
{
    scratch *s = *state;
    double half = sqrt(0.5);
    play(s, (sample){.hips = WIDE, .arm = PROPERTY("InheritType", "1")});
    assert_vector(hand_at(s, 30), 0.4 * half, 1 + 0.1 * half, 0);
    play(s, (sample){.hips = WIDE, .arm = PROPERTY("InheritType", "0")});
    assert_vector(hand_at(s, 30), 0.4 * half, 1 + 0.4 * half, 0);
    play(s, (sample){.hips = WIDE, .arm = PROPERTY("InheritType", "2")});
    assert_vector(hand_at(s, 30), 0.1 * half, 1 + 0.1 * half, 0);
    sinew_affine hand = posed(s, 30, "rig:hand");
    assert_turn(sinew_affine_rotation(&hand), 'z', 45);

    /* A child that ignores its parent's scale is still moved by it. */
    play(s,
         (sample){.arm = PROPERTY("Lcl Scaling", "2, 2, 2"), .hand = PROPERTY("InheritType", "2")});
    assert_vector(hand_at(s, 0), 0.2, 1, 0);
    assert_vector(posed(s, 0, "rig:hand").x, 1, 0, 0);
}

static void meshes_and_an_editors_nodes_are_bones_only_if_they_must_be(void **state)
{
    scratch *s = *state;
    play(s, (sample){
                .objects =
                    "Model: 10, 'Model::skin', 'Mesh' { } Model: 11, 'Model::prop', 'Mesh' { }\n"
                    "Geometry: 12, '', 'Mesh' { PolygonVertexIndex: *3 { a: 0,1,-3 } }\n"
                    "Model: 13, 'Model::handle', 'IKEffector' { } Model: 14, 'Model::unconnected', "
                    "'Null' { }\n"
                    "Model: 9007199254740993, 'Model::moving', 'Null' { }\n"
                    "Model: 9007199254740992, 'Model::lamp', 'Light' { } NodeAttribute: 15, '', "
                    "'Light' { }\n",
                .connections =
                    "C: 'OO', 10, 0 C: 'OO', 11, 3 C: 'OO', 12, 10 C: 'OO', 12, 11 C: 'OO', 13, 0\n"
                    "C: 'OP', 6, 11, 'Lcl Rotation' C: 'OP', 6, 9007199254740993, 'Lcl Rotation'\n"
                    "C: 'OO', 9007199254740992, 0 C: 'OO', 15, 9007199254740992\n"});
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 5);
    assert_turn(sampled(s, 60, "prop").rotation, 'z', 90);
    assert_turn(sampled(s, 60, "moving").rotation, 'z', 90);
}

static void text_may_have_comments_and_quotes_anywhere(void **state)
{
    scratch *s = *state;
    write_sample((sample){.objects = "; A comment: with { and '.\r\nModel: 8,\r\n'Model::a "
                                     "&quot;b;{', ; Two.\r\n'Null'\r\n{ }",
                          .connections = "C: 'OO', 8, 0"});
    load(s, "file");
    assert_string_equal(sinew_rig_bone_name(s->asset->rig, 3), "a \"b;{");
}

static void takes_text_in_utf16(void **state)
{
    scratch *s = *state;
    write_sample((sample){0});
    widen_file("file", false, true);
    load(s, "file");
    assert_vector(rest_of(s, "rig:hand").translation, 0.1, 0, 0);
}

#define TWO_KEYS "KeyTime: *2 { a: 0,1 } KeyValueFloat: *2 { a: 0,1 }"

static void names_the_cause_of_a_refusal(void **state)
{
    static const struct {
        sample file;
        const char *cause;
    } faults[] = {
        {{.settings = PROPERTY("UnitScaleFactor", "-1")}, "UnitScaleFactor: -1 cm is no unit"},
        {{.arm = PROPERTY("Lcl Scaling", "1, 1.#INF, 1")},
         "file:7: Lcl Scaling holds something that is not"},
        {{.objects = "Model: 8 {"}, "file:4: this '{' is never closed"},
        {{.objects = "} }"}, "expected a name and a colon, not '}'"},
        {{.objects = "Model: 8 Model: 9", .connections = "C: 'OO', 8, 9 C: 'OO', 9, 8"},
         "its own ancestor"},
        {{.curve = "KeyTime: *2 { a: 5,4 } KeyValueFloat: *2 { a: 0,1 }"},
         "key 1 of a curve is earlier"},
        {{.curve = "KeyTime: *2 { a: 0,1 } KeyValueFloat: *1 { a: 0 }"},
         "has 2 times, but 1 values"},
        {{.curve = "KeyTime: *1 { a: 0,1 } KeyValueFloat: *1 { a: 0 }"},
         "more times or values than the 1"},
        {{.curve = "KeyTime: *999999999 { a: 0 }"}, "the array has fewer than its 1e+09 values"},
        {{.curve = TWO_KEYS "KeyAttrFlags: *1 { a: 8 }"}, "KeyAttrDataFloat needs four numbers"},
    };
    scratch *s = *state;
    for (size_t i = 0; i < COUNT(faults); i++) {
        write_sample(faults[i].file);
        assert_int_equal(try_load(s, "file"), SINEW_INVALID);
        assert_error(&s->error, faults[i].cause);
    }
    assert_refused(s, "Kaydara FBX Binary  ", "the file is cut short");
    assert_refused(s, "FBXHeaderExtension: {\nFBXVersion: 5800\n}\n", "version 5800 is too old");
    assert_refused(s, "; FBX 7.4.0 project file\nObjects: { }", "the file has no Connections");

    char deep[1024] = "FBXHeaderExtension: {";
    for (int i = 0; i < 70; i++) {
        append(deep, sizeof deep, "a: { b: { }");
    }
    assert_refused(s, deep, "the nesting is over the limit of 64");
}

static void refuses_an_array_that_is_damaged_or_inflates_without_end(void **state)
{
    static const char text[] =
        "Objects: { Model: 1 AnimationStack: 2 AnimationLayer: 3 AnimationCurveNode: 4\n"
        "AnimationCurve: 5 {" TWO_KEYS "} } Connections: { C: \"OO\",3,2 C: \"OO\",4,3\n"
        "C: \"OP\",4,1,\"Lcl Scaling\" C: \"OP\",5,4,\"d|X\" }";
    scratch *s = *state;
    unsigned char bytes[FBX_FORM_ROOM];
    size_t size = fbx_binary_form(text, (fbx_form){7400, .is_compressed = true}, bytes);
    unsigned char *times = bytes, *values = bytes;
    for (unsigned char *at = bytes; at + 14 < bytes + size; at++) {
        times = memcmp(at, "KeyTimel", 8) == 0 ? at + 8 : times;
        values = memcmp(at, "KeyValueFloatf", 14) == 0 ? at + 14 : values;
    }
    write_bytes("file", bytes, size);
    load(s, "file");
    write_bytes("file", bytes, size - 40);
    assert_int_equal(try_load(s, "file"), SINEW_INVALID);
    assert_error(&s->error, "the file is cut short");

    times[0] = values[0] = 3;
    write_bytes("file", bytes, size);
    assert_int_equal(try_load(s, "file"), SINEW_INVALID);
    assert_error(&s->error, "a compressed array is damaged");

    times[3] = values[3] = 1;
    write_bytes("file", bytes, size);
    assert_int_equal(try_load(s, "file"), SINEW_LIMIT);
    assert_error(&s->error, "the keys are over the limit");
}

/* The place is the one that Autodesk's SDK gives. */
static void plays_blenders_binary_files(void **state)
{
    static const char file[] = "/usr/share/assimp/models/FBX/huesitos.fbx";
    if (access(file, R_OK) != 0) {
        fail_msg("there is no %s; it comes with Debian's assimp-testmodels", file);
    }
    scratch *s = *state;
    load(s, file);
    load_clip(s, file, "Armature|Action");
    assert_int_equal(sinew_rig_find(s->asset->rig, "Camera"), SINEW_NO_BONE);
    sinew_affine skeleton[12];
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), COUNT(skeleton));
    sinew_rig_to_skeleton(s->asset->rig, sinew_clip_frame(s->clip, 48)->transforms.values,
                          skeleton);
    assert_vector(skeleton[bone_named(s, "Bone.008")].origin, 2.19297, 3.47545, -3.07135);
}

static void says_why_it_changes_a_name(void **state)
{
    static const char *const cases[][2] = {
        {"W\xfcrfel", "a name is in another encoding than UTF-8, such as Latin-1"},
        {"W\x01rfel", "a name has control characters"},
    };
    scratch *s = *state;
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_text("file",
                   "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
                   "Objects: {\nModel: 1, 'Model::%s', 'Null' {\n}\n}\n"
                   "Connections: {\nC: 'OO',1,0\n}\n",
                   cases[i][0]);
        load(s, "file");
        assert_holds(s->warnings, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(gives_the_bones_in_metres_and_lists_the_animations),
        SCRATCH_TEST(a_pre_rotation_applies_once),
        SCRATCH_TEST(a_post_rotation_is_undone),
        SCRATCH_TEST(a_bone_turns_about_its_pivot),
        SCRATCH_TEST(a_file_with_z_up_gets_a_root_that_stands_it_up),
        SCRATCH_TEST(angles_turn_in_their_order_only_while_it_is_active),
        SCRATCH_TEST(a_template_gives_what_a_node_leaves_out),
        SCRATCH_TEST(a_bone_scales_about_its_pivot),
        SCRATCH_TEST(scale_is_inherited_in_each_of_three_ways),
        SCRATCH_TEST(meshes_and_an_editors_nodes_are_bones_only_if_they_must_be),
        SCRATCH_TEST(text_may_have_comments_and_quotes_anywhere),
        SCRATCH_TEST(takes_text_in_utf16),
        SCRATCH_TEST(names_the_cause_of_a_refusal),
        SCRATCH_TEST(refuses_an_array_that_is_damaged_or_inflates_without_end),
        SCRATCH_TEST(plays_blenders_binary_files),
        SCRATCH_TEST(says_why_it_changes_a_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
