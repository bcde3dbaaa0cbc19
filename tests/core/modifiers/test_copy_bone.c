#include "scene.h"

static void pose_the_arm(scene *s)
{
    scene_input(s, "Root")->rotation = turn_about(0, 1, 0, 30);
    scene_input(s, "RightUpperArm")->rotation = turn_about(1, 2, 3, 70);
}

static void the_copy_lands_on_the_source_and_keeps_its_own_scale(void **state)
{
    scene *s = *state;
    scene_add(s, "copy_bone", TEXT("copy_from", "RightHand"), TEXT("copy_to", "Prop"));
    pose_the_arm(s);
    scene_input(s, "RightLowerArm")->scale = (sinew_vec3){2, 2, 2};
    scene_step(s, 1);
    assert_near(distance_between(scene_origin(s, "Prop"), scene_origin(s, "RightHand")), 0, 1e-5);
    assert_near(degrees_between(scene_placement(s, "Prop").rotation,
                                scene_placement(s, "RightHand").rotation),
                0, 1e-3);
    assert_vector(scene_local(s, "Prop").scale, 1, 1, 1, 0);
}

static void a_mirrored_scale_is_copied_across_another_mirror(void **state)
{
    scene *s = *state;
    scene_add(s, "copy_bone", TEXT("copy_from", "RightHand"), TEXT("copy_to", "Ear"),
              BOOL("copy_scale", true), BOOL("copy_position", false));
    pose_the_arm(s);
    scene_input(s, "RightHand")->scale = (sinew_vec3){2, -3, 4};
    scene_input(s, "Head")->scale = (sinew_vec3){5, 5, -5};
    scene_step(s, 1);
    for (int32_t axis = 0; axis < 3; axis++) {
        assert_near(distance_between(scene_pointing(s, "Ear", sinew_axis(axis)),
                                     scene_pointing(s, "RightHand", sinew_axis(axis))),
                    0, 1e-5);
    }
    assert_vector(scene_placement(s, "Ear").scale, -2, 3, 4, 1e-5);
    assert_vector(scene_local(s, "Ear").translation, 0.05, 0.1, 0, 1e-5);
}

static void the_rotation_is_exact_under_uneven_and_mirrored_scales(void **state)
{
    scene *s = *state;
    scene_add(s, "copy_bone", TEXT("copy_from", "RightHand"), TEXT("copy_to", "Ear"));
    pose_the_arm(s);
    for (int flips = 0; flips < 16; flips++) {
        scene_input(s, "Head")->scale = (sinew_vec3){1, flips & 8 ? -2.0f : 2.0f, 0.5f};
        scene_input(s, "Ear")->scale = (sinew_vec3){
            flips & 1 ? -3.0f : 3.0f, flips & 2 ? -1.0f : 1.0f, flips & 4 ? -2.0f : 2.0f};
        scene_step(s, 1);
        assert_near(degrees_between(scene_placement(s, "Ear").rotation,
                                    scene_placement(s, "RightHand").rotation),
                    0, 1e-3);
    }
}

static void add_sums_positions_and_multiplies_the_rest(void **state)
{
    scene *s = *state;
    scene_add(s, "copy_bone", TEXT("copy_from", "Head"), TEXT("copy_to", "Prop"),
              TEXT("mode", "add"), BOOL("copy_scale", true));
    scene_input(s, "Head")->rotation = turn_about(0, 1, 0, 90);
    scene_input(s, "Head")->scale = (sinew_vec3){2, 2, 2};
    scene_input(s, "Prop")->rotation = turn_about(1, 0, 0, 90);
    scene_input(s, "Prop")->scale = (sinew_vec3){1, 2, 3};
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Prop"), 0, 2.6, 0.3, 1e-5);
    assert_vector(scene_pointing(s, "Prop", sinew_axis(1)), 1, 0, 0, 1e-5);
    assert_vector(scene_local(s, "Prop").scale, 2, 4, 6, 1e-5);
}

static void a_channel_that_is_off_is_left_alone(void **state)
{
    scene *s = *state;
    scene_add(s, "copy_bone", TEXT("copy_from", "RightHand"), TEXT("copy_to", "Prop"),
              BOOL("copy_rotation", false));
    pose_the_arm(s);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Prop"), 0, 0);
    scene_set(s, "copy_bone", BOOL("copy_rotation", true), BOOL("copy_position", false));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Prop"), 70, 1e-3);
    assert_vector(scene_local(s, "Prop").translation, 0, 1, 0.3, 1e-7);
}

static void a_copy_onto_itself_is_refused(void **state)
{
    scene *s = *state;
    scene_add(s, "copy_bone", TEXT("copy_from", "Prop"), TEXT("copy_to", "Prop"));
    assert_refused(s, scene_try_start(s), "copy_bone.copy_to: must differ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_copy_lands_on_the_source_and_keeps_its_own_scale),
        SCENE_TEST(a_mirrored_scale_is_copied_across_another_mirror),
        SCENE_TEST(the_rotation_is_exact_under_uneven_and_mirrored_scales),
        SCENE_TEST(add_sums_positions_and_multiplies_the_rest),
        SCENE_TEST(a_channel_that_is_off_is_left_alone),
        SCENE_TEST(a_copy_onto_itself_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
