#include "motion_checks.h"

static const sinew_vec3 up = {0, 1, 0};

static void add_ear(scene *s)
{
    scene_add(s, "wiggle_rotation", TEXT("bone", "Ear"));
}

static void a_torque_impulse_gives_the_reference_swing(void **state)
{
    scene *s = *state;
    add_ear(s);
    scene_send(s, IMPULSE, .impulse = {.torque = {286.479f, 0, 0}});
    scene_step(s, 1);
    assert_near(scene_angle(s, "Ear"), 4.696, 0.001);
    assert_true(scene_pointing(s, "Ear", up).z > 0);
    scene_step(s, 4);
    assert_near(scene_angle(s, "Ear"), 12.971, 0.001);
    scene_step(s, 5);
    assert_near(scene_angle(s, "Ear"), 0.283, 0.001);
}

static void a_force_impulse_spins_a_free_bone_by_force_scale(void **state)
{
    scene *s = *state;
    scene_add(s, "wiggle_rotation", TEXT("bone", "Ear"), NUMBER("properties.spring_freq", 0),
              NUMBER("properties.angular_damp", 0));
    scene_send(s, IMPULSE, .impulse = {.force = {0.5f, 0, 0}});
    scene_step(s, 20);
    assert_vector(scene_pointing(s, "Ear", up), sin(RADIANS(30)), cos(RADIANS(30)), 0, 1e-5);
}

static void a_force_presses_it_to_the_rim_under_any_mirror(void **state)
{
    scene *s = *state;
    scene_add(s, "wiggle_rotation", TEXT("bone", "Ear"), VECTOR("force_global", 300, 0, 400),
              NUMBER("properties.swing_span", 30));
    s->root.scale = (sinew_vec3){-3, 3, 3};
    scene_input(s, "Head")->scale.z = -1;
    scene_input(s, "Ear")->scale = (sinew_vec3){-2, 1, 0.5f};
    scene_step(s, 60);
    assert_vector(scene_pointing(s, "Ear", up), 0.3, cos(RADIANS(30)), 0.4, 1e-4);
}

static void a_local_force_follows_the_bone(void **state)
{
    scene *s = *state;
    scene_add(s, "wiggle_rotation", TEXT("bone", "Ear"), VECTOR("force_local", 0, 0, 500));
    scene_input(s, "Ear")->rotation = turn_about(0, 1, 0, 90);
    scene_step(s, 60);
    assert_vector(scene_pointing(s, "Ear", up), sin(RADIANS(60)), 0.5, 0, 1e-4);
}

static double lean_when_running(uint32_t tick_rate)
{
    scene *s = scene_create();
    s->world_def.tick_rate = tick_rate;
    add_ear(s);
    for (uint32_t tick = 0; tick < 5 * tick_rate; tick++) {
        s->root.translation.z += 5.0 / tick_rate;
        scene_step(s, 1);
    }
    double lean = DEGREES(asin(-(double)scene_pointing(s, "Ear", up).z));
    scene_destroy(s);
    return lean;
}

static void steady_travel_holds_a_steady_lean_at_any_tick_rate(void **state)
{
    (void)state;
    double at_sixty = lean_when_running(60), balance = 360 * 5 / pow(RADIANS(360) * 3, 2);
    assert_near(at_sixty / balance, 1, 0.04);
    assert_near(lean_when_running(30) / at_sixty, 1, 0.03);
    assert_near(lean_when_running(240) / at_sixty, 1, 0.03);
}

static void put_floppy(scene *s, double swing_span)
{
    sinew_property_set_def set = {sizeof set, "floppy", "wiggle_rotation",
                                  SETTINGS(NUMBER("properties.spring_freq", 0),
                                           NUMBER("properties.angular_damp", 0),
                                           NUMBER("properties.swing_span", swing_span))};
    sinew_command put = {SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &set};
    assert_ok(s, sinew_world_apply(scene_world(s), &put, &s->error));
}

static void an_edit_of_a_shared_set_reaches_all_its_users_without_a_reset(void **state)
{
    scene *s = *state;
    const char *bones[] = {"Ear", "Prop"};
    put_floppy(s, 25);
    for (size_t i = 0; i < COUNT(bones); i++) {
        scene_add(s, "wiggle_rotation", TEXT("bone", bones[i]), TEXT("property_set", "floppy"))
            ->name = bones[i];
    }
    scene_send(s, IMPULSE, .impulse = {.torque = {60, 0, 0}});
    scene_step(s, 20);
    put_floppy(s, 40);
    scene_step(s, 10);
    assert_near(scene_angle(s, "Ear"), 30, 0.001);
    assert_near(scene_angle(s, "Prop"), 30, 0.001);
    scene_step(s, 30);
    assert_near(scene_angle(s, "Ear"), 40, 0.001);
    assert_near(scene_angle(s, "Prop"), 40, 0.001);
}

static void a_reset_stills_it_but_keeps_a_later_impulse(void **state)
{
    scene *s = *state;
    add_ear(s);
    scene_send(s, IMPULSE, .impulse = {.torque = {0, 0, 900}});
    scene_step(s, 3);
    scene_send(s, RESET, .reset = {NULL});
    scene_send(s, IMPULSE, .impulse = {.torque = {286.479f, 0, 0}});
    s->root.translation.x = 9;
    scene_step(s, 1);
    assert_near(scene_angle(s, "Ear"), 4.696, 0.001);
}

static void it_swings_alike_on_any_path(void **state)
{
    (void)state;
    assert_same_on_any_path(add_ear, "Ear");
    assert_recovers_from_rough_motion(add_ear, "Ear");
}

static void its_limit_is_drawn_round_the_animated_direction(void **state)
{
    scene *s = *state;
    scene_add(s, "wiggle_rotation", TEXT("bone", "Ear"), VECTOR("force_global", 50, 0, 0));
    scene_step(s, 30);
    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "wiggle_rotation", "limit", gizmos), 1);
    assert_near(gizmos[0].angle, 60, 0);
    assert_near(gizmos[0].to.x, 0.05, 1e-6);
    assert_int_equal(scene_gizmos(s, "wiggle_rotation", "handle", gizmos), 1);
    assert_true(gizmos[0].from.x > 0.09);
}

static void one_property_set_serves_both_wiggles(void **state)
{
    scene *s = *state;
    sinew_property_set_def set = {
        sizeof set, "soft", "wiggle_rotation",
        SETTINGS(NUMBER("properties.spring_freq", 1), NUMBER("properties.force_scale", 360),
                 VECTOR("properties.gravity", 9, 0, 0), NUMBER("properties.swing_span", 20),
                 NUMBER("properties.max_distance", 0.03))};
    sinew_command put = {SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &set};
    assert_ok(s, sinew_world_apply(scene_world(s), &put, &s->error));
    scene_add(s, "wiggle_rotation", TEXT("bone", "Ear"), TEXT("property_set", "soft"));
    scene_add(s, "wiggle_position", TEXT("bone", "Prop"), TEXT("property_set", "soft"));
    scene_step(s, 120);
    assert_near(scene_angle(s, "Ear"), 20, 0.01);
    assert_near(scene_origin(s, "Prop").x, 0.03, 1e-6);
    assert_near(scene_number(s, "wiggle_position", "properties.spring_freq"), 1, 0);
    assert_near(scene_number(s, "wiggle_position", "properties.force_scale"), 2 * 25, 0);

    set = (sinew_property_set_def){sizeof set, "soft", "wiggle_position",
                                   SETTINGS(NUMBER("properties.linear_scale", 0.5))};
    assert_ok(s, sinew_world_apply(s->world, &put, &s->error));
    scene_step(s, 1);
    assert_near(scene_number(s, "wiggle_position", "properties.linear_scale"), 0.5, 0);
    assert_near(scene_number(s, "wiggle_rotation", "properties.linear_scale"), 360 / 2.0, 0);

    set = (sinew_property_set_def){sizeof set, "soft", "wiggle_position",
                                   SETTINGS(NUMBER("properties.swing_span", 200))};
    assert_refused(s, sinew_world_apply(s->world, &put, &s->error), "properties.swing_span");
    set = (sinew_property_set_def){sizeof set, "soft", "breathing"};
    assert_refused(s, sinew_world_apply(s->world, &put, &s->error),
                   "is for wiggle_position, not breathing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_torque_impulse_gives_the_reference_swing),
        SCENE_TEST(a_force_impulse_spins_a_free_bone_by_force_scale),
        SCENE_TEST(a_force_presses_it_to_the_rim_under_any_mirror),
        SCENE_TEST(a_local_force_follows_the_bone),
        cmocka_unit_test(steady_travel_holds_a_steady_lean_at_any_tick_rate),
        SCENE_TEST(an_edit_of_a_shared_set_reaches_all_its_users_without_a_reset),
        SCENE_TEST(a_reset_stills_it_but_keeps_a_later_impulse),
        cmocka_unit_test(it_swings_alike_on_any_path),
        SCENE_TEST(its_limit_is_drawn_round_the_animated_direction),
        SCENE_TEST(one_property_set_serves_both_wiggles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
