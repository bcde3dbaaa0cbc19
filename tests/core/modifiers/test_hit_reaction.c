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

/* Degrees, about each of the bone's axes. */
static sinew_vec3 turn_of(scene *s, const char *bone)
{
    return sinew_vec3_scale(sinew_quat_to_vector(scene_local(s, bone).rotation), (float)DEGREES(1));
}

static void the_point_of_a_hit_only_adds_twist(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    scene_step(s, 1);
    for (int i = -3; i <= 3; i++) {
        double aside = 0.05 * i, height = 1.42 + 0.01 * (i % 2);
        scene_send(s, HIT, .hit = {{0, 0, -1}, 15, "Chest", true, {aside, height, 0.1}});
        scene_step(s, 12);
        assert_vector(turn_of(s, "Chest"), -15, 15 * aside / hypot(aside, 0.3), 0, 0.001);
        assert_near(scene_angle(s, "Spine"), 0, 0);
        scene_step(s, 300);
    }
}

static void the_spine_and_the_chest_share_a_hit_by_its_height_alone(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    scene_step(s, 1);
    const double heights[] = {1.2, 1.25, 1.3, 1.35, 1.4}, chests[] = {0, 2.5, 8, 13.5, 16};
    for (size_t i = 0; i < 2 * COUNT(heights); i++) {
        sinew_point point = {0, heights[i / 2], 0.1};
        scene_send(s, HIT, .hit = {{0, 0, -1}, 16, i % 2 ? "Spine" : "Chest", true, point});
        scene_step(s, 12);
        assert_vector(turn_of(s, "Chest"), -chests[i / 2], 0, 0, 0.001);
        assert_vector(turn_of(s, "Spine"), chests[i / 2] - 16, 0, 0, 0.001);
        scene_step(s, 300);
    }
}

static void a_hit_on_a_bone_that_has_been_knocked_aside_is_where_it_landed(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    scene_send(s, HIT, .hit = {{1, 0, 0}, 20});
    scene_step(s, 12);
    sinew_vec3 head = scene_origin(s, "Head");
    scene_send(s, HIT,
               .hit = {{0, 0, -1}, 20, "Head", true, {(double)head.x, (double)head.y, 0.1}});
    scene_step(s, 12);
    assert_vector(turn_of(s, "Head"), -10, 0, 0, 0.001);
    assert_vector(turn_of(s, "Neck"), -10, 0, 0, 0.001);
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

static void hits_pile_up_only_to_max_angle_and_so_rise_and_fall_as_one_does(void **state)
{
    scene *s = *state;
    s->rig.humanoid_count = 0; /* So that no joint has a range. */
    scene_add(s, "hit_reaction", TEXT("bone", "Spine"));
    for (int i = 0; i < 9; i++) {
        scene_send(s, HIT, .hit = {{0, 0, -1}, 20});
    }
    for (int tick = 1; tick <= 60; tick++) {
        scene_step(s, 1);
        assert_near(scene_angle(s, "Spine"), 60 * tick / 12.0 * exp(1 - tick / 12.0), 0.001);
    }
}

/* ---- Anatomy ---- */

/* Degrees by which a bone swings its rest line towards a direction. */
static double swing(scene *s, const char *bone, sinew_vec3 line, sinew_vec3 towards)
{
    sinew_vec3 way = sinew_quat_rotate(scene_local(s, bone).rotation, line);
    double along = (double)sinew_vec3_dot(way, line),
           across = (double)sinew_vec3_length(sinew_vec3_cross(way, line));
    return across > 0
               ? DEGREES(atan2(across, along)) * (double)sinew_vec3_dot(way, towards) / across
               : 0;
}

static const sinew_vec3 left = {1, 0, 0}, up = {0, 1, 0}, down = {0, -1, 0}, ahead = {0, 0, 1};

static void assert_sound_joints(scene *s)
{
    /* The mannequin lacks an upper chest, so its spine's joints take a quarter more. */
    const struct {
        const char *bone;
        sinew_vec3 line, side;
        double forward, back, out, in;
    } joints[] = {
        {"Spine", up, left, 50, 31.25, 31.25, 31.25}, {"Chest", up, left, 37.5, 25, 25, 25},
        {"Neck", up, left, 40, 40, 30, 30},           {"Head", up, left, 30, 35, 20, 20},
        {"LeftUpperArm", left, up, 130, 50, 90, 100}, {"LeftLowerArm", left, up, 150, 5, 5, 5},
        {"LeftHand", left, up, 25, 35, 70, 80},       {"LeftUpperLeg", down, left, 125, 30, 50, 30},
        {"LeftLowerLeg", down, left, 5, 150, 5, 5},   {"LeftFoot", down, left, 40, 50, 20, 35},
    };
    for (size_t i = 0; i < COUNT(joints); i++) {
        double x = swing(s, joints[i].bone, joints[i].line, ahead);
        double y = swing(s, joints[i].bone, joints[i].line, joints[i].side);
        if (hypot(x / (x > 0 ? joints[i].forward : joints[i].back),
                  y / (y > 0 ? joints[i].out : joints[i].in)) > 1.02) {
            fail_msg("%s swings %.1f forward and %.1f out on tick %d", joints[i].bone, x, y,
                     (int)s->tick);
        }
    }
}

static void random_blows_break_no_joint_and_move_no_planted_foot(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", NUMBER("parents", 3), NUMBER("max_angle", 120));
    scene_input(s, "LeftLowerArm")->rotation = turn_about(0, 1, 0, -130);
    uint32_t seed = 1;
    double farthest = 0;
    for (int blow = 0; blow < 600; blow++) {
        float numbers[8];
        for (size_t i = 0; i < COUNT(numbers); i++) {
            seed = seed * 1664525 + 1013904223;
            numbers[i] = (float)(seed >> 8) / (1 << 23) - 1;
        }
        const char *bone = mannequin.humanoid[(int)(10.9f * (numbers[0] + 1))].bone;
        scene_send(s, HIT,
                   .hit = {{numbers[1], numbers[2], numbers[3]},
                           60 * (numbers[4] + 1),
                           bone,
                           true,
                           {(double)numbers[5], (double)numbers[6] + 1, (double)numbers[7]}});
        for (int tick = 0; tick < 5; tick++) {
            scene_step(s, 1);
            assert_sound_joints(s);
            assert_vector(scene_origin(s, "LeftFoot"), 0.1, 0.1, 0, 1e-4);
            assert_vector(scene_origin(s, "RightToes"), -0.1, 0, 0.15, 1e-4);
            farthest = fmax(farthest, distance_between(scene_origin(s, "Hips"), up));
        }
    }
    assert_true(farthest > 0.1 && farthest < 0.25);
}

static void an_elbow_that_is_pushed_sideways_keeps_its_bend_and_turns_the_shoulder(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "LeftLowerArm"));
    scene_input(s, "LeftLowerArm")->rotation = turn_about(0, 1, 0, -90);
    scene_send(s, HIT, .hit = {{0, 1, 0}, 30});
    scene_step(s, 12);
    assert_near(swing(s, "LeftLowerArm", left, ahead), 85, 6);
    assert_near(swing(s, "LeftLowerArm", left, up), 4, 0.5);
    assert_true(scene_angle(s, "LeftUpperArm") > 10);
    assert_true(scene_origin(s, "LeftHand").y > 1.5f);
}

static void a_clip_that_is_out_of_range_is_neither_corrected_nor_pushed_further(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "Head"));
    scene_input(s, "Head")->rotation = turn_about(1, 0, 0, 50);
    scene_send(s, HIT, .hit = {{0, 0, 1}, 20});
    scene_step(s, 12);
    assert_near(scene_angle(s, "Head"), 50, 0.01);
    scene_step(s, 300);
    scene_send(s, HIT, .hit = {{0, 0, -1}, 5});
    scene_step(s, 12);
    assert_near(scene_angle(s, "Head"), 45, 0.01);
}

static void a_blow_behind_the_knee_folds_it_and_one_in_front_shifts_the_pelvis(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "LeftUpperLeg"));
    scene_send(s, HIT, .hit = {{0, 0, 1}, 20});
    scene_step(s, 12);
    assert_true(swing(s, "LeftLowerLeg", down, ahead) < -15);
    scene_step(s, 300);
    scene_send(s, HIT, .hit = {{0, 0, -1}, 20});
    scene_step(s, 12);
    assert_near(swing(s, "LeftLowerLeg", down, ahead), 0, 0.5);
    assert_true(scene_origin(s, "Hips").z < -0.05f);
}

static void a_foot_in_the_air_swings_with_the_blow(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "LeftLowerLeg"));
    scene_input(s, "LeftUpperLeg")->rotation = turn_about(1, 0, 0, -80);
    scene_input(s, "LeftLowerLeg")->rotation = turn_about(1, 0, 0, 80);
    scene_send(s, HIT, .hit = {{0, 0, -1}, 20});
    scene_step(s, 12);
    assert_near(scene_angle(s, "LeftLowerLeg"), 100, 0.01);
    assert_vector(scene_origin(s, "RightFoot"), -0.1, 0.1, 0, 1e-4);
}

static void a_hip_or_an_ankle_near_its_limit_holds_the_pelvis_back(void **state)
{
    (void)state;
    const struct {
        sinew_vec3 axis, blow;
        double degrees;
        const char *bone;
    } stances[] = {{{1, 0, 0}, {0, 0, 1}, 24, "LeftUpperLeg"}, /* The leg trails. */
                   {{0, 0, 1}, {1, 0, 0}, 24, "Hips"},
                   {{0, 0, 1}, {-1, 0, 0}, 24, "LeftLowerLeg"},
                   {{1, 0, 0}, {0, 0, -1}, 24, "Hips"}};
    for (size_t i = 0; i < COUNT(stances); i++) {
        scene *s = scene_create();
        scene_add(s, "hit_reaction", TEXT("bone", stances[i].bone));
        double x = (double)stances[i].axis.x, z = (double)stances[i].axis.z;
        scene_input(s, "LeftUpperLeg")->rotation = turn_about(x, 0, z, stances[i].degrees);
        scene_input(s, "LeftFoot")->rotation = turn_about(x, 0, z, -stances[i].degrees);
        scene_input(s, "Hips")->translation.y -= 0.07f;
        scene_step(s, 1);
        sinew_vec3 foot = scene_origin(s, "LeftFoot"), head = scene_origin(s, "Head");
        scene_send(s, HIT, .hit = {stances[i].blow, 60});
        for (int tick = 0; tick < 12; tick++) {
            scene_step(s, 1);
            assert_sound_joints(s);
            assert_near(distance_between(scene_origin(s, "LeftFoot"), foot), 0, 1e-3);
        }
        assert_true(distance_between(scene_origin(s, "Head"), head) > 0.02);
        scene_destroy(s);
    }
}

static void a_flinching_foot_rejoins_its_plant_no_faster_than_it_comes_down(void **state)
{
    scene *s = *state;
    scene_add(s, "hit_reaction", TEXT("bone", "LeftUpperLeg"), NUMBER("recovery_speed", 1));
    scene_input(s, "Hips")->translation.y += 0.5f;
    scene_send(s, HIT, .hit = {{1, 0, 0}, 25});
    scene_step(s, 50);
    float aside = scene_origin(s, "LeftFoot").x;
    assert_true(aside > 0.35f);
    for (int tick = 0; tick < 25; tick++) {
        scene_input(s, "Hips")->translation.y -= 0.02f;
        scene_step(s, 1);
        assert_near(scene_origin(s, "LeftFoot").x, aside, 0.03);
        aside = scene_origin(s, "LeftFoot").x;
    }
    assert_near(aside, 0.1, 1e-3);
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
        SCENE_TEST(the_point_of_a_hit_only_adds_twist),
        SCENE_TEST(the_spine_and_the_chest_share_a_hit_by_its_height_alone),
        SCENE_TEST(a_hit_on_a_bone_that_has_been_knocked_aside_is_where_it_landed),
        SCENE_TEST(ancestors_take_a_falling_share),
        SCENE_TEST(max_angle_holds_the_output_and_not_the_state),
        SCENE_TEST(hits_pile_up_only_to_max_angle_and_so_rise_and_fall_as_one_does),
        SCENE_TEST(random_blows_break_no_joint_and_move_no_planted_foot),
        SCENE_TEST(an_elbow_that_is_pushed_sideways_keeps_its_bend_and_turns_the_shoulder),
        SCENE_TEST(a_clip_that_is_out_of_range_is_neither_corrected_nor_pushed_further),
        SCENE_TEST(a_blow_behind_the_knee_folds_it_and_one_in_front_shifts_the_pelvis),
        SCENE_TEST(a_foot_in_the_air_swings_with_the_blow),
        cmocka_unit_test(a_hip_or_an_ankle_near_its_limit_holds_the_pelvis_back),
        SCENE_TEST(a_flinching_foot_rejoins_its_plant_no_faster_than_it_comes_down),
        SCENE_TEST(a_rig_without_a_spine_must_name_a_bone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
