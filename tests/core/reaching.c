#include "reaching.h"

static const char *const tail[] = {"Tail0", "Tail1", "Tail2", "Tail3"};

static const char *type_of(const scene *s)
{
    return s->stack[0].type;
}

static void append(scene *s, const sinew_setting *settings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        scene_append(s, settings[i].value, "%s", settings[i].path);
    }
}

void reach_with_tail(scene *s, double x, double y, double z)
{
    append(s, SETTINGS(TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4"),
                       VECTOR("target", x, y, z)));
}

static void arrives_from_any_side_and_on_its_own_line(void **state)
{
    scene *s = *state;
    reach_with_tail(s, 0, 0, 0);
    const double targets[][3] = {{0.2, 1.1, -0.3}, {-0.1, 0.8, 0.1}, {0, 1, -0.43},
                                 {0, 1, -0.33},    {0, 1, -0.22},    {0, 1, 0.15}};
    for (size_t i = 0; i < COUNT(targets); i++) {
        const double *t = targets[i];
        scene_send(s, RESET, .reset = {type_of(s)});
        scene_set(s, type_of(s), VECTOR("target", t[0], t[1], t[2]));
        scene_step(s, 90);
        assert_vector(scene_origin(s, "Tail4"), t[0], t[1], t[2], 0.00101);
        assert_true(scene_number(s, type_of(s), "distance") <= 0.00101);
    }
}

static void arrives_under_uneven_and_mirrored_scales_far_out(void **state)
{
    scene *s = *state;
    append(s, SETTINGS(TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4"),
                       TEXT("target_bone", "Goal")));
    scene_add_bone(s, "Goal", "Hips", (sinew_vec3){0.15f, 0.2f, -0.2f});
    scene_rest(s, "Hips")->scale = (sinew_vec3){-1.5f, 0.7f, 1};
    scene_rest(s, "Tail1")->scale = (sinew_vec3){1.2f, -0.8f, 1};
    s->root = (sinew_placement){{10000, 0, 0}, turn_about(1, 2, 3, 70), {2, 2, -2}};
    scene_step(s, 60);
    sinew_point tip = scene_placement(s, "Tail4").translation;
    sinew_point goal = scene_placement(s, "Goal").translation;
    assert_near(hypot(hypot(tip.x - goal.x, tip.y - goal.y), tip.z - goal.z), 0, 0.00201);
}

static void points_steadily_at_a_target_out_of_reach(void **state)
{
    scene *s = *state;
    reach_with_tail(s, 3, 5, -0.1);
    scene_step(s, 200);
    scene_set(s, type_of(s), NUMBER("max_iterations", 1));
    for (int i = 0; i < 2; i++) {
        scene_step(s, 1);
        assert_vector(scene_origin(s, "Tail4"), 0.24, 1.32, -0.1, 1e-4);
        assert_near(scene_number(s, type_of(s), "distance"), 4.6, 1e-4);
    }
}

static void a_joint_keeps_its_top_speed_at_another_tick_rate(void **state)
{
    scene *s = *state;
    s->world_def.tick_rate = 240;
    append(s, SETTINGS(TEXT("root_bone", "Ear"), TEXT("end_bone", "EarTip"),
                       VECTOR("target", 1, 1.7, 0)));
    scene_step(s, 24);
    assert_near(scene_angle(s, "Ear"), 0.1 * 60 * 4 * 2, 0.01);
}

static void a_deterministic_chain_forgets_the_last_tick(void **state)
{
    scene *s = *state;
    reach_with_tail(s, 1, 1, 0);
    append(s, SETTINGS(BOOL("deterministic", true)));
    scene_step(s, 1);
    sinew_vec3 tip = scene_origin(s, "Tail4");
    scene_step(s, 5);
    assert_near(distance_between(scene_origin(s, "Tail4"), tip), 0, 0);
    assert_true(tip.x > 0.05f);
    for (size_t i = 0; i < COUNT(tail); i++) {
        assert_true(scene_angle(s, tail[i]) < 8.001);
    }
}

static void without_a_target_the_animation_returns(void **state)
{
    scene *s = *state;
    reach_with_tail(s, 1, 1, 0);
    scene_step(s, 20);
    scene_set(s, type_of(s), {"target", SINEW_NONE});
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 0, 0);
    scene_set(s, type_of(s), VECTOR("target", 1, 1, 0));
    scene_step(s, 1);
    assert_true(scene_angle(s, "Tail0") < 8.001);
}

static void cones_hold_every_joint(void **state)
{
    scene *s = *state;
    reach_with_tail(s, 5, 1, 2);
    for (size_t i = 0; i < COUNT(tail); i++) {
        scene_append(s, (sinew_value)SINEW_TEXT(tail[i]), "joints.%zu.bone", i);
        scene_append(s, (sinew_value)SINEW_NUMBER(30), "joints.%zu.cone.angle", i);
    }
    scene_step(s, 60);
    for (size_t i = 0; i < COUNT(tail); i++) {
        assert_near(scene_angle(s, tail[i]), 15, 1e-3);
    }
    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, type_of(s), "limit", gizmos), 4);
    assert_near(gizmos[0].angle, 15, 0);
    assert_int_equal(scene_gizmos(s, type_of(s), "chain", gizmos), 4);
}

static void a_straight_knee_bends_the_one_way_that_it_can(void **state)
{
    scene *s = *state;
    sinew_quat back = turn_about(1, 0, 0, 75);
    append(s, SETTINGS(TEXT("root_bone", "LeftUpperLeg"), TEXT("end_bone", "LeftFoot"),
                       VECTOR("target", 0.1, 0.35, 0), TEXT("joints.0.bone", "LeftLowerLeg"),
                       TEXT("joints.0.rotation_axis", "x"), NUMBER("joints.0.cone.angle", 150),
                       QUAT("joints.0.cone.rotation_offset", back)));
    scene_step(s, 90);
    double cosine = (0.6 * 0.6 - 0.45 * 0.45 - 0.4 * 0.4) / (2 * 0.45 * 0.4);
    sinew_quat bend = turn_about(1, 0, 0, DEGREES(acos(cosine)));
    assert_near(degrees_between(scene_local(s, "LeftLowerLeg").rotation, bend), 0, 0.3);
    assert_vector(scene_origin(s, "LeftFoot"), 0.1, 0.35, 0, 0.00101);
}

static void an_arm_of_hinges_arrives_and_stays_on_them(void **state)
{
    scene *s = *state;
    reach_with_tail(s, 0.15, 1.15, -0.35);
    for (size_t i = 0; i < COUNT(tail); i++) {
        scene_append(s, (sinew_value)SINEW_TEXT(tail[i]), "joints.%zu.bone", i);
        scene_append(s, (sinew_value)SINEW_TEXT(i ? "custom" : "y"), "joints.%zu.rotation_axis", i);
    }
    scene_step(s, 90);
    assert_vector(scene_origin(s, "Tail4"), 0.15, 1.15, -0.35, 0.00101);
    for (size_t i = 0; i < COUNT(tail); i++) {
        sinew_quat q = scene_local(s, tail[i]).rotation;
        assert_near(hypot((double)(i ? q.y : q.x), (double)q.z), 0, 1e-6);
    }
}

static void an_extension_arrives_past_a_bone_of_no_length(void **state)
{
    scene *s = *state;
    scene_rest(s, "Tail2")->translation.z = 0;
    append(s, SETTINGS(TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail3"),
                       BOOL("extend_end_bone", true), NUMBER("end_bone_length", 0.1),
                       VECTOR("target", 0.1, 1.1, -0.3)));
    scene_step(s, 60);
    assert_vector(scene_origin(s, "Tail4"), 0.1, 1.1, -0.3, 0.00101);
}

static void it_recovers_from_flat_bones_and_wild_targets(void **state)
{
    scene *s = *state;
    reach_with_tail(s, 0, 1, -0.1);
    const float scales[] = {1, 0, 1e-20f, 1e6f};
    for (size_t i = 0; i < 2 * COUNT(scales); i++) {
        scene_input(s, "Hips")->scale.y = scene_input(s, "Tail1")->scale.z = scales[i / 2];
        scene_set(s, type_of(s), VECTOR("target", i % 2 ? 1e12 : 0, 1, -0.1));
        scene_step(s, 5);
        assert_true(isfinite(scene_number(s, type_of(s), "distance")));
    }
    scene_input(s, "Hips")->scale.y = scene_input(s, "Tail1")->scale.z = 1;
    scene_set(s, type_of(s), VECTOR("target", 0.1, 1.2, -0.2));
    scene_step(s, 90);
    assert_vector(scene_origin(s, "Tail4"), 0.1, 1.2, -0.2, 0.00101);
}

static void bad_chains_and_joints_are_refused(void **state)
{
    scene *s = *state;
    reach_with_tail(s, 0, 0, 0);
    assert_refused(s, scene_try_set(s, type_of(s), TEXT("end_bone", "Head")),
                   "end_bone: \"Head\" does not hang below \"Tail0\"");
    assert_refused(s, scene_try_set(s, type_of(s), TEXT("end_bone", "Tail0")),
                   "end_bone: makes too short a chain: at least 1");
    assert_refused(s, scene_try_set(s, type_of(s), TEXT("joints.0.bone", "Tail4")),
                   "joints.0.bone: \"Tail4\" is not a bone that the chain turns");
    assert_refused(s,
                   scene_try_set(s, type_of(s), TEXT("joints.0.bone", "Tail1"),
                                 TEXT("joints.1.bone", "Tail1")),
                   "joints.1.bone: \"Tail1\" is named twice");
}

/* The state comes in as the type's name. */
static int set_up(void **state)
{
    const char *type = *state;
    *state = scene_create();
    scene_add_settings(*state, type, NULL, 0);
    return 0;
}

#define REACHING_TEST(test)                                                                        \
    cmocka_unit_test_prestate_setup_teardown(test, set_up, scene_tear_down, (void *)type)

int run_reaching_tests(const char *type)
{
    const struct CMUnitTest tests[] = {
        REACHING_TEST(arrives_from_any_side_and_on_its_own_line),
        REACHING_TEST(arrives_under_uneven_and_mirrored_scales_far_out),
        REACHING_TEST(points_steadily_at_a_target_out_of_reach),
        REACHING_TEST(a_joint_keeps_its_top_speed_at_another_tick_rate),
        REACHING_TEST(a_deterministic_chain_forgets_the_last_tick),
        REACHING_TEST(without_a_target_the_animation_returns),
        REACHING_TEST(cones_hold_every_joint),
        REACHING_TEST(a_straight_knee_bends_the_one_way_that_it_can),
        REACHING_TEST(an_arm_of_hinges_arrives_and_stays_on_them),
        REACHING_TEST(an_extension_arrives_past_a_bone_of_no_length),
        REACHING_TEST(it_recovers_from_flat_bones_and_wild_targets),
        REACHING_TEST(bad_chains_and_joints_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
