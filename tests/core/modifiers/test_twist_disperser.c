#include "scene.h"

#define ARM                                                                                        \
    TEXT("root_bone", "LeftUpperArm"), TEXT("end_bone", "LeftHand"), BOOL("extend_end_bone", true)

static void assert_rolls(scene *s, double upper, double lower, double hand)
{
    const char *const bones[] = {"LeftUpperArm", "LeftLowerArm", "LeftHand"};
    const double rolls[] = {upper, lower, hand};
    scene_step(s, 1);
    for (size_t i = 0; i < COUNT(bones); i++) {
        sinew_vec3 top = scene_pointing(s, bones[i], (sinew_vec3){0, 1, 0});
        assert_near(DEGREES(atan2((double)top.z, (double)top.y)), rolls[i], 1e-3);
    }
}

static void each_mode_shares_out_the_twist(void **state)
{
    scene *s = *state;
    scene_add(s, "twist_disperser", ARM);
    scene_input(s, "LeftHand")->rotation = turn_about(1, 0, 0, 110);
    assert_rolls(s, 110.0 / 3, 220.0 / 3, 110);
    assert_near(scene_number(s, "twist_disperser", "twist"), 110, 1e-3);

    /* The middles of the two bones lie 0.15 and 0.425 m along 0.55. */
    scene_set(s, "twist_disperser", TEXT("disperse_mode", "weighted"));
    assert_rolls(s, 30, 85, 110);

    scene_set(s, "twist_disperser", TEXT("disperse_mode", "custom"), NUMBER("twist_amounts.0", 0),
              NUMBER("twist_amounts.1", -0.1), NUMBER("twist_amounts.2", 0.5));
    assert_rolls(s, 0, -11, 55);
}

static void twist_is_measured_from_a_given_rotation(void **state)
{
    scene *s = *state;
    sinew_quat from = turn_about(1, 0, 0, 30);
    scene_add(s, "twist_disperser", ARM, QUAT("twist_from", from));
    assert_rolls(s, -10, -20, 0);
}

static void no_joint_moves_on_a_bent_arm_with_a_mirror_in_it(void **state)
{
    scene *s = *state;
    scene_add_bone(s, "Thumb", "LeftHand", (sinew_vec3){0.05f, 0.02f, 0.04f});
    scene_add(s, "twist_disperser", ARM, BOOL("active", false));
    scene_input(s, "LeftUpperArm")->scale = (sinew_vec3){2, -2, 2};
    scene_input(s, "LeftLowerArm")->rotation = turn_about(0, 1, 1, 70);
    scene_input(s, "LeftHand")->rotation = turn_about(3, 1, 0, 80);
    scene_step(s, 1);
    sinew_vec3 thumb = scene_origin(s, "Thumb");
    scene_set(s, "twist_disperser", BOOL("active", true));
    scene_step(s, 1);
    assert_near(distance_between(scene_origin(s, "Thumb"), thumb), 0, 1e-6);
    assert_true(scene_angle(s, "LeftUpperArm") > 20);
}

static void a_mirror_does_not_reverse_the_twist_above_it(void **state)
{
    scene *s = *state;
    scene_add(s, "twist_disperser", ARM);
    scene_input(s, "LeftLowerArm")->scale.z = -1;
    scene_input(s, "LeftHand")->rotation = turn_about(1, 0, 0, 90);
    assert_rolls(s, -30, -60, -90);
}

static void a_bone_of_no_length_borrows_the_axis_before_it(void **state)
{
    scene *s = *state;
    scene_rest(s, "LeftHand")->translation.x = 0;
    scene_add(s, "twist_disperser", ARM);
    scene_input(s, "LeftHand")->rotation = turn_about(1, 0, 0, 90);
    assert_rolls(s, 30, 60, 90);
}

static void too_few_bones_or_amounts_are_refused(void **state)
{
    scene *s = *state;
    scene_add(s, "twist_disperser", TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail2"));
    assert_refused(s, scene_try_set(s, "twist_disperser", TEXT("end_bone", "Tail1")),
                   "end_bone: makes too short a chain: at least 2");
    assert_refused(s, scene_try_set(s, "twist_disperser", TEXT("disperse_mode", "custom")),
                   "twist_amounts: holds 0, but the chain turns 2");
}

static void a_damping_curve_is_read_in_equal_steps_as_far_as_the_end_bone(void **state)
{
    scene *s = *state;
    const sinew_curve_point points[] = {{0, 0.1f}, {0.25f, 0.1f}, {1, 1}};
    scene_add(s, "twist_disperser", ARM, TEXT("disperse_mode", "custom"),
              CURVE("damping_curve", points));
    scene_input(s, "LeftHand")->rotation = turn_about(1, 0, 0, 100);
    assert_rolls(s, 10, 40, 100);

    scene_set(s, "twist_disperser", BOOL("extend_end_bone", false));
    scene_input(s, "LeftHand")->rotation = turn_about(1, 0, 0, 0);
    scene_input(s, "LeftLowerArm")->rotation = turn_about(1, 0, 0, 100);
    assert_rolls(s, 10, 40, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_mode_shares_out_the_twist),
        SCENE_TEST(twist_is_measured_from_a_given_rotation),
        SCENE_TEST(no_joint_moves_on_a_bent_arm_with_a_mirror_in_it),
        SCENE_TEST(a_mirror_does_not_reverse_the_twist_above_it),
        SCENE_TEST(a_bone_of_no_length_borrows_the_axis_before_it),
        SCENE_TEST(too_few_bones_or_amounts_are_refused),
        SCENE_TEST(a_damping_curve_is_read_in_equal_steps_as_far_as_the_end_bone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
