#include "scene.h"

#define ENTRY "constraints.0."
#define HEAD_TO_PROP TEXT(ENTRY "apply_bone", "Prop"), TEXT(ENTRY "reference_bone", "Head")

static double degrees_from(scene *s, sinew_quat rotation)
{
    return degrees_between(scene_local(s, "Prop").rotation, rotation);
}

static void a_change_goes_onto_rest_onto_the_pose_or_onto_nothing(void **state)
{
    scene *s = *state;
    scene_rest(s, "Head")->rotation = turn_about(0, 1, 0, 10);
    scene_rest(s, "Head")->scale.x = 2;
    scene_rest(s, "Prop")->rotation = turn_about(0, 1, 0, 5);
    scene_add(s, "copy_constraint", HEAD_TO_PROP);
    *scene_input(s, "Head") = (sinew_transform){{0, 0.3f, 0}, turn_about(0, 1, 0, 40), {6, 1, 1}};
    *scene_input(s, "Prop") = (sinew_transform){{1, 2, 3}, turn_about(0, 1, 0, 60), {5, 1, 1}};
    const struct {
        bool relative, additive;
        double amount, height, degrees, width;
    } table[] = {{true, false, 1, 1.2, 35, 3},
                 {true, true, 1, 2.2, 90, 15},
                 {false, false, 1, 0.3, 40, 6},
                 {false, false, 0.5, 1.15, 50, 5.5}};
    for (size_t i = 0; i < COUNT(table); i++) {
        scene_set(s, "copy_constraint", BOOL(ENTRY "relative", table[i].relative),
                  BOOL(ENTRY "additive", table[i].additive),
                  NUMBER(ENTRY "amount", table[i].amount));
        scene_step(s, 1);
        assert_near(scene_local(s, "Prop").translation.y, table[i].height, 1e-6);
        assert_near(degrees_from(s, turn_about(0, 1, 0, table[i].degrees)), 0, 1e-3);
        assert_near(scene_local(s, "Prop").scale.x, table[i].width, 1e-6);
    }
}

static void axes_keep_or_drop_a_twist(void **state)
{
    scene *s = *state;
    scene_add(s, "copy_constraint", HEAD_TO_PROP, BOOL(ENTRY "axis_y", false));
    sinew_quat swing = turn_about(1, 0, 2, 50), twist = turn_about(0, 1, 0, 30);
    *scene_input(s, "Head") = (sinew_transform){{1, 2, 3}, sinew_quat_mul(swing, twist), {2, 3, 4}};
    scene_step(s, 1);
    assert_near(degrees_from(s, swing), 0, 1e-3);
    assert_vector(scene_local(s, "Prop").translation, 1, 1, 3.3, 1e-6);
    assert_vector(scene_local(s, "Prop").scale, 2, 1, 4, 0);

    scene_set(s, "copy_constraint", BOOL(ENTRY "axis_x", false), BOOL(ENTRY "axis_z", false));
    scene_step(s, 1);
    assert_near(scene_angle(s, "Prop"), 0, 0);

    scene_set(s, "copy_constraint", BOOL(ENTRY "axis_y", true));
    scene_step(s, 1);
    assert_near(degrees_from(s, twist), 0, 1e-3);
}

static void inversion_mirrors_and_a_masked_channel_keeps_its_animation(void **state)
{
    scene *s = *state;
    scene_add(s, "copy_constraint", HEAD_TO_PROP, BOOL(ENTRY "invert_x", true),
              BOOL(ENTRY "invert_z", true));
    *scene_input(s, "Head") = (sinew_transform){{1, 0.1f, 0}, turn_about(1, 2, 3, 50), {4, 2, 0}};
    scene_input(s, "Prop")->translation.x = 7;
    scene_step(s, 1);
    assert_near(degrees_from(s, turn_about(-1, 2, -3, 50)), 0, 1e-3);
    assert_near(scene_local(s, "Prop").translation.x, -1, 0);
    assert_vector(scene_local(s, "Prop").scale, 0.25, 2, 0, 0);

    scene_set(s, "copy_constraint", BOOL(ENTRY "copy_position", false));
    scene_step(s, 1);
    assert_near(scene_local(s, "Prop").translation.x, 7, 0);
}

static void a_node_places_the_bone_in_the_world(void **state)
{
    scene *s = *state;
    sinew_quat q = turn_about(3, 1, 2, 80);
    scene_add(s, "copy_constraint", TEXT(ENTRY "apply_bone", "Ear"));
    s->root = (sinew_placement){{5, 1, 2}, turn_about(1, 2, 3, 70), {2, 2, 2}};
    scene_input(s, "Head")->rotation = turn_about(1, 0, 1, 30);
    scene_step(s, 1);
    assert_vector(scene_local(s, "Ear").translation, 0.05, 0.1, 0, 1e-7);

    scene_set(s, "copy_constraint", VECTOR(ENTRY "reference_node.translation", 4, 3, 2),
              QUAT(ENTRY "reference_node.rotation", q));
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Ear"), 4, 3, 2, 1e-5);
    assert_near(degrees_between(scene_placement(s, "Ear").rotation, q), 0, 1e-3);

    s->root.scale.x = -2;
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Ear"), 4, 3, 2, 1e-5);
    assert_near(degrees_between(scene_placement(s, "Ear").rotation, q), 0, 1e-3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(a_change_goes_onto_rest_onto_the_pose_or_onto_nothing),
        SCENE_TEST(axes_keep_or_drop_a_twist),
        SCENE_TEST(inversion_mirrors_and_a_masked_channel_keeps_its_animation),
        SCENE_TEST(a_node_places_the_bone_in_the_world),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
