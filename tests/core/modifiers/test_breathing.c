#include "scene.h"

static void it_multiplies_the_chests_scale_by_a_sine_wave(void **state)
{
    scene *s = *state;
    s->world_def.tick_rate = 144;
    scene_add(s, "breathing", NUMBER("breath_rate", 0.7), NUMBER("breath_scale", 0.1));
    scene_input(s, "Chest")->scale = (sinew_vec3){2, -1, 1};
    for (int tick = 1; tick <= 500; tick++) {
        scene_step(s, 1);
        double swell = 0.1 * sin(RADIANS(360) * 0.7 * tick / 144);
        assert_vector(scene_local(s, "Chest").scale, 2 + swell, -1 - swell, 1 + 0.3 * swell, 1e-5);
    }
}

static void a_change_of_rate_goes_on_from_the_same_phase(void **state)
{
    scene *s = *state;
    scene_add(s, "breathing", TEXT("bone", "Spine"));
    scene_step(s, 60);
    scene_set(s, "breathing", NUMBER("breath_rate", 2));
    scene_step(s, 5);
    assert_near(scene_local(s, "Spine").scale.y, 1 + 0.02 * sin(RADIANS(90 + 60)), 1e-6);
}

static void a_rig_without_a_chest_must_name_a_bone(void **state)
{
    scene *s = *state;
    s->rig.bone_count = 2;
    s->rig.humanoid_count = 0;
    scene_add(s, "breathing", NUMBER("breath_rate", 1));
    assert_refused(s, scene_try_start(s), "breathing.bone: is required, as the rig has no Chest");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(it_multiplies_the_chests_scale_by_a_sine_wave),
        SCENE_TEST(a_change_of_rate_goes_on_from_the_same_phase),
        SCENE_TEST(a_rig_without_a_chest_must_name_a_bone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
