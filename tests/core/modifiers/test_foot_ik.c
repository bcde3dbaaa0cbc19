#include "scene.h"

#define FEET TEXT("feet.0.bone", "LeftFootProxy"), TEXT("feet.1.bone", "RightFootProxy")

static const sinew_vec3 up = {0, 1, 0};

static void legs_stand_on_a_stair_under_any_root(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, 7.3, 0),
              VECTOR("feet.1.ground_point", 0, 6.6, 0), NUMBER("interp_speed", 0));
    scene_add(s, "full_body_ik", TEXT("left_foot.target_bone", "LeftFootProxy"),
              TEXT("right_foot.target_bone", "RightFootProxy"));
    s->root = (sinew_placement){{3, 7, 0}, turn_about(0, 1, 0, 90), {-2, 2, 2}};
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftFoot"), 3, 7.5, 0.2, 1e-5);
    assert_vector(scene_origin(s, "RightFoot"), 3, 6.8, -0.2, 1e-5);
    assert_near(scene_origin(s, "Hips").y, 8.6, 1e-5);
    assert_near(scene_number(s, "foot_ik", "pelvis_drop"), 0.2, 1e-6);

    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "foot_ik", "collider", gizmos), 2);
    assert_near(gizmos[1].from.y, 6.6, 1e-6);
}

static void a_foot_eases_down_and_back_when_the_ground_is_lost(void **state)
{
    scene *s = *state;
    s->world_def.tick_rate = 120;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, -9, 0));
    scene_step(s, 12);
    double drop = 0.5 * (1 - exp(-1));
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.1 - drop, 1e-6);
    assert_near(scene_origin(s, "Hips").y, 1 - drop, 1e-6);

    scene_set(s, "foot_ik", {"feet.0.ground_point", SINEW_NONE});
    scene_step(s, 12);
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.1 - drop / exp(1), 1e-6);
    scene_step(s, 300);
    assert_near(scene_local(s, "Hips").translation.y, 1, 0);
}

static void a_foot_never_sinks_into_a_step_but_keeps_its_swing(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, 0.2, 0),
              VECTOR("feet.1.ground_point", 0, 0.2, 0));
    scene_input(s, "RightFootProxy")->translation.y = 0.4f;
    scene_step(s, 1);
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.3, 1e-6);
    scene_step(s, 120);
    assert_near(scene_origin(s, "RightFootProxy").y, 0.6, 1e-5);
    assert_near(scene_origin(s, "Hips").y, 1, 0);
}

static void a_foot_tilts_to_the_slope_up_to_a_limit_and_stays_as_the_body_turns(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, 0, 0),
              VECTOR("feet.0.ground_normal", 3, 4, 0), VECTOR("feet.1.ground_point", 0, 0, 0),
              VECTOR("feet.1.ground_normal", 0, 0.1, 1));
    scene_step(s, 120);
    s->root.rotation = turn_about(0, 1, 0, 100);
    scene_step(s, 1);
    assert_vector(scene_pointing(s, "LeftFootProxy", up), 0.6, 0.8, 0, 1e-5);
    assert_vector(scene_pointing(s, "RightFootProxy", up), 0, sqrt(0.5), sqrt(0.5), 1e-5);

    scene_set(s, "foot_ik", VECTOR("feet.0.ground_normal", 0, 0, 0), NUMBER("interp_speed", 0));
    scene_step(s, 1);
    assert_near(scene_angle(s, "LeftFootProxy"), 0, 0);
}

static void a_sole_lies_on_the_slope_under_a_stretched_root(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, 0, 0),
              VECTOR("feet.0.ground_normal", 3, 4, 0), NUMBER("interp_speed", 0));
    scene_add_bone(s, "Edge", "LeftFootProxy", (sinew_vec3){1, 0, 0});
    s->root.scale = (sinew_vec3){-1, 2, 1};
    scene_step(s, 1);
    sinew_vec3 sole = sinew_vec3_sub(scene_origin(s, "Edge"), scene_origin(s, "LeftFootProxy"));
    assert_near(3 * sole.x + 4 * sole.y, 0, 1e-5);
}

static void a_proxy_below_the_pelvis_does_not_sink_twice(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", TEXT("feet.0.bone", "LeftFoot"), TEXT("feet.1.bone", "RightFoot"),
              VECTOR("feet.0.ground_point", 0, -0.2, 0), NUMBER("interp_speed", 0));
    scene_step(s, 1);
    assert_near(scene_origin(s, "LeftFoot").y, -0.1, 1e-6);
    assert_near(scene_origin(s, "RightFoot").y, 0.1, 1e-6);
}

static void feet_that_carry_each_other_or_the_pelvis_are_refused(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET);
    assert_refused(s, scene_try_set(s, "foot_ik", TEXT("feet.1.bone", "Root")),
                   "feet.1.bone: \"Root\" carries the pelvis");
    assert_refused(s, scene_try_set(s, "foot_ik", TEXT("feet.1.bone", "LeftFootProxy")),
                   "feet.1.bone: \"LeftFootProxy\" is, carries or rides");
}

static void the_settings_of_the_games_cast_are_kept_and_drawn(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0.1, 0.2, 0),
              NUMBER("foot_radius", 0.25), NUMBER("layer_mask", INT32_MAX));
    scene_step(s, 120);
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.3, 1e-6);
    assert_near(scene_number(s, "foot_ik", "layer_mask"), INT32_MAX, 0);
    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "foot_ik", "limit", gizmos), 1);
    assert_near(gizmos[0].from.y, 0.45, 1e-6);
    assert_near(gizmos[0].radius, 0.25, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(legs_stand_on_a_stair_under_any_root),
        SCENE_TEST(a_foot_eases_down_and_back_when_the_ground_is_lost),
        SCENE_TEST(a_foot_never_sinks_into_a_step_but_keeps_its_swing),
        SCENE_TEST(a_foot_tilts_to_the_slope_up_to_a_limit_and_stays_as_the_body_turns),
        SCENE_TEST(a_sole_lies_on_the_slope_under_a_stretched_root),
        SCENE_TEST(a_proxy_below_the_pelvis_does_not_sink_twice),
        SCENE_TEST(feet_that_carry_each_other_or_the_pelvis_are_refused),
        SCENE_TEST(the_settings_of_the_games_cast_are_kept_and_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
