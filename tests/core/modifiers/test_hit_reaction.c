#include "scene.h"

static void follows_a_critically_damped_spring_at_any_tick_rate(void **state)
{
    (void)state;
    const uint32_t rates[] = {20, 60, 240};
    for (size_t i = 0; i < COUNT(rates); i++) {
        scene *s = scene_create();
        s->world_def.tick_rate = rates[i];
        scene_add(s, "hit_reaction", NUMBER("recovery_speed", 5));
        scene_send(s, HIT, .hit = {{0, 0, -3}, 20});
        for (uint32_t tick = 1; tick <= rates[i]; tick++) {
            scene_step(s, 1);
            double kt = 5.0 * tick / rates[i];
            assert_near(scene_angle(s, "Spine"), 20 * kt * exp(1 - kt), 0.001);
        }
        scene_step(s, 5 * (int)rates[i]);
        assert_near(scene_angle(s, "Spine"), 0, 0);
        scene_destroy(s);
    }
}

static void a_bone_gives_way_with_the_blow_even_in_a_mirror(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    s->root = (sinew_placement){{0, 0, 0}, turn_about(0, 1, 0, 70), {-1, 1, 1}};
    scene_input(s, "Hips")->scale = (sinew_vec3){1, 1, -1};
    scene_send(s, HIT, .hit = {{1, 0, 0}, 30});
    scene_step(s, 12);
    assert_vector(scene_origin(s, "Head"), 0.25, 1.1 + 0.5 * cos(RADIANS(30)), 0, 1e-5);
}

static void a_hit_off_the_centre_twists(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    scene_send(s, HIT, .hit = {{0, 0, -1}, 20, "Chest", true, {0.2, 1.3, 0}});
    scene_step(s, 12);
    assert_near(degrees_between(scene_local(s, "Chest").rotation, turn_about(0, 1, 0, 20)), 0,
                0.001);
    assert_near(scene_angle(s, "Spine"), 0, 0);
}

static void ancestors_take_a_falling_share(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", NUMBER("parents", 2), NUMBER("falloff", 0.5));
    scene_send(s, HIT, .hit = {{1, 0, 0}, 20, "Head"});
    scene_step(s, 12);
    assert_near(scene_angle(s, "Neck"), 10, 0.001);
    assert_near(scene_angle(s, "Chest"), 5, 0.001);
    assert_near(scene_angle(s, "Spine"), 0, 0);
}

static void max_angle_holds_the_output_and_not_the_state(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", NUMBER("max_angle", 25));
    scene_send(s, HIT, .hit = {{1, 0, 0}, 100});
    scene_step(s, 12);
    assert_near(scene_angle(s, "Spine"), 25, 0.001);
    scene_step(s, 48);
    assert_near(scene_angle(s, "Spine"), 100 * 5 * exp(-4), 0.001);
}

static void a_rig_without_a_spine_must_name_a_bone(void **state)
{
    scene *s = *state;
    s->bones[2].name = "Trunk";
    s->rig.humanoid_count = 0;
    scene_add(s, "hit_reaction", NUMBER("parents", 1));
    assert_refused(s, scene_try_start(s),
                   "stack.hit_reaction.bone: is required, as the rig has no Spine");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_a_critically_damped_spring_at_any_tick_rate),
        SCENE_TEST(a_bone_gives_way_with_the_blow_even_in_a_mirror),
        SCENE_TEST(a_hit_off_the_centre_twists),
        SCENE_TEST(ancestors_take_a_falling_share),
        SCENE_TEST(max_angle_holds_the_output_and_not_the_state),
        SCENE_TEST(a_rig_without_a_spine_must_name_a_bone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
