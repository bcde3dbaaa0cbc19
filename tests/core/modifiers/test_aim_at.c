#include "scene.h"

#define SPINE                                                                                      \
    TEXT("aim_bone", "Head"), TEXT("support_bones.0", "Chest"), TEXT("support_bones.1", "Spine")

static const sinew_vec3 ahead = {0, 0, 1};

static double miss(scene *s, sinew_vec3 target)
{
    sinew_vec3 sight = sinew_vec3_unit(sinew_vec3_sub(target, scene_origin(s, "Head")));
    return distance_between(scene_pointing(s, "Head", ahead), sight);
}

static void the_bones_share_the_turn_equally(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_at", SPINE, VECTOR("target", sqrt(3), 1.6, 1), NUMBER("smoothing", 0));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Spine"), 20, 1e-3);
    assert_near(scene_angle(s, "Chest"), 20, 1e-3);
    assert_near(scene_angle(s, "Head"), 20, 1e-3);

    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "aim_at", "limit", gizmos), 4);
    assert_near(gizmos[0].to.z, 0, 1e-6);
}

static void it_aims_true_under_uneven_and_mirrored_scales(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_at", SPINE, VECTOR("target", 9, 5, 7), NUMBER("smoothing", 0));
    scene_add_bone(s, "Muzzle", "Head", ahead);
    s->root = (sinew_placement){{5, 1, 2}, turn_about(0, 1, 0.1, 30), {-2, 3, 2}};
    scene_input(s, "Spine")->scale = (sinew_vec3){1.4f, 0.8f, 1};
    scene_step(s, 1);
    sinew_vec3 head = scene_origin(s, "Head");
    sinew_vec3 barrel = sinew_vec3_unit(sinew_vec3_sub(scene_origin(s, "Muzzle"), head));
    sinew_vec3 sight = sinew_vec3_unit(sinew_vec3_sub((sinew_vec3){9, 5, 7}, head));
    assert_near(distance_between(barrel, sight), 0, 1e-5);
}

static void the_aim_fades_in_and_is_cancelled_beyond_each_maximum(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_at", TEXT("aim_bone", "Head"), VECTOR("target", 1, 1.6, 1));
    scene_step(s, 6);
    assert_near(scene_angle(s, "Head"), 45 * (1 - exp(-1)), 1e-3);

    const sinew_setting cancels[] = {
        VECTOR("target", 1, 1.6, -0.1), VECTOR("target", 0, 4, 1), VECTOR("target", 15, 1.6, 15),
        {"target", SINEW_NONE},         BOOL("enabled", false),
    };
    for (size_t i = 0; i < COUNT(cancels); i++) {
        scene_set(s, "aim_at", VECTOR("target", -1, 2, 1));
        scene_step(s, 120);
        assert_near(miss(s, (sinew_vec3){-1, 2, 1}), 0, 1e-5);
        scene_set(s, "aim_at", cancels[i]);
        scene_step(s, 6);
        assert_near(scene_number(s, "aim_at", "gate"), exp(-1), 1e-5);
        scene_step(s, 60);
        assert_near(scene_angle(s, "Head"), 0, 0);
    }
}

static void the_point_lags_its_target_but_not_the_characters_motion(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_at", SPINE, VECTOR("target", 0, 2, 5));
    scene_step(s, 120);
    s->root = (sinew_placement){{1, 0, 1}, turn_about(0, 1, 0, 30), {1, 1, 1}};
    scene_step(s, 1);
    assert_near(miss(s, (sinew_vec3){0, 2, 5}), 0, 1e-5);

    scene_set(s, "aim_at", VECTOR("target", 2, 2, 5));
    scene_step(s, 6);
    assert_near(miss(s, (sinew_vec3){(float)(2 * (1 - exp(-1))), 2, 5}), 0, 1e-5);
}

static void forward_is_the_way_that_the_rest_pose_faces(void **state)
{
    scene *s = *state;
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scene_add(s, "aim_at", SPINE, VECTOR("target", 1, 1, -3), NUMBER("smoothing", 0));
    scene_step(s, 1);
    assert_near(miss(s, (sinew_vec3){1, 1, -3}), 0, 1e-5);
}

static void a_target_on_the_bone_leaves_the_pose(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_at", TEXT("aim_bone", "Hips"), VECTOR("target", 0, 1, 0));
    scene_step(s, 10);
    assert_near(scene_angle(s, "Hips"), 0, 0);
}

static void supports_must_carry_the_aim_bone_once_each(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_at", SPINE);
    assert_refused(s, scene_try_set(s, "aim_at", TEXT("support_bones.1", "Tail0")),
                   "support_bones.1: \"Tail0\" is not an ancestor");
    assert_refused(s, scene_try_set(s, "aim_at", TEXT("support_bones.1", "Chest")),
                   "support_bones.1: \"Chest\" is named twice");
}

static void a_cancelled_aim_fades_straight_back_wherever_its_target_goes(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_at", TEXT("aim_bone", "Head"), VECTOR("target", 1, 1.6, 1));
    scene_step(s, 120);
    scene_set(s, "aim_at", VECTOR("target", 0, 1.6, -8));
    for (int tick = 1; tick <= 20; tick++) {
        s->root.rotation = turn_about(0, 1, 0, -3 * tick);
        scene_step(s, 1);
        assert_near(scene_angle(s, "Head"), 45 * exp(-tick / 6.0), 1e-3);
    }
}

static void the_forward_axis_may_be_a_word(void **state)
{
    scene *s = *state;
    scene_add(s, "aim_at", TEXT("aim_bone", "Head"), TEXT("forward_axis", "+y"),
              VECTOR("target", 0, 1.6, 5), NUMBER("smoothing", 0));
    scene_step(s, 1);
    assert_vector(scene_pointing(s, "Head", sinew_axis(1)), 0, 0, 1, 1e-6);
    scene_set(s, "aim_at", TEXT("forward_axis", "-x"));
    scene_step(s, 1);
    assert_vector(scene_pointing(s, "Head", sinew_axis(0)), 0, 0, -1, 1e-6);
    assert_refused(s, scene_try_set(s, "aim_at", TEXT("forward_axis", "up")), "must be a vector");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_bones_share_the_turn_equally),
        SCENE_TEST(it_aims_true_under_uneven_and_mirrored_scales),
        SCENE_TEST(the_aim_fades_in_and_is_cancelled_beyond_each_maximum),
        SCENE_TEST(the_point_lags_its_target_but_not_the_characters_motion),
        SCENE_TEST(forward_is_the_way_that_the_rest_pose_faces),
        SCENE_TEST(a_target_on_the_bone_leaves_the_pose),
        SCENE_TEST(supports_must_carry_the_aim_bone_once_each),
        SCENE_TEST(a_cancelled_aim_fades_straight_back_wherever_its_target_goes),
        SCENE_TEST(the_forward_axis_may_be_a_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
