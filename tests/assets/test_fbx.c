#include "scratch.h"

#include <unistd.h>

#define SECOND "46186158000"
#define VECTOR(name, numbers) "P: '" name "', 'Vector3D', 'Vector', '', " numbers "\n"
#define SETTING(name, number) "P: '" name "', 'int', 'Integer', '', " #number "\n"

/* "rig:hips", 100 units up, holds "rig:arm", which holds "rig:hand", 10 units along x. In the
 * animation "wave", one number of the arm goes from 0 to 90 in a second. */
typedef struct sample {
    const char *settings, *arm, *property, *axis, *objects, *connections;
} sample;

static const char *either(const char *given, const char *usual)
{
    return given ? given : usual;
}

static void write_fbx(sample file)
{
    write_text(
        "file",
        "; A comment.\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\n"
        "GlobalSettings: {\nProperties70: {\n" SETTING(
            "TimeMode",
            6) "%s}\n}\n"
               "Objects: {\n"
               "Model: 1, 'Model::rig:hips', 'LimbNode' {\nVersion: 232\nProperties70: {\n" VECTOR(
                   "Lcl Translation",
                   "0, 100, 0") "}\n}\n"
                                "Model: 2, 'Model::rig:arm', 'LimbNode' {\nVersion: "
                                "232\nProperties70: {\n%s}\n}\n"
                                "Model: 3, 'Model::rig:hand', 'LimbNode' {\nVersion: "
                                "232\nProperties70: {\n" VECTOR(
                                    "Lcl Translation",
                                    "10, 0, 0") "}\n}\n"
                                                "AnimationStack: 4, 'AnimStack::wave', '' {\n}\n"
                                                "AnimationLayer: 5, 'AnimLayer::base', '' {\n}\n"
                                                "AnimationCurveNode: 6, 'AnimCurveNode::R', '' "
                                                "{\n}\n"
                                                "AnimationCurve: 7, 'AnimCurve::', '' {\n"
                                                "KeyTime: *2 {\na: 0," SECOND
                                                "\n}\nKeyValueFloat: *2 {\na: 0,90\n}\n}\n"
                                                "%s}\n"
                                                "Connections: {\nC: 'OO', 1, 0\nC: 'OO', 2, 1\nC: "
                                                "'OO', 3, 2\nC: 'OO', 5, 4\n"
                                                "C: 'OO', 6, 5\nC: 'OP', 6, 2, 'Lcl %s'\nC: 'OP', "
                                                "7, 6, 'd|%s'\n%s}\n",
        either(file.settings, ""), either(file.arm, ""), either(file.objects, ""),
        either(file.property, "Rotation"), either(file.axis, "Z"), either(file.connections, ""));
}

static void play(scratch *s, sample file)
{
    write_fbx(file);
    load(s, "file");
    load_clip(s, "file", NULL);
}

static sinew_vec3 hand_at(scratch *s, int64_t tick)
{
    sinew_affine skeleton[8];
    sinew_frame frame = *sinew_clip_frame(s->clip, tick);
    assert_in_range(frame.transforms.count, 3, COUNT(skeleton));
    sinew_rig_to_skeleton(s->asset->rig, frame.transforms.values, skeleton);
    return skeleton[bone_named(s, "rig:hand")].origin;
}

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

    play(s, (sample){"P: 'UnitScaleFactor', 'double', 'Number', '', 2.54\n",
                     .property = "Translation"});
    assert_vector(hand_at(s, 60), 0.254, 2.54, 2.286);
    s->options.unit = 0.1;
    load(s, "file");
    assert_vector(rest_of(s, "rig:hips").translation, 0, 10, 0);
}

static void a_pre_rotation_applies_once(void **state)
{
    scratch *s = *state;
    play(s, (sample){.arm = VECTOR("PreRotation", "90, 0, 0")});
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 3);
    assert_turn(rest_of(s, "rig:arm").rotation, 'x', 90);
    assert_vector(hand_at(s, 0), 0.1, 1, 0);
    assert_vector(hand_at(s, 60), 0, 1, 0.1);
}

static void a_post_rotation_is_undone(void **state)
{
    scratch *s = *state;
    play(s, (sample){.arm = VECTOR("PostRotation", "0, 0, 30")});
    assert_turn(rest_of(s, "rig:arm").rotation, 'z', -30);
    assert_turn(sampled(s, 60, "rig:arm").rotation, 'z', 60);

    play(s,
         (sample){.arm = VECTOR("PostRotation", "0, 0, 30") VECTOR("RotationPivot", "30, 0, 0")});
    assert_turn(rest_of(s, "rig:arm").rotation, 'z', -30);
    assert_vector(hand_at(s, 60), 0.2, 1 - 0.2 * sqrt(0.75), 0);
}

static void a_bone_turns_about_its_pivot(void **state)
{
    scratch *s = *state;
    play(s, (sample){.arm = VECTOR("RotationPivot", "30, 0, 0") VECTOR("PreRotation", "90, 0, 0")
                         VECTOR("Lcl Translation", "0, 0, 50")
                             VECTOR("GeometricTranslation", "7, 7, 7")});
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 3);
    assert_vector(hand_at(s, 0), 0.1, 1, 0.5);
    assert_vector(hand_at(s, 30), 0.3 - 0.2 * sqrt(0.5), 1, 0.5 - 0.2 * sqrt(0.5));
    assert_vector(hand_at(s, 60), 0.3, 1, 0.3);
}

static void a_file_with_z_up_gets_a_root_that_stands_it_up(void **state)
{
    scratch *s = *state;
    play(s, (sample){SETTING("UpAxis", 2) SETTING("FrontAxis", 1) SETTING("FrontAxisSign", -1),
                     .property = "Translation"});
    assert_vector(rest_of(s, "rig:hips").translation, 0, 1, 0);
    assert_turn(rest_of(s, "RootNode").rotation, 'x', -90);
    assert_vector(hand_at(s, 60), 0.1, 0.9, -1);
}

static void reports_a_channel_that_matches_no_bone(void **state)
{
    scratch *s = *state;
    play(s, (sample){0});
    assert_int_equal(rename("file", "avatar"), 0);
    load(s, "avatar");
    write_fbx((sample){.objects = "Model: 8, 'Model::loose', 'LimbNode' {\nVersion: 232\n}\n"
                                  "AnimationCurveNode: 9, 'AnimCurveNode::R', '' {\n}\n",
                       .connections = "C: 'OO', 9, 5\nC: 'OP', 9, 8, 'Lcl Rotation'\n"
                                      "C: 'OP', 7, 9, 'd|X'\n"});
    load_clip(s, "file", NULL);
    assert_holds(s->warnings, "file: the channel 'loose' matches no bone");
    assert_vector(hand_at(s, 60), 0, 1.1, 0);

    /* The asset's own file is otherwise silent the second time. */
    load(s, "file");
    load_clip(s, "file", NULL);
    assert_holds(s->warnings, "the channel 'loose' matches no bone");
}

static void takes_text_in_utf16(void **state)
{
    scratch *s = *state;
    write_fbx((sample){0});
    widen_file("file", false, true);
    load(s, "file");
    assert_vector(rest_of(s, "rig:hand").translation, 0.1, 0, 0);
}

static void names_the_cause_of_a_refusal(void **state)
{
    scratch *s = *state;
    assert_refused(s, "Kaydara FBX Binary  ", "this FBX file cannot be read");
    assert_refused(s, "FBXHeaderExtension: {\nFBXVersion: 6100\n}\n", "old format version");
    write_fbx((sample){"P: 'UnitScaleFactor', 'double', 'Number', '', -1\n"});
    assert_int_equal(try_load(s, "file"), SINEW_INVALID);
    assert_error(&s->error, "UnitScaleFactor: -1 cm is no unit");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(gives_the_bones_in_metres_and_lists_the_animations),
        SCRATCH_TEST(a_pre_rotation_applies_once),
        SCRATCH_TEST(a_post_rotation_is_undone),
        SCRATCH_TEST(a_bone_turns_about_its_pivot),
        SCRATCH_TEST(a_file_with_z_up_gets_a_root_that_stands_it_up),
        SCRATCH_TEST(reports_a_channel_that_matches_no_bone),
        SCRATCH_TEST(takes_text_in_utf16),
        SCRATCH_TEST(names_the_cause_of_a_refusal),
        SCRATCH_TEST(plays_blenders_binary_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
