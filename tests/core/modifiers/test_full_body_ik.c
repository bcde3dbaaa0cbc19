#include "scene.h"

static void each_limb_reaches_its_own_kind_of_target(void **state)
{
    scene *s = *state;
    scene_add(s, "full_body_ik", VECTOR("left_hand.target", 0.3, 1.2, 0.3),
              BOOL("right_hand.use_world_target", true),
              VECTOR("right_hand.target_transform.translation", -0.4, 1.6, 0.1),
              TEXT("left_foot.target_bone", "LeftFootProxy"),
              VECTOR("left_foot.hint_offset", 0, 0, 1));
    scene_declare(s, (sinew_setting)VECTOR("step", -0.2, 0.3, 0.2));
    scene_bind(s, "right_foot.target", "step");
    scene_input(s, "Hips")->translation.y = 0.8f;
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftHand"), 0.3, 1.2, 0.3, 1e-6);
    assert_vector(scene_origin(s, "RightHand"), -0.4, 1.6, 0.1, 1e-6);
    assert_vector(scene_origin(s, "LeftFoot"), 0.1, 0.1, 0, 1e-6);
    assert_vector(scene_pointing(s, "LeftFoot", (sinew_vec3){0, 0, 1}), 0, 0, 1, 1e-6);
    assert_true(scene_origin(s, "LeftLowerLeg").z > 0.2f);
    assert_vector(scene_origin(s, "RightFoot"), -0.2, 0.3, 0.2, 1e-6);

    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "full_body_ik", "target", gizmos), 8);
}

static void a_weight_blends_one_limb(void **state)
{
    scene *s = *state;
    scene_add(s, "full_body_ik", VECTOR("left_hand.target", 0.2, 1.45, 5),
              NUMBER("left_hand.weight", 1.0 / 3), VECTOR("right_hand.target", -0.2, 1.45, 5));
    scene_step(s, 1);
    assert_near(scene_angle(s, "LeftUpperArm"), 30, 1e-3);
    assert_near(scene_angle(s, "RightUpperArm"), 90, 1e-3);
    assert_near(scene_angle(s, "LeftUpperLeg"), 0, 0);
}

static void a_target_on_another_limb_is_read_before_that_moves(void **state)
{
    scene *s = *state;
    scene_add_bone(s, "Grip", "LeftHand", (sinew_vec3){-0.85f, 0, 0.3f});
    scene_add(s, "full_body_ik", VECTOR("left_hand.target", 0.3, 1.2, 0.3),
              TEXT("right_hand.target_bone", "Grip"));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "RightHand"), -0.1, 1.45, 0.3, 1e-6);
}

static void a_rig_without_limbs_needs_tips(void **state)
{
    scene *s = *state;
    const sinew_bone_def bones[] = {{"A", SINEW_NO_BONE, SINEW_IDENTITY},
                                    {"B", 0, {{1, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
                                    {"C", 1, {{1, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}}};
    s->rig = (sinew_rig_def){sizeof s->rig, s->rig.name, bones, COUNT(bones)};
    scene_add(s, "full_body_ik", TEXT("left_foot.tip", "C"), VECTOR("left_foot.target", 0, 1, 1));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "C"), 0, 1, 1, 1e-6);
    assert_refused(s, scene_try_set(s, "full_body_ik", TEXT("right_hand.target_bone", "A")),
                   "right_hand.tip: is required");
    assert_refused(s, scene_try_set(s, "full_body_ik", TEXT("left_foot.tip", "B")),
                   "left_foot.tip: \"B\" needs two bones");
    assert_refused(s, scene_try_set(s, "full_body_ik", {"left_foot", SINEW_NONE}),
                   "no humanoid limb");
}

static void
straight_knees_bend_forward_and_elbows_backward_whichever_way_the_rig_faces(void **state)
{
    scene *s = *state;
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scene_add(s, "full_body_ik", VECTOR("left_foot.target", -0.1, 0.3, -0.1),
              VECTOR("right_foot.target", 0.1, 0.3, 0.1), VECTOR("left_hand.target", -0.6, 1.45, 0),
              VECTOR("right_hand.target", 0.6, 1.45, 0.05));
    scene_step(s, 1);
    assert_true(scene_origin(s, "LeftLowerLeg").z < -0.2f);
    assert_true(scene_origin(s, "RightLowerLeg").z < -0.2f);
    assert_true(scene_origin(s, "LeftLowerArm").z > 0.15f);
    assert_true(scene_origin(s, "RightLowerArm").z > 0.15f);
}

/* Degrees between a limb's hinge, along its root's axes, and the axis that it bends about. */
static double off_hinge(scene *s, const char *root, const char *middle, const char *end,
                        sinew_vec3 hinge)
{
    sinew_vec3 upper = sinew_vec3_sub(scene_origin(s, middle), scene_origin(s, root));
    sinew_vec3 lower = sinew_vec3_sub(scene_origin(s, end), scene_origin(s, middle));
    return DEGREES(
        (double)sinew_vec3_angle(scene_pointing(s, root, hinge), sinew_vec3_cross(upper, lower)));
}

static void knees_and_elbows_bend_on_their_hinges_wherever_the_pole_is(void **state)
{
    (void)state;
    for (int i = 0; i < 3 * 9; i++) {
        scene *s = scene_create();
        scene_add(s, "full_body_ik", VECTOR("left_foot.target", 0.4, 0.6, 0.15),
                  VECTOR("left_hand.target", 0.3, 1.3, 0.1));
        double way = RADIANS(45 * (i % 9));
        if (i % 9 < 8) {
            scene_append(s, (sinew_value)SINEW_VECTOR(2 * sin(way), 0.6, 2 * cos(way)),
                         "left_foot.pole");
            scene_append(s, (sinew_value)SINEW_VECTOR(1, 1.4 + sin(way), cos(way)),
                         "left_hand.pole");
        }
        /* Straight, bent, and knock-kneed. */
        const sinew_quat knees[] = {turn_about(1, 0, 0, 0), turn_about(1, 0, 0, 50),
                                    turn_about(0, 0, 1, 4)};
        scene_input(s, "LeftLowerLeg")->rotation = knees[i / 9];
        scene_input(s, "LeftUpperLeg")->rotation = turn_about(1, 2, 0, 15 * (i % 3));
        scene_step(s, 1);
        assert_vector(scene_origin(s, "LeftFoot"), 0.4, 0.6, 0.15, 1e-5);
        assert_near(off_hinge(s, "LeftUpperLeg", "LeftLowerLeg", "LeftFoot", sinew_axis(0)), 0,
                    i / 9 == 2 ? 4 : 0.01);
        assert_near(off_hinge(s, "LeftUpperArm", "LeftLowerArm", "LeftHand", sinew_direction(3)), 0,
                    0.01);
        scene_destroy(s);
    }
}

static void a_limb_that_is_at_its_target_keeps_its_pose(void **state)
{
    scene *s = *state;
    scene_add_bone(s, "Goal", "LeftFoot", (sinew_vec3){0, 0, 0});
    scene_add(s, "full_body_ik", TEXT("left_foot.target_bone", "Goal"));
    for (int degrees = 5; degrees < 170; degrees += 20) {
        scene_input(s, "LeftLowerLeg")->rotation = turn_about(1, 0, 1, degrees);
        scene_step(s, 1);
        assert_near(scene_angle(s, "LeftUpperLeg"), 0, 0.05);
        assert_near(scene_angle(s, "LeftLowerLeg"), degrees, 0.05);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_limb_reaches_its_own_kind_of_target),
        SCENE_TEST(a_weight_blends_one_limb),
        SCENE_TEST(a_target_on_another_limb_is_read_before_that_moves),
        SCENE_TEST(a_rig_without_limbs_needs_tips),
        SCENE_TEST(straight_knees_bend_forward_and_elbows_backward_whichever_way_the_rig_faces),
        cmocka_unit_test(knees_and_elbows_bend_on_their_hinges_wherever_the_pole_is),
        SCENE_TEST(a_limb_that_is_at_its_target_keeps_its_pose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
