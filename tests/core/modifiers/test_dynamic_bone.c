#include "scene.h"

static void add_grip(scene *s)
{
    scene_add_bone(s, "Grip", "RightHand", (sinew_vec3){0, 0, 0.1f});
    scene_add(s, "dynamic_bone", TEXT("bone", "Grip"), TEXT("target", "LeftHand"));
}

static void the_helper_follows_its_target_from_under_another_parent(void **state)
{
    scene *s = *state;
    add_grip(s);
    scene_input(s, "LeftUpperArm")->rotation = turn_about(1, 2, 3, 70);
    scene_input(s, "RightUpperArm")->rotation = turn_about(3, 1, 2, 50);
    scene_input(s, "RightLowerArm")->scale = (sinew_vec3){2, -2, 2};
    scene_step(s, 1);
    sinew_placement grip = scene_placement(s, "Grip"), hand = scene_placement(s, "LeftHand");
    assert_near(distance_between(scene_origin(s, "Grip"), scene_origin(s, "LeftHand")), 0, 1e-5);
    assert_near(degrees_between(grip.rotation, hand.rotation), 0, 1e-3);
    assert_vector(grip.scale, 1, 1, 1, 1e-5);
}

static void later_modifiers_carry_it_with_its_parent(void **state)
{
    scene *s = *state;
    add_grip(s);
    scene_add(s, "modify_bone", TEXT("bone", "RightHand"), VECTOR("position", 0, 0, 0.2),
              TEXT("position_mode", "add"));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Grip"), 0.75, 1.45, 0.2, 1e-5);
}

static void under_a_flattened_parent_it_stays(void **state)
{
    scene *s = *state;
    add_grip(s);
    scene_input(s, "RightHand")->scale.y = 0;
    scene_step(s, 1);
    assert_vector(scene_local(s, "Grip").translation, 0, 0, 0.1, 1e-7);
}

static void a_target_that_rides_on_the_helper_is_refused(void **state)
{
    scene *s = *state;
    scene_add(s, "dynamic_bone", TEXT("bone", "Ear"), TEXT("target", "EarTip"));
    assert_refused(s, scene_try_start(s), "dynamic_bone.target: must not be \"Ear\" or hang below");
}

static void the_place_in_the_stack_decides(void **state)
{
    scene *s = *state;
    scene_add(s, "modify_bone", TEXT("bone", "LeftHand"), VECTOR("position", 0, 0, 0.2),
              TEXT("position_mode", "add"));
    add_grip(s);
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Grip"), 0.75, 1.45, 0.2, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_helper_follows_its_target_from_under_another_parent),
        SCENE_TEST(later_modifiers_carry_it_with_its_parent),
        SCENE_TEST(under_a_flattened_parent_it_stays),
        SCENE_TEST(a_target_that_rides_on_the_helper_is_refused),
        SCENE_TEST(the_place_in_the_stack_decides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
