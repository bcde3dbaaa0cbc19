#include "scene.h"

static void add_entry(scene *s, int index, const char *bone, const char *source, const char *kind)
{
    if (index == 0) {
        scene_add_settings(s, "node_constraint", NULL, 0);
    }
    scene_append(s, (sinew_value)SINEW_TEXT(bone), "constraints.%d.bone", index);
    scene_append(s, (sinew_value)SINEW_TEXT(source), "constraints.%d.source", index);
    scene_append(s, (sinew_value)SINEW_TEXT(kind), "constraints.%d.kind", index);
}

static double degrees_from(scene *s, const char *bone, sinew_quat rotation)
{
    return degrees_between(scene_local(s, bone).rotation, rotation);
}

static void rotation_copies_the_turn_from_rest_by_its_weight(void **state)
{
    scene *s = *state;
    sinew_quat head = scene_rest(s, "Head")->rotation = turn_about(1, 2, 3, 70);
    sinew_quat prop = scene_rest(s, "Prop")->rotation = turn_about(3, 1, 0, 40);
    add_entry(s, 0, "Prop", "Head", "rotation");
    scene_append(s, (sinew_value)SINEW_NUMBER(0.25), "constraints.0.weight");
    scene_input(s, "Head")->rotation = sinew_quat_mul(head, turn_about(0, 1, 1, 80));
    scene_input(s, "Prop")->rotation = turn_about(0, 1, 0, 99);
    scene_step(s, 1);
    assert_near(degrees_from(s, "Prop", sinew_quat_mul(prop, turn_about(0, 1, 1, 20))), 0, 1e-3);
}

static void roll_takes_the_twist_about_the_driven_bones_axis(void **state)
{
    scene *s = *state;
    sinew_quat head = scene_rest(s, "Head")->rotation = turn_about(1, 2, 3, 70);
    sinew_quat prop = scene_rest(s, "Prop")->rotation = turn_about(0, 0, 1, 90);
    add_entry(s, 0, "Prop", "Head", "roll");
    /* The prop's x is its parent's y. */
    sinew_quat turn = sinew_quat_mul(turn_about(1, 0, 1, 35), turn_about(0, 1, 0, 50));
    scene_input(s, "Head")->rotation = sinew_quat_mul(turn, head);
    scene_step(s, 1);
    assert_near(degrees_from(s, "Prop", sinew_quat_mul(prop, turn_about(1, 0, 0, 50))), 0, 1e-3);
}

static void sources_are_solved_first_whatever_the_order(void **state)
{
    scene *s = *state;
    add_entry(s, 0, "Prop", "Ear", "rotation");
    add_entry(s, 1, "Ear", "Tail1", "rotation");
    add_entry(s, 2, "Tail1", "LeftHand", "rotation");
    scene_input(s, "LeftHand")->rotation = turn_about(1, 1, 0, 30);
    scene_step(s, 1);
    assert_near(degrees_from(s, "Prop", turn_about(1, 1, 0, 30)), 0, 1e-3);
}

static void an_aim_waits_for_the_bones_that_carry_its_ends(void **state)
{
    scene *s = *state;
    add_entry(s, 0, "Ear", "Tail4", "aim");
    scene_append(s, (sinew_value)SINEW_TEXT("+y"), "constraints.0.aim_axis");
    add_entry(s, 1, "Tail0", "Prop", "rotation");
    add_entry(s, 2, "Neck", "Prop", "rotation");
    s->root = (sinew_placement){{5, 1, 2}, turn_about(1, 2, 3, 70), {-2, 3, 2}};
    scene_input(s, "Prop")->rotation = turn_about(1, 1, 0, 60);
    scene_input(s, "Head")->scale.z = 2;
    scene_step(s, 1);
    sinew_vec3 ear = scene_origin(s, "Ear");
    sinew_vec3 along = sinew_vec3_unit(sinew_vec3_sub(scene_origin(s, "EarTip"), ear));
    sinew_vec3 sight = sinew_vec3_unit(sinew_vec3_sub(scene_origin(s, "Tail4"), ear));
    assert_near(distance_between(along, sight), 0, 1e-5);
}

static void a_parent_may_follow_a_child_that_aims(void **state)
{
    scene *s = *state;
    add_entry(s, 0, "Neck", "Head", "rotation");
    add_entry(s, 1, "Head", "Hips", "aim");
    scene_step(s, 1);
    assert_near(degrees_from(s, "Neck", turn_about(0, 0, 1, -90)), 0, 1e-3);
}

static void a_source_on_the_bone_gives_the_rest_rotation(void **state)
{
    scene *s = *state;
    scene_add_bone(s, "Twin", "Neck", (sinew_vec3){0, 0.1f, 0});
    add_entry(s, 0, "Head", "Twin", "aim");
    scene_input(s, "Head")->rotation = turn_about(1, 0, 0, 30);
    scene_step(s, 1);
    assert_near(scene_angle(s, "Head"), 0, 0);
}

static void a_cycle_or_a_second_constraint_is_refused_by_name(void **state)
{
    scene *s = *state;
    add_entry(s, 0, "Prop", "Ear", "rotation");
    add_entry(s, 1, "Ear", "Tail1", "roll");
    add_entry(s, 2, "Tail1", "Head", "aim");
    assert_refused(s, scene_try_set(s, "node_constraint", TEXT("constraints.2.source", "Ear")),
                   "constraints.1.source: makes a cycle: \"Ear\" follows \"Tail1\"");
    assert_refused(s, scene_try_set(s, "node_constraint", TEXT("constraints.0.source", "Prop")),
                   "constraints.0.source: makes a cycle: \"Prop\" follows \"Prop\"");
    assert_refused(s, scene_try_set(s, "node_constraint", TEXT("constraints.2.bone", "Prop")),
                   "constraints.2.bone: \"Prop\" already has");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(rotation_copies_the_turn_from_rest_by_its_weight),
        SCENE_TEST(roll_takes_the_twist_about_the_driven_bones_axis),
        SCENE_TEST(sources_are_solved_first_whatever_the_order),
        SCENE_TEST(an_aim_waits_for_the_bones_that_carry_its_ends),
        SCENE_TEST(a_parent_may_follow_a_child_that_aims),
        SCENE_TEST(a_source_on_the_bone_gives_the_rest_rotation),
        SCENE_TEST(a_cycle_or_a_second_constraint_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
