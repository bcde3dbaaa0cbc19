#include "scene.h"

#define TYPE "angular_velocity_limit"
#define NECK TEXT("chains.0.root_bone", "Chest"), TEXT("chains.0.end_bone", "Head")

static void a_jump_is_spread_at_the_limit_and_ends_exactly(void **state)
{
    scene *s = *state;
    s->world_def.tick_rate = 120;
    scene_add(s, TYPE, NECK);
    scene_step(s, 1);
    scene_input(s, "Head")->rotation = scene_input(s, "Spine")->rotation = turn_about(1, 2, 3, 100);
    scene_step(s, 10);
    assert_near(degrees_between(scene_local(s, "Head").rotation, turn_about(1, 2, 3, 30)), 0, 1e-3);
    assert_near(scene_angle(s, "Spine"), 100, 1e-3);
    scene_step(s, 24);
    assert_near(degrees_between(scene_local(s, "Head").rotation, scene_input(s, "Head")->rotation),
                0, 1e-5);
}

static void it_starts_from_the_pose_and_goes_the_short_way(void **state)
{
    scene *s = *state;
    scene_add(s, TYPE, TEXT("chains.0.root_bone", "Head"));
    scene_input(s, "Head")->rotation = turn_about(0, 1, 0, 170);
    scene_step(s, 1);
    scene_input(s, "Head")->rotation = turn_about(0, 1, 0, -170);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 176, 1e-3);

    scene_input(s, "Head")->rotation = turn_about(0, 1, 0, 20);
    scene_send(s, RESET, .reset = {TYPE});
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 20, 1e-3);
}

static void exclude_limits_every_other_bone_and_zero_freezes_them(void **state)
{
    scene *s = *state;
    scene_add(s, TYPE, NECK, BOOL("exclude", true), NUMBER("max_angular_velocity", 0));
    scene_step(s, 1);
    scene_input(s, "Neck")->rotation = scene_input(s, "Prop")->rotation = turn_about(1, 0, 0, 50);
    scene_step(s, 3);
    assert_near(scene_angle(s, "Neck"), 50, 1e-3);
    assert_near(scene_angle(s, "Prop"), 0, 0);
    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, TYPE, "chain", gizmos), MANNEQUIN_BONES - 3);
}

static void a_chain_that_is_no_chain_is_refused(void **state)
{
    scene *s = *state;
    scene_add(s, TYPE, TEXT("chains.0.root_bone", "Head"), TEXT("chains.0.end_bone", "Chest"));
    assert_refused(s, scene_try_start(s), "chains.0.end_bone: \"Chest\" does not hang below");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_jump_is_spread_at_the_limit_and_ends_exactly),
        SCENE_TEST(it_starts_from_the_pose_and_goes_the_short_way),
        SCENE_TEST(exclude_limits_every_other_bone_and_zero_freezes_them),
        SCENE_TEST(a_chain_that_is_no_chain_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
