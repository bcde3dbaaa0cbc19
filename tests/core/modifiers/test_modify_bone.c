#include "scene.h"

/* Every space differs. The root is a quarter turn about y, the head one about z, and the ear one
 * about x: so the ear is at (10, 1.65, 0.1), and its x, y and z point along the world's y, x and
 * -z. */
static scene *tilted(const char *channel, sinew_value value, const char *mode, const char *space)
{
    scene *s = scene_create();
    scene_add(s, "modify_bone", TEXT("bone", "Ear"));
    scene_append(s, value, "%s", channel);
    scene_append(s, (sinew_value)SINEW_TEXT(mode), "%s_mode", channel);
    scene_append(s, (sinew_value)SINEW_TEXT(space), "%s_space", channel);
    s->root = (sinew_placement){{10, 0, 0}, turn_about(0, 1, 0, 90), {1, 1, 1}};
    scene_input(s, "Head")->rotation = turn_about(0, 0, 1, 90);
    scene_input(s, "Ear")->rotation = turn_about(1, 0, 0, 90);
    scene_step(s, 1);
    return s;
}

typedef struct trial {
    const char *mode, *space;
    sinew_point wanted;
} trial;

static void a_position_follows_the_axes_of_its_space(void **state)
{
    (void)state;
    const trial trials[] = {
        {"ignore", "world", {10, 1.65, 0.1}}, {"add", "bone", {12, 2.65, -2.9}},
        {"add", "parent", {13, 2.65, 2.1}},   {"add", "skeleton", {13, 3.65, -0.9}},
        {"add", "world", {11, 3.65, 3.1}},    {"replace", "bone", {13, 2.65, 2.1}},
        {"replace", "parent", {13, 2.6, 2}},  {"replace", "skeleton", {13, 2, -1}},
        {"replace", "world", {1, 2, 3}},
    };
    for (const trial *t = trials; t < trials + COUNT(trials); t++) {
        scene *s = tilted("position", (sinew_value)SINEW_VECTOR(1, 2, 3), t->mode, t->space);
        assert_vector(scene_origin(s, "Ear"), t->wanted.x, t->wanted.y, t->wanted.z, 1e-5);
        scene_destroy(s);
    }
}

/* Where the ear's y points after 60 degrees about z. */
static void a_rotation_follows_the_axes_of_its_space(void **state)
{
    (void)state;
    const double far = sqrt(0.75);
    const trial trials[] = {
        {"ignore", "world", {1, 0, 0}},        {"add", "bone", {0.5, -far, 0}},
        {"add", "parent", {1, 0, 0}},          {"add", "skeleton", {1, 0, 0}},
        {"add", "world", {0.5, far, 0}},       {"replace", "bone", {0, -far, 0.5}},
        {"replace", "parent", {0, -far, 0.5}}, {"replace", "skeleton", {0, 0.5, far}},
        {"replace", "world", {-far, 0.5, 0}},
    };
    for (const trial *t = trials; t < trials + COUNT(trials); t++) {
        scene *s =
            tilted("rotation", (sinew_value)SINEW_ROTATION(0, 0, 0.5, far), t->mode, t->space);
        assert_vector(scene_pointing(s, "Ear", sinew_axis(1)), t->wanted.x, t->wanted.y,
                      t->wanted.z, 1e-5);
        scene_destroy(s);
    }
}

/* Where the ear's y points after 120 degrees about (1, 1, 1), which takes x to y, y to z, z to x.
 */
static void a_turn_in_the_parent_differs_from_one_in_the_skeleton(void **state)
{
    (void)state;
    const trial trials[] = {{"add", "parent", {0, 1, 0}}, {"add", "skeleton", {0, 0, -1}}};
    for (const trial *t = trials; t < trials + COUNT(trials); t++) {
        scene *s = tilted("rotation", (sinew_value)SINEW_ROTATION(1, 1, 1, 1), t->mode, t->space);
        assert_vector(scene_pointing(s, "Ear", sinew_axis(1)), t->wanted.x, t->wanted.y,
                      t->wanted.z, 1e-5);
        scene_destroy(s);
    }
}

static void world_offsets_hold_under_a_mirrored_root_and_scaled_bones(void **state)
{
    scene *s = *state;
    scene_add(s, "modify_bone", TEXT("bone", "Ear"), VECTOR("position", 0.1, 0, 0),
              TEXT("position_mode", "add"), TEXT("position_space", "world"),
              ROTATION("rotation", 0, 0, 1, 1), TEXT("rotation_mode", "add"),
              TEXT("rotation_space", "world"));
    s->root.scale = (sinew_vec3){-2, 2, 2};
    scene_input(s, "Head")->scale = (sinew_vec3){3, 3, 3};
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Ear"), 2 * (-0.15 + 0.1), 2 * 1.9, 0, 1e-5);
    assert_vector(scene_pointing(s, "Ear", sinew_axis(1)), -1, 0, 0, 1e-5);
}

static void a_world_point_is_exact_far_from_the_origin(void **state)
{
    scene *s = *state;
    scene_add(s, "modify_bone", TEXT("bone", "Prop"), TEXT("position_mode", "replace"),
              TEXT("position_space", "world"));
    scene_declare(s, (sinew_setting)VECTOR("place", 1e7 + 0.123, 0, 0));
    scene_bind(s, "position", "place");
    s->root.translation.x = 1e7;
    scene_step(s, 1);
    assert_vector(scene_local(s, "Prop").translation, 0.123, 0, 0, 1e-6);
}

static void a_chain_changes_each_of_its_bones(void **state)
{
    scene *s = *state;
    scene_add(s, "modify_bone", TEXT("bone", "Tail1"), TEXT("end_bone", "Tail3"),
              ROTATION("rotation", 0, 1, 0, sqrt(3)), TEXT("rotation_mode", "add"),
              VECTOR("scale", 2, 2, 2), TEXT("scale_mode", "add"));
    scene_input(s, "Tail2")->scale = (sinew_vec3){3, 3, 3};
    scene_step(s, 1);
    assert_near(scene_angle(s, "Tail0") + scene_angle(s, "Tail4"), 0, 0);
    assert_vector(scene_pointing(s, "Tail4", sinew_axis(2)), 0, 0, -1, 1e-5);
    assert_vector(scene_local(s, "Tail2").scale, 6, 6, 6, 0);
    scene_set(s, "modify_bone", TEXT("scale_mode", "replace"));
    scene_step(s, 1);
    assert_vector(scene_local(s, "Tail2").scale, 2, 2, 2, 0);
}

static void a_chain_that_is_none_is_refused(void **state)
{
    scene *s = *state;
    scene_add(s, "modify_bone", TEXT("bone", "Tail1"), TEXT("end_bone", "Head"));
    assert_refused(s, scene_try_start(s), "modify_bone.end_bone: \"Head\" does not hang below");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_position_follows_the_axes_of_its_space),
        cmocka_unit_test(a_rotation_follows_the_axes_of_its_space),
        cmocka_unit_test(a_turn_in_the_parent_differs_from_one_in_the_skeleton),
        SCENE_TEST(world_offsets_hold_under_a_mirrored_root_and_scaled_bones),
        SCENE_TEST(a_world_point_is_exact_far_from_the_origin),
        SCENE_TEST(a_chain_changes_each_of_its_bones),
        SCENE_TEST(a_chain_that_is_none_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
