#include "motion_checks.h"

static const sinew_vec3 ahead = {0, 0, 1};

static double heading(scene *s, const char *bone)
{
    sinew_vec3 facing = scene_pointing(s, bone, ahead);
    return DEGREES(atan2((double)facing.x, (double)facing.z));
}

static void add_turning(scene *s)
{
    scene_add(s, "look", BOOL("use_yaw_turn_angle", true));
}

static void assert_notice(scene *s, const char *name, double degrees)
{
    const sinew_output *output = scene_output(s);
    assert_int_equal(output->notice_count, 1);
    assert_string_equal(output->notices[0].name, name);
    assert_near(output->notices[0].value, degrees, 1e-3);
}

static void the_head_ends_on_the_aim_under_a_turned_and_mirrored_root(void **state)
{
    scene *s = *state;
    scene_add(s, "look", NUMBER("pitch", 30), NUMBER("yaw", 360 + 100), NUMBER("roll", 20));
    s->root = (sinew_placement){{5, 0, 2}, turn_about(0, 1, 0, 40), {-2, 2, 2}};
    scene_step(s, 1);
    double level = cos(RADIANS(30));
    assert_vector(scene_pointing(s, "Head", ahead), level * sin(RADIANS(100)), -0.5,
                  level * cos(RADIANS(100)), 1e-5);
    assert_near(scene_pointing(s, "Head", sinew_axis(0)).y, level * sin(RADIANS(20)), 1e-5);
    assert_near(heading(s, "Hips"), 40, 1e-3);
}

static void bones_without_an_angle_share_what_is_left(void **state)
{
    scene *s = *state;
    scene_add(s, "look", NUMBER("yaw", 45), TEXT("yaw_bones.0.bone", "Spine"),
              NUMBER("yaw_bones.0.angle", 50), TEXT("yaw_bones.1.bone", "Neck"),
              TEXT("yaw_bones.2.bone", "Head"));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Spine"), 25, 1e-3);
    assert_near(scene_angle(s, "Chest"), 0, 0);
    assert_near(scene_angle(s, "Head"), 10, 1e-3);
    scene_set(s, "look", NUMBER("yaw", -150), NUMBER("yaw_bones.0.angle", 10));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 40, 1e-3);
    assert_near(heading(s, "Head"), -90, 1e-3);
}

static void an_empty_list_turns_nothing_and_no_yaw_means_straight_ahead(void **state)
{
    scene *s = *state;
    scene_add(s, "look", NUMBER("pitch", 40), {"pitch_bones", SINEW_LIST});
    s->root.rotation = turn_about(0, 1, 0, 70);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 0, 0);
}

static void a_rig_that_faces_backward_still_looks_down(void **state)
{
    scene *s = *state;
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scene_add(s, "look", NUMBER("pitch", 30), NUMBER("yaw", 180));
    scene_step(s, 1);
    assert_vector(scene_pointing(s, "Head", ahead), 0, -0.5, -cos(RADIANS(30)), 1e-5);
}

static void deltas_add_up_alike_at_any_tick_rate_and_in_a_mirror(void **state)
{
    (void)state;
    for (uint32_t rate = 30; rate <= 240; rate *= 2) {
        scene *s = scene_create();
        s->world_def.tick_rate = rate;
        scene_add(s, "look", NUMBER("yaw", 2), BOOL("use_yaw_as_delta", true));
        s->root.scale.x = rate == 120 ? -1 : 1;
        for (uint32_t tick = 0; tick < rate / 2; tick++) {
            s->root.rotation = turn_about(0, 1, 0, 10 + 50.0 * tick / rate);
            scene_step(s, 1);
        }
        assert_near(heading(s, "Head"), 70, 0.01);
        scene_destroy(s);
    }
}

static void the_feet_stay_put_until_the_threshold_and_then_turn(void **state)
{
    scene *s = *state;
    scene_rest(s, "Root")->translation.z = 0.2f;
    add_turning(s);
    scene_step(s, 1);
    s->root.rotation = turn_about(0, 1, 0, 60);
    scene_step(s, 1);
    assert_int_equal(scene_output(s)->notice_count, 0);
    assert_vector(scene_origin(s, "LeftToes"), 0.1, 0, 0.35, 1e-5);
    assert_near(heading(s, "Head"), 60, 1e-3);
    assert_near(scene_number(s, "look", "yaw_offset"), 60, 1e-3);

    s->root.rotation = turn_about(0, 1, 0, 80);
    scene_step(s, 1);
    assert_notice(s, "turn_left", 80);
    for (int tick = 2; tick <= 30; tick++) {
        scene_step(s, 1);
        assert_int_equal(scene_output(s)->notice_count, 0);
        assert_near(heading(s, "Hips"), 40 * (1 - cos(RADIANS(180) * fmin(tick / 24.0, 1))), 1e-3);
        assert_near(heading(s, "Head"), 80, 1e-3);
    }
}

static void an_aim_turns_the_body_when_the_root_stays(void **state)
{
    scene *s = *state;
    scene_add(s, "look", BOOL("use_yaw_turn_angle", true), NUMBER("yaw", -120),
              NUMBER("turn_time", 0));
    scene_step(s, 1);
    assert_notice(s, "turn_right", 120);
    assert_near(heading(s, "Hips"), -120, 1e-3);
    scene_set(s, "look", NUMBER("yaw", 160));
    scene_step(s, 1);
    assert_notice(s, "turn_right", 80);
    assert_near(heading(s, "Hips"), 160, 1e-3);
}

static void while_moving_the_body_eases_to_the_aim(void **state)
{
    scene *s = *state;
    add_turning(s);
    scene_step(s, 1);
    s->root.rotation = turn_about(0, 1, 0, 85);
    for (int tick = 0; tick < 6; tick++) {
        s->root.translation.x += 0.01;
        scene_step(s, 1);
        assert_int_equal(scene_output(s)->notice_count, 0);
    }
    assert_near(heading(s, "Hips"), 85 * (1 - exp(-1)), 1e-3);
    scene_set(s, "look", BOOL("moving", false));
    s->root.translation.x += 0.01;
    scene_step(s, 1);
    assert_near(heading(s, "Hips"), 85 * (1 - exp(-1)), 1e-3);
}

static void it_turns_alike_on_any_path(void **state)
{
    (void)state;
    assert_same_on_any_path(add_turning, "Head");
    assert_recovers_from_rough_motion(add_turning, "Head");
}

static void a_rig_without_a_spine_must_list_bones(void **state)
{
    scene *s = *state;
    s->rig.bone_count = 2;
    s->rig.humanoid_count = 0;
    add_turning(s);
    assert_refused(s, scene_try_start(s), "look.yaw_bones: is required");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(the_head_ends_on_the_aim_under_a_turned_and_mirrored_root),
        SCENE_TEST(bones_without_an_angle_share_what_is_left),
        SCENE_TEST(an_empty_list_turns_nothing_and_no_yaw_means_straight_ahead),
        SCENE_TEST(a_rig_that_faces_backward_still_looks_down),
        cmocka_unit_test(deltas_add_up_alike_at_any_tick_rate_and_in_a_mirror),
        SCENE_TEST(the_feet_stay_put_until_the_threshold_and_then_turn),
        SCENE_TEST(an_aim_turns_the_body_when_the_root_stays),
        SCENE_TEST(while_moving_the_body_eases_to_the_aim),
        cmocka_unit_test(it_turns_alike_on_any_path),
        SCENE_TEST(a_rig_without_a_spine_must_list_bones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
