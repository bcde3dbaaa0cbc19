#include "motion_checks.h"

static const sinew_vec3 back = {0, 0, -1};

static void add_tail(scene *s)
{
    scene_add(s, "spring_tree", TEXT("root", "Tail0"));
}

static double yaw_of(scene *s, const char *bone)
{
    sinew_vec3 facing = scene_pointing(s, bone, sinew_axis(2));
    return DEGREES(atan2((double)facing.x, (double)facing.z));
}

/* x'' + drag x' + force x = 0 from (x, rate), by many small steps. */
static double integrated(double force, double drag, double x, double rate, double seconds)
{
    const int steps = 400000;
    for (int i = 0; i < steps; i++) {
        rate -= (force * x + drag * rate) * seconds / steps;
        x += rate * seconds / steps;
    }
    return x;
}

static void a_bone_follows_the_damped_oscillator_at_any_damping(void **state)
{
    (void)state;
    const double springs[][2] = {{150, 12},  {100, 20}, {100, 20.001},
                                 {150, 200}, {900, 0},  {0.001, 5}};
    for (size_t i = 0; i < COUNT(springs); i++) {
        double wanted = 40 + integrated(springs[i][0], springs[i][1], -40, 90, 0.2);
        scene *s = scene_create();
        scene_add(s, "spring_tree", TEXT("root", "Hips"), NUMBER("force", springs[i][0]),
                  NUMBER("drag", springs[i][1]));
        scene_step(s, 1);
        s->root.rotation = turn_about(0, 1, 0, 40);
        scene_send(s, IMPULSE, .impulse = {.torque = {0, 90, 0}});
        scene_step(s, 12);
        assert_near(yaw_of(s, "Hips"), wanted, 0.002);
        scene_destroy(s);
    }
}

static double lag_in_a_steady_turn(uint32_t tick_rate)
{
    scene *s = scene_create();
    s->world_def.tick_rate = tick_rate;
    scene_add(s, "spring_tree", TEXT("root", "Hips"));
    for (uint32_t tick = 0; tick < 3 * tick_rate; tick++) {
        s->root.rotation = turn_about(0, 1, 0, 200.0 * tick / tick_rate);
        scene_step(s, 1);
    }
    double lag = scene_angle(s, "Hips");
    scene_destroy(s);
    return lag;
}

/* The goal is that of the step's end all through it, which is half a step ahead on average. */
static void a_steady_turn_is_lagged_by_drag_over_force(void **state)
{
    (void)state;
    double at_sixty = lag_in_a_steady_turn(60);
    assert_near(at_sixty, 200 * (12.0 / 150 - 0.5 / 60), 0.01);
    assert_near(lag_in_a_steady_turn(30) / at_sixty, 1, 0.01);
    assert_near(lag_in_a_steady_turn(240) / at_sixty, 1, 0.01);
}

static void run(scene *s, double speed)
{
    for (int tick = 0; tick < 300; tick++) {
        s->root.translation.x += speed / 60;
        scene_step(s, 1);
    }
}

static void on_a_straight_run_each_bone_trails_by_its_inertia(void **state)
{
    scene *s = *state;
    add_tail(s);
    run(s, 2);
    double lean = 0;
    const char *bones[] = {"Tail0", "Tail1", "Tail2", "Tail3", "Tail4"};
    for (size_t i = 0; i < COUNT(bones); i++) {
        lean += 5.73 * 2 * cos(RADIANS(lean));
        assert_near(yaw_of(s, bones[i]), lean, 0.002);
    }
    run(s, 50);
    assert_near(scene_angle(s, "Tail0"), 60, 0.002);
    scene_set(s, "spring_tree", BOOL("motion_inertia_enabled", false));
    run(s, 2);
    assert_near(scene_angle(s, "Tail0"), 0, 0.002);
}

static void it_trails_backward_through_mirrored_and_turned_bones(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_tree", TEXT("root", "Tail0"), TEXT("bone_orientation", "-z"));
    scene_input(s, "Hips")->scale = (sinew_vec3){1, -1, 1};
    scene_input(s, "Tail0")->scale = (sinew_vec3){2, 2, -2};
    scene_input(s, "Tail1")->rotation = turn_about(1, 0, 1, 50);
    run(s, 0);
    assert_near(scene_angle(s, "Tail1"), 50, 0.002);
    run(s, 2);
    assert_vector(scene_pointing(s, "Tail0", back), -sin(RADIANS(11.46)), 0, cos(RADIANS(11.46)),
                  1e-4);
}

static void branches_swing_but_excluded_ones_do_not(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_tree", TEXT("root", "Head"), TEXT("excluded_bones.0", "Hair2"));
    run(s, 1);
    assert_true(scene_angle(s, "Hair1") > 3 && scene_angle(s, "EarTip") > 3);
    assert_near(scene_angle(s, "Hair2") + scene_angle(s, "Hair3") + scene_angle(s, "Neck"), 0, 0);
    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "spring_tree", "chain", gizmos), 4);
}

static void settings_are_graded_by_depth(void **state)
{
    scene *s = *state;
    const sinew_curve_point hump[] = {{0, 0}, {0.5f, 1}, {1, 0.5f}};
    scene_add(s, "spring_tree", TEXT("root", "Tail0"), NUMBER("min_motion_inertia", 0.1),
              NUMBER("max_motion_inertia", 0.5));
    run(s, 1);
    assert_near(scene_angle(s, "Tail0"), 0.1, 0.001);
    assert_near(scene_angle(s, "Tail3"), 0.4, 0.001);
    scene_set(s, "spring_tree", CURVE("motion_inertia_curve", hump));
    run(s, 1);
    assert_near(scene_angle(s, "Tail3"), 0.1 + 0.4 * 0.75, 0.001);
    scene_set(s, "spring_tree", {"min_motion_inertia", SINEW_NONE},
              {"max_motion_inertia", SINEW_NONE}, NUMBER("motion_inertia", 0.2));
    run(s, 1);
    assert_near(scene_angle(s, "Tail3"), 0.2 * 0.75, 0.001);
}

static void force_and_drag_are_graded_too(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_tree", TEXT("root", "Tail3"), NUMBER("max_force", 0),
              NUMBER("max_drag", 0), NUMBER("min_force", 400), NUMBER("motion_inertia", 0));
    scene_send(s, IMPULSE, .impulse = {.torque = {0, 100, 0}});
    scene_step(s, 6);
    assert_near(yaw_of(s, "Tail3"), integrated(400, 12, 0, 100, 0.1), 0.001);
    assert_near(yaw_of(s, "Tail4"), 10, 0.001);
}

static void a_force_impulse_gives_the_far_end_that_speed(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_tree", TEXT("root", "Tail0"), NUMBER("force", 0.001), NUMBER("drag", 0));
    scene_send(s, IMPULSE, .impulse = {.force = {0.6f, 0, 0}});
    scene_step(s, 1);
    assert_near(scene_origin(s, "Tail4").x, 0.01, 1e-5);
}

static void an_attachable_bone_stays_on_its_point_of_a_swinging_parent(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_tree", TEXT("root", "Tail0"), TEXT("attachable_bones.0.bone", "Tail1"),
              VECTOR("attachable_bones.0.point", 0, 0, -0.25));
    scene_input(s, "Tail0")->scale = (sinew_vec3){3, 3, 3};
    scene_input(s, "Tail1")->translation.x = 1;
    run(s, 2);
    assert_vector(sinew_vec3_sub(scene_origin(s, "Tail1"), scene_origin(s, "Tail0")),
                  -0.25 * sin(RADIANS(11.46)), 0, -0.25 * cos(RADIANS(11.46)), 1e-4);
}

static void add_collapsed_tail(scene *s)
{
    const char *bones[] = {"Tail0", "Tail1", "Tail2", "Tail3", "Tail4"};
    for (size_t i = 0; i < COUNT(bones); i++) {
        scene_rest(s, bones[i])->translation = (sinew_vec3){0, 0, 0};
    }
    scene_add(s, "spring_tree", TEXT("root", "Tail0"), NUMBER("force", 1e5), NUMBER("drag", 1000));
}

static void it_swings_alike_on_any_path(void **state)
{
    (void)state;
    assert_same_on_any_path(add_tail, "Tail3");
    assert_recovers_from_rough_motion(add_tail, "Tail3");
    assert_recovers_from_rough_motion(add_collapsed_tail, "Tail3");
}

static void bones_outside_the_tree_are_refused(void **state)
{
    scene *s = *state;
    add_tail(s);
    assert_refused(s, scene_try_set(s, "spring_tree", TEXT("excluded_bones.0", "Tail0")),
                   "excluded_bones.0: must hang below \"Tail0\"");
    assert_refused(s, scene_try_set(s, "spring_tree", TEXT("attachable_bones.0.bone", "Ear")),
                   "attachable_bones.0.bone: must be a bone of the tree");
    assert_refused(s,
                   scene_try_set(s, "spring_tree", TEXT("attachable_bones.0.bone", "Tail1"),
                                 TEXT("attachable_bones.1.bone", "Tail1")),
                   "attachable_bones.1.bone: is attached twice");
}

static void an_attachable_bone_without_a_point_is_pinned_where_it_rests(void **state)
{
    scene *s = *state;
    scene_add(s, "spring_tree", TEXT("root", "Tail0"), TEXT("attachable_bones.0.bone", "Tail1"));
    scene_input(s, "Tail1")->translation.x = 1;
    run(s, 2);
    assert_vector(scene_local(s, "Tail1").translation, 0, 0, -0.1, 1e-6);
}

static void a_tree_without_any_force_is_refused(void **state)
{
    scene *s = *state;
    add_tail(s);
    assert_refused(s, scene_try_set(s, "spring_tree", NUMBER("force", 0)), "force: must be");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bone_follows_the_damped_oscillator_at_any_damping),
        cmocka_unit_test(a_steady_turn_is_lagged_by_drag_over_force),
        SCENE_TEST(on_a_straight_run_each_bone_trails_by_its_inertia),
        SCENE_TEST(it_trails_backward_through_mirrored_and_turned_bones),
        SCENE_TEST(branches_swing_but_excluded_ones_do_not),
        SCENE_TEST(settings_are_graded_by_depth),
        SCENE_TEST(force_and_drag_are_graded_too),
        SCENE_TEST(a_force_impulse_gives_the_far_end_that_speed),
        SCENE_TEST(an_attachable_bone_stays_on_its_point_of_a_swinging_parent),
        cmocka_unit_test(it_swings_alike_on_any_path),
        SCENE_TEST(bones_outside_the_tree_are_refused),
        SCENE_TEST(an_attachable_bone_without_a_point_is_pinned_where_it_rests),
        SCENE_TEST(a_tree_without_any_force_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
