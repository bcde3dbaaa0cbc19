#include "motion_checks.h"

static void add_ear(scene *s)
{
    scene_add(s, "wiggle_position", TEXT("bone", "Ear"));
}

static void an_impulse_gives_the_reference_slide(void **state)
{
    scene *s = *state;
    add_ear(s);
    scene_send(s, IMPULSE, .impulse = {.force = {0, 0, 1}});
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Ear"), 0.05, 1.7, 0.01639, 1e-5);
    scene_step(s, 4);
    assert_vector(scene_origin(s, "Ear"), 0.05, 1.7, 0.04528, 1e-5);
    scene_step(s, 5);
    assert_vector(scene_origin(s, "Ear"), 0.05, 1.7, 0.00099, 1e-5);
    assert_near(scene_angle(s, "Ear"), 0, 0);
}

static void its_limit_is_in_character_metres_under_any_bone_scale(void **state)
{
    scene *s = *state;
    scene_add(s, "wiggle_position", TEXT("bone", "Ear"), VECTOR("force_local", 30, 0, 40));
    scene_input(s, "Head")->scale = (sinew_vec3){-4, 1, 0.5f};
    scene_input(s, "Ear")->scale = (sinew_vec3){7, 7, 7};
    scene_step(s, 60);
    assert_vector(scene_origin(s, "Ear"), -0.2 - 0.06, 1.7, 0.08, 1e-5);

    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "wiggle_position", "limit", gizmos), 1);
    assert_near(gizmos[0].from.x, -0.2, 1e-5);
    assert_near(gizmos[0].radius, 0.1, 1e-6);
}

static void without_linear_scale_it_is_carried_along(void **state)
{
    scene *s = *state;
    scene_add(s, "wiggle_position", TEXT("bone", "Ear"), NUMBER("properties.linear_scale", 0));
    scene_step(s, 1);
    s->root.translation.x = 1;
    scene_step(s, 1);
    assert_near(
        distance_between(scene_local(s, "Ear").translation, scene_rest(s, "Ear")->translation), 0,
        0);
}

/* The offset after five seconds of running, under gravity. */
static sinew_vec3 settled_offset(uint32_t tick_rate)
{
    scene *s = scene_create();
    s->world_def.tick_rate = tick_rate;
    scene_add(s, "wiggle_position", TEXT("bone", "Ear"), VECTOR("properties.gravity", 0, -0.5, 0));
    for (uint32_t tick = 0; tick < 5 * tick_rate; tick++) {
        s->root.translation.z += 2.0 / tick_rate;
        scene_step(s, 1);
    }
    sinew_vec3 offset =
        sinew_vec3_sub(scene_local(s, "Ear").translation, scene_rest(s, "Ear")->translation);
    scene_destroy(s);
    return offset;
}

static void it_sags_and_trails_alike_at_any_tick_rate(void **state)
{
    (void)state;
    sinew_vec3 at_sixty = settled_offset(60);
    assert_near((double)at_sixty.y / (-0.5 * 25 / pow(RADIANS(360) * 3, 2)), 1, 0.04);
    for (uint32_t rate = 30; rate <= 240; rate *= 2) {
        sinew_vec3 offset = settled_offset(rate);
        assert_near(offset.y / at_sixty.y, 1, 0.01);
        assert_near(offset.z / at_sixty.z, 1, 0.01);
    }
}

static void it_comes_wholly_to_rest(void **state)
{
    scene *s = *state;
    add_ear(s);
    scene_input(s, "Head")->rotation = turn_about(1, 2, 3, 50);
    scene_send(s, IMPULSE, .impulse = {.force = {1, 2, 3}});
    scene_step(s, 900);
    sinew_vec3 now = scene_local(s, "Ear").translation;
    assert_memory_equal(&now, &scene_rest(s, "Ear")->translation, sizeof now);
}

static void it_slides_alike_on_any_path(void **state)
{
    (void)state;
    assert_same_on_any_path(add_ear, "Ear");
    assert_recovers_from_rough_motion(add_ear, "Ear");
}

static void a_property_of_the_other_wiggle_is_refused(void **state)
{
    scene *s = *state;
    scene_add(s, "wiggle_position", TEXT("bone", "Ear"), NUMBER("properties.swing_span", 10));
    assert_refused(s, scene_try_start(s), "swing_span");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(an_impulse_gives_the_reference_slide),
        SCENE_TEST(its_limit_is_in_character_metres_under_any_bone_scale),
        SCENE_TEST(without_linear_scale_it_is_carried_along),
        cmocka_unit_test(it_sags_and_trails_alike_at_any_tick_rate),
        SCENE_TEST(it_comes_wholly_to_rest),
        cmocka_unit_test(it_slides_alike_on_any_path),
        SCENE_TEST(a_property_of_the_other_wiggle_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
