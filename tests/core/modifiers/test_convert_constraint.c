#include "scene.h"

#define ENTRY "constraints.0."
#define HEAD_TO_EAR TEXT(ENTRY "apply_bone", "Ear"), TEXT(ENTRY "reference_bone", "Head")

static void a_twist_maps_onto_a_scale_and_is_clamped(void **state)
{
    scene *s = *state;
    scene_rest(s, "Ear")->scale.z = 2;
    scene_add(s, "convert_constraint", HEAD_TO_EAR,
              TEXT(ENTRY "reference_transform_mode", "rotation"), TEXT(ENTRY "reference_axis", "y"),
              NUMBER(ENTRY "reference_range_max", -80), TEXT(ENTRY "apply_transform_mode", "scale"),
              TEXT(ENTRY "apply_axis", "z"), NUMBER(ENTRY "apply_range_min", 1),
              NUMBER(ENTRY "apply_range_max", 3));
    scene_input(s, "Ear")->scale.x = 5;
    const double table[][2] = {{30, 2}, {-20, 3}, {-80, 6}, {-170, 6}};
    for (size_t i = 0; i < COUNT(table); i++) {
        scene_input(s, "Head")->rotation = turn_about(0, 1, 0, table[i][0]);
        scene_step(s, 1);
        assert_vector(scene_local(s, "Ear").scale, 5, 1, table[i][1], 1e-5);
    }
}

static void positions_are_in_metres_on_centimetre_bones(void **state)
{
    scene *s = *state;
    scene_rest(s, "Neck")->scale = (sinew_vec3){0.01f, 0.01f, 0.01f};
    scene_add(s, "convert_constraint", HEAD_TO_EAR, NUMBER(ENTRY "reference_range_max", 0.2),
              TEXT(ENTRY "apply_axis", "z"), NUMBER(ENTRY "apply_range_max", 0.6));
    scene_input(s, "Head")->translation.x = 10;
    scene_step(s, 1);
    assert_near(scene_origin(s, "Ear").z, 0.3, 1e-6);

    scene_input(s, "Neck")->scale.z = 0;
    scene_step(s, 1);
    assert_near(scene_local(s, "Ear").translation.z, 0, 0);
}

static void an_empty_range_is_a_step_onto_the_animation(void **state)
{
    scene *s = *state;
    scene_add(s, "convert_constraint", HEAD_TO_EAR, TEXT(ENTRY "reference_transform_mode", "scale"),
              NUMBER(ENTRY "reference_range_min", 2), NUMBER(ENTRY "reference_range_max", 2),
              TEXT(ENTRY "apply_transform_mode", "rotation"), NUMBER(ENTRY "apply_range_min", 10),
              NUMBER(ENTRY "apply_range_max", 50), BOOL(ENTRY "additive", true),
              NUMBER(ENTRY "amount", 0.5));
    scene_input(s, "Ear")->rotation = turn_about(1, 0, 0, 20);
    scene_input(s, "Head")->scale.x = 2;
    scene_step(s, 1);
    assert_near(scene_angle(s, "Ear"), 25, 1e-3);
    scene_input(s, "Head")->scale.x = 2.001f;
    scene_step(s, 1);
    assert_near(scene_angle(s, "Ear"), 45, 1e-3);
}

static void a_node_is_read_in_the_driven_bones_parent(void **state)
{
    scene *s = *state;
    scene_add(s, "convert_constraint", TEXT(ENTRY "apply_bone", "Head"),
              TEXT(ENTRY "reference_axis", "y"), NUMBER(ENTRY "reference_range_max", 1),
              TEXT(ENTRY "apply_transform_mode", "rotation"), NUMBER(ENTRY "apply_range_min", 10),
              NUMBER(ENTRY "apply_range_max", 110));
    s->root.scale = (sinew_vec3){2, 2, 2};
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 0, 0);
    scene_set(s, "convert_constraint", VECTOR(ENTRY "reference_node.translation", 0, 3.5, 0));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 35, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_twist_maps_onto_a_scale_and_is_clamped),
        SCENE_TEST(positions_are_in_metres_on_centimetre_bones),
        SCENE_TEST(an_empty_range_is_a_step_onto_the_animation),
        SCENE_TEST(a_node_is_read_in_the_driven_bones_parent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
