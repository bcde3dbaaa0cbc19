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

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_limb_reaches_its_own_kind_of_target),
        SCENE_TEST(a_weight_blends_one_limb),
        SCENE_TEST(a_target_on_another_limb_is_read_before_that_moves),
        SCENE_TEST(a_rig_without_limbs_needs_tips),
        SCENE_TEST(straight_knees_bend_forward_and_elbows_backward_whichever_way_the_rig_faces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
