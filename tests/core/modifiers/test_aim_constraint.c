#include "scene.h"

#define ENTRY "constraints.0."

static void it_points_at_a_bone_under_uneven_and_mirrored_scales(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_constraint", TEXT(ENTRY "apply_bone", "Ear"),
              TEXT(ENTRY "reference_bone", "Prop"));
    s->root = (sinew_placement){{5, 1, 2}, turn_about(1, 2, 3, 70), {-2, 3, 2}};
    scene_input(s, "Head")->scale = (sinew_vec3){1, 0.5f, -2};
    scene_input(s, "Ear")->scale.y = -3;
    for (int euler = 0; euler < 2; euler++) {
        scene_set(s, "aim_constraint", BOOL(ENTRY "use_euler", euler));
        scene_step(s, 1);
        sinew_vec3 ear = scene_origin(s, "Ear");
        sinew_vec3 along = sinew_vec3_unit(sinew_vec3_sub(scene_origin(s, "EarTip"), ear));
        sinew_vec3 sight = sinew_vec3_unit(sinew_vec3_sub(scene_origin(s, "Prop"), ear));
        assert_near(distance_between(along, sight), 0, 1e-5);
    }
}

static void two_hinges_keep_the_bone_level_and_one_only_yaws(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_constraint", TEXT(ENTRY "apply_bone", "Hips"),
              VECTOR(ENTRY "reference_node.translation", 3, 6, 4), TEXT(ENTRY "forward_axis", "+z"),
              BOOL(ENTRY "use_euler", true), TEXT(ENTRY "primary_rotation_axis", "y"));
    scene_step(s, 1);
    assert_vector(scene_pointing(s, "Hips", (sinew_vec3){1, 0, 0}), 0.8, 0, -0.6, 1e-6);
    assert_near(scene_pointing(s, "Hips", (sinew_vec3){0, 0, 1}).y, sqrt(0.5), 1e-6);

    scene_set(s, "aim_constraint", BOOL(ENTRY "use_secondary_rotation", false));
    scene_step(s, 1);
    assert_vector(scene_pointing(s, "Hips", (sinew_vec3){0, 0, 1}), 0.6, 0, 0.8, 1e-6);

    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "aim_constraint", "target", gizmos), 2);
    assert_near(gizmos[0].from.y, 6, 1e-6);
}

static void relative_keeps_the_animated_roll_and_amount_mixes_from_the_pose(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_constraint", TEXT(ENTRY "apply_bone", "Hips"),
              TEXT(ENTRY "reference_bone", "Head"));
    scene_input(s, "Hips")->rotation = turn_about(0, 1, 0, 40);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Hips"), 40, 1e-3);

    scene_set(s, "aim_constraint", BOOL(ENTRY "relative", false), NUMBER(ENTRY "amount", 0.25));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Hips"), 30, 1e-3);
}

static void a_reference_that_is_missing_or_on_the_bone_leaves_the_pose(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_constraint", TEXT(ENTRY "apply_bone", "Head"), BOOL(ENTRY "relative", false));
    scene_input(s, "Head")->rotation = turn_about(1, 0, 0, 25);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 25, 1e-4);

    scene_set(s, "aim_constraint", VECTOR(ENTRY "reference_node.translation", 0, 1.6, 0));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 25, 1e-4);
}

static void aiming_at_itself_or_about_the_forward_axis_is_refused(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_constraint", TEXT(ENTRY "apply_bone", "Head"),
              TEXT(ENTRY "forward_axis", "-x"));
    assert_refused(s, scene_try_set(s, "aim_constraint", TEXT(ENTRY "reference_bone", "Head")),
                   ENTRY "reference_bone: must not be");
    assert_refused(s, scene_try_set(s, "aim_constraint", BOOL(ENTRY "use_euler", true)),
                   ENTRY "primary_rotation_axis: must not lie along");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(it_points_at_a_bone_under_uneven_and_mirrored_scales),
        SCENE_TEST(two_hinges_keep_the_bone_level_and_one_only_yaws),
        SCENE_TEST(relative_keeps_the_animated_roll_and_amount_mixes_from_the_pose),
        SCENE_TEST(a_reference_that_is_missing_or_on_the_bone_leaves_the_pose),
        SCENE_TEST(aiming_at_itself_or_about_the_forward_axis_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
