#include "motion_checks.h"

static void add_sway(scene *s)
{
    scene_add(s, "weapon_sway", NUMBER("sway_amount", 0.05));
}

static sinew_vec3 hand_offset(scene *s)
{
    return sinew_vec3_sub(scene_local(s, "RightHand").translation,
                          scene_rest(s, "RightHand")->translation);
}

static void the_hand_eases_to_trail_the_velocity_at_any_tick_rate(void **state)
{
    (void)state;
    for (uint32_t rate = 30; rate <= 240; rate *= 2) {
        scene *s = scene_create();
        s->world_def.tick_rate = rate;
        add_sway(s);
        for (uint32_t tick = 0; tick <= rate; tick++) {
            double time = (double)tick / rate;
            s->root.translation = (sinew_point){7 + time, -2 * time, 3 * time};
            scene_step(s, 1);
        }
        double lag = -0.05 * (1 - exp(-2));
        assert_vector(hand_offset(s), lag, lag, 3 * lag, 1e-5);
        scene_destroy(s);
    }
}

static void the_offset_follows_the_characters_axes_and_not_the_arms(void **state)
{
    scene *s = *state;
    scene_add(s, "weapon_sway", NUMBER("sway_speed", 0));
    scene_input(s, "RightLowerArm")->rotation = turn_about(0, 1, 0, 90);
    scene_input(s, "RightLowerArm")->scale = (sinew_vec3){2, 3, -1};
    s->root.rotation = turn_about(0, 1, 0, 90);
    scene_step(s, 1);
    assert_vector(scene_origin(s, "RightHand"), 0.5, 1.45, 0.5, 1e-5);
    s->root.translation.x = 0.1;
    scene_step(s, 1);
    assert_vector(scene_origin(s, "RightHand"), 0.6 - 0.06, 1.45, 0.5, 1e-5);
}

static void it_sways_alike_on_any_path(void **state)
{
    (void)state;
    assert_same_on_any_path(add_sway, "RightHand");
    assert_recovers_from_rough_motion(add_sway, "RightHand");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hand_eases_to_trail_the_velocity_at_any_tick_rate),
        SCENE_TEST(the_offset_follows_the_characters_axes_and_not_the_arms),
        cmocka_unit_test(it_sways_alike_on_any_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
