#include "scene.h"

#include <string.h>

static sinew_humanoid_bone roles[SINEW_HUMANOID_ROLES];

/* The left eye has axes of its own, with its +Y ahead. */
static void add_eyes(scene *s)
{
    scene_add_bone(s, "eye.L", "Head", (sinew_vec3){0.03f, 0.1f, 0.1f})->rotation =
        turn_about(1, 0, 0, 90);
    scene_add_bone(s, "eye.R", "Head", (sinew_vec3){-0.03f, 0.1f, 0.1f});
    memcpy(roles, mannequin.humanoid, mannequin.humanoid_count * sizeof *roles);
    roles[s->rig.humanoid_count++] = (sinew_humanoid_bone){"LeftEye", "eye.L"};
    roles[s->rig.humanoid_count++] = (sinew_humanoid_bone){"RightEye", "eye.R"};
    s->rig.humanoid = roles;
}

static void assert_looks(sinew_vec3 way, double yaw, double pitch)
{
    yaw = RADIANS(yaw), pitch = RADIANS(pitch);
    assert_vector(way, sin(yaw) * cos(pitch), -sin(pitch), cos(yaw) * cos(pitch), 1e-5);
}

static void assert_eyes(scene *s, double left_yaw, double right_yaw, double pitch)
{
    assert_looks(scene_pointing(s, "eye.L", (sinew_vec3){0, 1, 0}), left_yaw, pitch);
    assert_looks(scene_pointing(s, "eye.R", (sinew_vec3){0, 0, 1}), right_yaw, pitch);
}

static void each_eye_takes_its_own_range_map(void **state)
{
    scene *s = *state;
    add_eyes(s);
    scene_add(s, "eye_gaze", VECTOR("offset", 0, 0.1, 0), NUMBER("outer.output", 20),
              NUMBER("down.input", 30), NUMBER("down.output", 6), NUMBER("up.output", 40),
              VECTOR("target", 1, 1.7, 1));
    scene_step(s, 1);
    assert_eyes(s, 10, 5, 0);
    scene_set(s, "eye_gaze", VECTOR("target", -1, 0.7, 0));
    scene_step(s, 1);
    assert_eyes(s, -10, -20, 6);
    assert_near(scene_number(s, "eye_gaze", "yaw"), -90, 1e-3);
    scene_set(s, "eye_gaze", VECTOR("target", 0, 2.7, 1));
    scene_step(s, 1);
    assert_eyes(s, 0, 0, -20);
}

static void the_gaze_is_measured_from_where_the_head_faces(void **state)
{
    scene *s = *state;
    add_eyes(s);
    scene_rest(s, "Root")->rotation = turn_about(0, 1, 0, 180);
    scene_add(s, "eye_gaze", VECTOR("target", -1, 0.6, 0));
    scene_input(s, "Head")->rotation = turn_about(0, 1, 0, 90);
    scene_step(s, 1);
    assert_eyes(s, 270, 270, 5);
}

static void expressions_get_weights_and_no_bone_turns(void **state)
{
    scene *s = *state;
    add_eyes(s);
    scene_add(s, "eye_gaze", TEXT("drives", "expressions"), NUMBER("outer.output", 1),
              VECTOR("target", -1, 1.6, 1));
    scene_step(s, 1);
    assert_near(scene_number(s, "eye_gaze", "look_right"), 0.5, 1e-5);
    assert_near(scene_number(s, "eye_gaze", "look_left"), 0, 0);
    assert_eyes(s, 0, 0, 0);
}

static void without_a_gaze_the_eyes_keep_their_pose(void **state)
{
    scene *s = *state;
    add_eyes(s);
    scene_add(s, "eye_gaze", TEXT("drives", "bones"));
    scene_input(s, "eye.R")->rotation = turn_about(0, 1, 0, 30);
    scene_step(s, 1);
    assert_eyes(s, 0, 30, 0);
}

static void a_source_bone_needs_a_source_rig(void **state)
{
    scene *s = *state;
    scene_add(s, "eye_gaze", TEXT("source_bone", "Head"));
    assert_refused(s, scene_try_start(s), "source_bone: needs a source_rig");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(each_eye_takes_its_own_range_map),
        SCENE_TEST(the_gaze_is_measured_from_where_the_head_faces),
        SCENE_TEST(expressions_get_weights_and_no_bone_turns),
        SCENE_TEST(without_a_gaze_the_eyes_keep_their_pose),
        SCENE_TEST(a_source_bone_needs_a_source_rig),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
