#include "scene.h"

#define TAIL TEXT("root_bone", "Tail0"), TEXT("end_bone", "Tail4")

static const char *const tail[] = {"Tail0", "Tail1", "Tail2", "Tail3", "Tail4"};

/* Degrees about the direction of a tail that runs along -z. */
static double roll_of(scene *s, const char *bone)
{
    sinew_vec3 top = scene_pointing(s, bone, (sinew_vec3){0, 1, 0});
    return DEGREES(atan2((double)top.x, (double)top.y));
}

static void joints_lie_on_a_circle_whatever_their_scale_and_tilt(void **state)
{
    scene *s = *state;
    const double radius = 0.5, handle = 0.5523 * radius;
    scene_add(s, "spline_ik", TAIL, VECTOR("points.0.position", 0, 1, -0.1),
              VECTOR("points.0.out", 0, 0, -handle),
              VECTOR("points.1.position", radius, 1, -0.1 - radius),
              VECTOR("points.1.in", -handle, 0, 0), NUMBER("points.1.tilt", 120));
    for (int scaled = 0; scaled < 2; scaled++) {
        scene_input(s, "Tail1")->scale =
            scaled ? (sinew_vec3){-1.5f, 1, 1.2f} : (sinew_vec3){1, 1, 1};
        scene_step(s, 1);
        for (size_t i = 1; i < COUNT(tail); i++) {
            sinew_vec3 joint = scene_origin(s, tail[i]);
            assert_near(distance_between(joint, (sinew_vec3){0.5f, 1, -0.1f}), radius, 1e-3);
            assert_near(joint.y, 1, 1e-6);
            assert_true(joint.x > scene_origin(s, tail[i - 1]).x);
        }
    }
}

static void bones_aim_at_the_start_and_run_on_past_the_end_under_any_root(void **state)
{
    scene *s = *state;
    scene_add(s, "spline_ik", TAIL, VECTOR("points.0.position", 0, 2.4, 0.2),
              VECTOR("points.1.position", 0.1, 2.4, 0.2));
    s->root = (sinew_placement){{0, 0, 0}, turn_about(0, 1, 0, 180), {-2, 2, 2}};
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Tail1"), 0, 2.2, 0.2, 1e-5);
    assert_vector(scene_origin(s, "Tail2"), 0, 2.4, 0.2, 1e-5);
    assert_vector(scene_origin(s, "Tail4"), 0.4, 2.4, 0.2, 1e-4);
}

static void without_handles_the_curve_passes_its_points_smoothly(void **state)
{
    scene *s = *state;
    scene_add(s, "spline_ik", TAIL, VECTOR("points.0.position", 0, 1, -0.1),
              VECTOR("points.1.position", 0.06, 1, -0.18), NUMBER("points.2.tilt", 0),
              VECTOR("points.3.position", 0, 1, -0.26));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Tail1"), 0.06, 1, -0.18, 1e-5);
    assert_vector(scene_origin(s, "Tail2"), 0, 1, -0.26, 1e-5);

    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "spline_ik", "handle", gizmos), 3);
    scene_gizmos(s, "spline_ik", "target", gizmos);
    sinew_gizmo *at_top = &gizmos[15];
    assert_near((at_top->to.x - at_top->from.x) / (at_top->to.z - at_top->from.z), 0, 0.1);
}

static void tilt_rolls_the_bones_and_fades_off_the_curve(void **state)
{
    scene *s = *state;
    scene_add(s, "spline_ik", TAIL, VECTOR("points.0.position", 0, 1, -0.25),
              NUMBER("points.0.tilt", 20), VECTOR("points.1.position", 0, 1, -0.35),
              NUMBER("points.1.tilt", 60));
    const double table[][5] = {
        {1, 10, 40, 30, 0}, {2, 40.0 / 3, 40, 40, 20}, {0, 20, 40, 60, 60}, {-1, 0, 40, 0, 0}};
    for (size_t i = 0; i < COUNT(table); i++) {
        scene_set(s, "spline_ik", NUMBER("tilt_fade_in", table[i][0]),
                  NUMBER("tilt_fade_out", table[i][0]));
        scene_step(s, 1);
        for (size_t k = 0; k < 4; k++) {
            assert_near(roll_of(s, tail[k]), table[i][k + 1], 0.01);
        }
    }
    scene_set(s, "spline_ik", BOOL("tilt_enabled", false));
    scene_step(s, 1);
    assert_near(roll_of(s, "Tail1"), 0, 0);
}

static void a_curve_of_no_length_or_a_flat_chain_keeps_the_pose(void **state)
{
    scene *s = *state;
    scene_add(s, "spline_ik", TAIL, VECTOR("points.0.position", 1, 1, 1),
              VECTOR("points.1.position", 1, 1, 1));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 0, 0);

    scene_set(s, "spline_ik", VECTOR("points.1.position", 1e12, 1, 1));
    scene_input(s, "Hips")->scale.y = 0;
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0"), 0, 0);
    assert_refused(s, scene_try_set(s, "spline_ik", TEXT("end_bone", "Hips")), "end_bone: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(joints_lie_on_a_circle_whatever_their_scale_and_tilt),
        SCENE_TEST(bones_aim_at_the_start_and_run_on_past_the_end_under_any_root),
        SCENE_TEST(without_handles_the_curve_passes_its_points_smoothly),
        SCENE_TEST(tilt_rolls_the_bones_and_fades_off_the_curve),
        SCENE_TEST(a_curve_of_no_length_or_a_flat_chain_keeps_the_pose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
