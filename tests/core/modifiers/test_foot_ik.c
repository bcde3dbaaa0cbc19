#include "scene.h"

#include <stdio.h>
#include <string.h>

#define FEET TEXT("feet.0.bone", "LeftFootProxy"), TEXT("feet.1.bone", "RightFootProxy")

static const sinew_vec3 up = {0, 1, 0};

static void legs_stand_on_a_stair_under_any_root(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, 7.3, 0),
              VECTOR("feet.1.ground_point", 0, 6.6, 0), NUMBER("interp_speed", 0));
    scene_add(s, "full_body_ik", TEXT("left_foot.target_bone", "LeftFootProxy"),
              TEXT("right_foot.target_bone", "RightFootProxy"));
    s->root = (sinew_placement){{3, 7, 0}, turn_about(0, 1, 0, 90), {-2, 2, 2}};
    scene_step(s, 1);
    assert_vector(scene_origin(s, "LeftFoot"), 3, 7.5, 0.2, 1e-5);
    assert_vector(scene_origin(s, "RightFoot"), 3, 6.8, -0.2, 1e-5);
    assert_near(scene_origin(s, "Hips").y, 8.6, 1e-5);
    assert_near(scene_number(s, "foot_ik", "pelvis_drop"), 0.2, 1e-6);

    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "foot_ik", "collider", gizmos), 2);
    assert_near(gizmos[1].from.y, 6.6, 1e-6);
}

static void a_foot_eases_down_and_back_when_the_ground_is_lost(void **state)
{
    scene *s = *state;
    s->world_def.tick_rate = 120;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, -9, 0));
    scene_step(s, 12);
    double drop = 0.5 * (1 - exp(-1));
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.1 - drop, 1e-6);
    assert_near(scene_origin(s, "Hips").y, 1 - drop, 1e-6);

    scene_set(s, "foot_ik", {"feet.0.ground_point", SINEW_NONE});
    scene_step(s, 12);
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.1 - drop / exp(1), 1e-6);
    scene_step(s, 300);
    assert_near(scene_local(s, "Hips").translation.y, 1, 0);
}

static void a_foot_never_sinks_into_a_step_but_keeps_its_swing(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, 0.2, 0),
              VECTOR("feet.1.ground_point", 0, 0.2, 0));
    scene_input(s, "RightFootProxy")->translation.y = 0.4f;
    scene_step(s, 1);
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.3, 1e-6);
    scene_step(s, 120);
    assert_near(scene_origin(s, "RightFootProxy").y, 0.6, 1e-5);
    assert_near(scene_origin(s, "Hips").y, 1, 0);
}

static void a_foot_tilts_to_the_slope_up_to_a_limit_and_stays_as_the_body_turns(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, 0, 0),
              VECTOR("feet.0.ground_normal", 3, 4, 0), VECTOR("feet.1.ground_point", 0, 0, 0),
              VECTOR("feet.1.ground_normal", 0, 0.1, 1));
    scene_step(s, 120);
    s->root.rotation = turn_about(0, 1, 0, 100);
    scene_step(s, 1);
    assert_vector(scene_pointing(s, "LeftFootProxy", up), 0.6, 0.8, 0, 1e-5);
    assert_vector(scene_pointing(s, "RightFootProxy", up), 0, sqrt(0.5), sqrt(0.5), 1e-5);

    scene_set(s, "foot_ik", VECTOR("feet.0.ground_normal", 0, 0, 0), NUMBER("interp_speed", 0));
    scene_step(s, 1);
    assert_near(scene_angle(s, "LeftFootProxy"), 0, 0);
}

static void a_sole_lies_on_the_slope_under_a_stretched_root(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0, 0, 0),
              VECTOR("feet.0.ground_normal", 3, 4, 0), NUMBER("interp_speed", 0));
    scene_add_bone(s, "Edge", "LeftFootProxy", (sinew_vec3){1, 0, 0});
    s->root.scale = (sinew_vec3){-1, 2, 1};
    scene_step(s, 1);
    sinew_vec3 sole = sinew_vec3_sub(scene_origin(s, "Edge"), scene_origin(s, "LeftFootProxy"));
    assert_near(3 * sole.x + 4 * sole.y, 0, 1e-5);
}

static void a_proxy_below_the_pelvis_does_not_sink_twice(void **state)
{
    scene *s = *state;
    scene_add_bone(s, "LeftGoal", "Hips", (sinew_vec3){0.1f, -0.9f, 0});
    scene_add_bone(s, "RightGoal", "RightFoot", (sinew_vec3){0, 0, 0});
    scene_add(s, "foot_ik", TEXT("feet.0.bone", "LeftGoal"), TEXT("feet.1.bone", "RightGoal"),
              VECTOR("feet.0.ground_point", 0, -0.2, 0), NUMBER("interp_speed", 0));
    scene_step(s, 1);
    assert_near(scene_origin(s, "LeftGoal").y, -0.1, 1e-6);
    assert_near(scene_origin(s, "RightGoal").y, 0.1, 1e-6);
}

static void feet_that_carry_each_other_or_the_pelvis_are_refused(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET);
    assert_refused(s, scene_try_set(s, "foot_ik", TEXT("feet.1.bone", "Root")),
                   "feet.1.bone: \"Root\" carries the pelvis");
    assert_refused(s, scene_try_set(s, "foot_ik", TEXT("feet.1.bone", "LeftFootProxy")),
                   "feet.1.bone: \"LeftFootProxy\" is, carries or rides");
}

static void the_settings_of_the_games_cast_are_kept_and_drawn(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, VECTOR("feet.0.ground_point", 0.1, 0.2, 0),
              NUMBER("foot_radius", 0.25), NUMBER("layer_mask", INT32_MAX));
    scene_step(s, 120);
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.3, 1e-6);
    assert_near(scene_number(s, "foot_ik", "layer_mask"), INT32_MAX, 0);
    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "foot_ik", "limit", gizmos), 1);
    assert_near(gizmos[0].from.y, 0.45, 1e-6);
    assert_near(gizmos[0].radius, 0.25, 1e-6);
}

/* ---- In a level ---- */

static void put_box(scene *s, const char *name, sinew_point centre, sinew_vec3 size,
                    sinew_quat rotation)
{
    sinew_piece_def piece = {sizeof piece, name, centre, rotation, .box = size};
    sinew_command put = {SINEW_COMMAND_PUT_PIECE, .put_piece = &piece};
    assert_ok(s, sinew_world_apply(scene_world(s), &put, &s->error));
}

/* A block of 4 by 4 m, from a corner of its top. */
static void put_block(scene *s, const char *name, double x, double top, double z)
{
    put_box(s, name, (sinew_point){x + 2, top - 2, z + 2}, (sinew_vec3){4, 4, 4},
            sinew_quat_identity());
}

static void assert_whole_legs(scene *s)
{
    const char *const bones[] = {"LeftLowerLeg", "LeftFoot", "RightLowerLeg", "RightFoot"};
    for (size_t i = 0; i < COUNT(bones); i++) {
        assert_vector(scene_local(s, bones[i]).translation, 0, i % 2 ? -0.4 : -0.45, 0, 1e-7);
    }
}

static void a_proxy_finds_the_level_on_its_layers(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", FEET, NUMBER("interp_speed", 0));
    put_block(s, "step", 0.13, 0.2, -2); /* Beside the left one, within its radius. */
    put_block(s, "pit", -4, -0.1, -2);
    scene_step(s, 1);
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.3, 1e-5);
    assert_near(scene_origin(s, "RightFootProxy").y, 0, 1e-5);
    scene_set(s, "foot_ik", NUMBER("layer_mask", 2));
    scene_step(s, 1);
    assert_near(scene_origin(s, "LeftFootProxy").y, 0.1, 1e-6);
}

static void a_humanoid_bends_its_knees_to_a_step_under_any_root(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    s->root = (sinew_placement){{1e4, 7, 0}, turn_about(0, 1, 0, 180), {-2, 2, 2}};
    put_block(s, "high", 1e4, 7.3, -2);
    put_block(s, "low", 1e4 - 4, 6.6, -2);
    scene_step(s, 120);
    assert_vector(scene_origin(s, "LeftToes"), 1e4 + 0.2, 7.3, -0.3, 1e-3);
    assert_vector(scene_origin(s, "RightToes"), 1e4 - 0.2, 6.6, -0.3, 1e-3);
    assert_near(scene_number(s, "foot_ik", "pelvis_drop"), 0.2, 1e-5);
    assert_true(scene_origin(s, "LeftLowerLeg").z < -0.5f);
    assert_whole_legs(s);

    sinew_gizmo gizmos[SCENE_ITEMS];
    assert_int_equal(scene_gizmos(s, "foot_ik", "collider", gizmos), 2);
    assert_near(gizmos[0].from.y, 7.3, 1e-5);
}

static void real_feet_on_the_games_own_ground_are_reached_on_any_rig(void **state)
{
    (void)state;
    for (int is_humanoid = 0; is_humanoid < 2; is_humanoid++) {
        scene *s = scene_create();
        s->rig.humanoid_count *= (size_t)is_humanoid;
        scene_add(s, "foot_ik", TEXT("feet.0.bone", "LeftFoot"), TEXT("feet.1.bone", "RightFoot"),
                  VECTOR("feet.0.ground_point", 0, 0.3, 0),
                  VECTOR("feet.1.ground_point", 0, -0.1, 0));
        scene_step(s, 120);
        assert_vector(scene_origin(s, "LeftFoot"), 0.1, 0.4, 0, 1e-5);
        assert_vector(scene_origin(s, "RightFoot"), -0.1, 0, 0, 1e-5);
        assert_true(scene_origin(s, "LeftLowerLeg").z > 0.2f);
        assert_whole_legs(s);
        scene_destroy(s);
    }
}

static void the_games_point_may_be_anywhere_on_the_slope_under_a_sole(void **state)
{
    scene *s = *state;
    scene_add(
        s, "foot_ik", TEXT("feet.0.bone", "LeftFoot"), TEXT("feet.1.bone", "RightFoot"),
        VECTOR("feet.0.ground_point", 0.1, 0.15, 0.3), VECTOR("feet.0.ground_normal", 0, 2, -1),
        VECTOR("feet.1.ground_point", -0.1, -0.05, -0.1), VECTOR("feet.1.ground_normal", 0, 2, -1));
    scene_step(s, 120);
    sinew_vec3 normal = sinew_vec3_unit((sinew_vec3){0, 2, -1});
    assert_near(sinew_vec3_dot(scene_origin(s, "LeftToes"), normal), 0, 1e-4);
    assert_near(sinew_vec3_dot(scene_origin(s, "RightToes"), normal), 0, 1e-4);
}

static void a_rig_without_legs_must_name_its_feet(void **state)
{
    scene *s = *state;
    s->rig.humanoid_count = 0;
    scene_add(s, "foot_ik", TEXT("pelvis", "Hips"));
    assert_refused(s, scene_try_start(s),
                   "feet: is required, as the rig has no leg of LeftUpperLeg");
}

static void heel_and_toe_lie_on_a_slope(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    const double slope = RADIANS(25);
    put_box(s, "ramp", (sinew_point){0, -0.5 / cos(slope), 0}, (sinew_vec3){9, 1, 9},
            turn_about(1, 0, 0, -25));
    for (int heading = 0; heading < 360; heading += 60) {
        s->root.rotation = turn_about(0, 1, 0, heading);
        scene_step(s, 90);
        sinew_vec3 normal = {0, (float)cos(slope), (float)-sin(slope)};
        assert_near(sinew_vec3_dot(scene_origin(s, "LeftFoot"), normal), 0.1, 1e-4);
        assert_near(sinew_vec3_dot(scene_origin(s, "RightToes"), normal), 0, 1e-4);
    }
}

static void a_foot_over_a_ledge_or_in_the_air_is_not_pulled_down(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    put_block(s, "ledge", -4, 0, -2);
    put_block(s, "below", 0, -1, -2);
    scene_step(s, 60);
    assert_vector(scene_origin(s, "LeftFoot"), 0.1, 0.1, 0, 1e-6);

    scene_input(s, "LeftUpperLeg")->rotation = turn_about(1, 0, 0, -90);
    scene_input(s, "LeftLowerLeg")->rotation = turn_about(1, 0, 0, 90);
    put_block(s, "below", 0, -0.3, -2);
    scene_step(s, 60);
    assert_vector(scene_origin(s, "LeftFoot"), 0.1, 0.55, 0.45, 1e-6);
    assert_near(scene_origin(s, "Hips").y, 1, 0);
}

static void a_foot_slides_off_a_riser_that_only_its_end_is_over(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    put_block(s, "floor", -2, 0, -2);
    put_block(s, "before the left toe", 0, 0.2, 0.18);
    put_block(s, "behind the right heel", -4, 0.2, -3.98);
    scene_step(s, 60);
    assert_vector(scene_origin(s, "LeftFoot"), 0.1, 0.1, -0.021, 1e-3);
    assert_vector(scene_origin(s, "RightFoot"), -0.1, 0.1, 0.071, 3e-3);
}

static void a_foot_does_not_fall_between_planks_whichever_way_they_run(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    put_block(s, "floor", -2, -0.3, -2);
    for (int i = -8; i < 8; i++) {
        char name[16];
        snprintf(name, sizeof name, "plank %d", i);
        put_box(s, name, (sinew_point){0, -0.02, 0.12 * i}, (sinew_vec3){4, 0.04f, 0.1f},
                sinew_quat_identity());
    }
    for (int tick = 0; tick < 720; tick++) {
        s->root.rotation = turn_about(0, 1, 0, (double[]){0, 90, 83}[tick / 240]);
        s->root.translation.z = tick * 0.0005;
        scene_step(s, 1);
        assert_near(scene_origin(s, "LeftToes").y, 0, 0.001);
        assert_near(scene_origin(s, "RightToes").y, 0, 0.001);
    }
}

static void feet_keep_up_with_a_lift(void **state)
{
    (void)state;
    for (int rides = 0; rides < 2; rides++) {
        scene *s = scene_create();
        scene_add(s, "foot_ik", NUMBER("influence", 1));
        put_block(s, "lift", rides ? -2 : 0, 0, -2);
        scene_step(s, 1);
        for (int tick = 0; tick < 20; tick++) {
            double height = tick * (rides ? -3 : 1) / 60.0;
            s->root.translation.y = rides ? height : 0;
            scene_send(s, PLACE,
                       .place = {"lift", {rides ? 0 : 2, height - 2, 0}, .has_translation = true});
            scene_step(s, 1);
            assert_near(scene_origin(s, "LeftToes").y, height, 0.002);
        }
        assert_near(scene_origin(s, "Hips").y, s->root.translation.y + 1, 0.003);
        scene_destroy(s);
    }
}

static void a_root_that_jumps_takes_the_feet_along(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    put_block(s, "floor", -2, 0, -2);
    for (int tick = -5; tick < 50; tick++) {
        double time = fmax(tick, 0) / 60;
        s->root.translation.y = fmax(2.8 * time - 4.9 * time * time, 0);
        scene_step(s, 1);
        assert_near(scene_origin(s, "LeftToes").y, s->root.translation.y, 0.001);
    }
}

static void a_root_that_is_put_on_another_floor_takes_the_body_along(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    put_block(s, "floor", -2, 0, -2);
    put_block(s, "roof", -2, 30, -2);
    scene_step(s, 5);
    s->root.translation.y = 30;
    scene_step(s, 1);
    assert_vector(scene_origin(s, "Hips"), 0, 31, 0, 1e-5);
    assert_vector(scene_origin(s, "LeftToes"), 0.1, 30, 0.15, 1e-5);
}

/* ---- Walking ---- */

#define RISE 0.17
#define TREAD 0.29

/* Steps of 0.5 m on bent knees: a foot stands for 60% of a cycle, and swings for the rest. */
static bool pose_leg(scene *s, const char *const bones[3], double phase)
{
    phase -= floor(phase);
    double swing = RADIANS(180) * (phase - 0.6) / 0.4;
    double ahead = phase < 0.6 ? 0.3 - phase : -0.3 * cos(swing);
    double below = 0.78 - (phase < 0.6 ? 0 : 0.1 * sin(swing)), span = hypot(ahead, below);
    double knee = acos((span * span - 0.45 * 0.45 - 0.4 * 0.4) / (2 * 0.45 * 0.4));
    double thigh = atan2(ahead, below) + asin(0.4 * sin(knee) / span);
    scene_input(s, "Hips")->translation.y = 0.93f;
    scene_input(s, bones[0])->rotation = turn_about(1, 0, 0, -DEGREES(thigh));
    scene_input(s, bones[1])->rotation = turn_about(1, 0, 0, DEGREES(knee));
    scene_input(s, bones[2])->rotation = turn_about(1, 0, 0, DEGREES(thigh - knee));
    return phase > 0.15 && phase < 0.55;
}

static const char *const legs[2][4] = {
    {"LeftUpperLeg", "LeftLowerLeg", "LeftFoot", "LeftToes"},
    {"RightUpperLeg", "RightLowerLeg", "RightFoot", "RightToes"}};

static void flat_ground_changes_no_bit(void **state)
{
    scene *s = *state;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    put_block(s, "floor", -2, 0.3, -1);
    for (int tick = 0; tick < 120; tick++) {
        pose_leg(s, legs[0], tick / 60.0);
        pose_leg(s, legs[1], tick / 60.0 + 0.5);
        s->root = (sinew_placement){{0, 0.3, tick / 60.0}, turn_about(0, 1, 0, tick), {1, 1, 1}};
        scene_step(s, 1);
        assert_null(memchr(sinew_character_changed_bones(s->world, s->id), true, MANNEQUIN_BONES));
    }
}

static double stair_height(double z, double rise)
{
    return rise * floor(z / TREAD);
}

static void walk_stairs(uint32_t rate, double rise, bool hops)
{
    scene *s = scene_create();
    s->world_def.tick_rate = rate;
    scene_add(s, "foot_ik", NUMBER("influence", 1));
    for (int i = -3; i < 20; i++) {
        char name[16];
        snprintf(name, sizeof name, "step %d", i);
        put_box(s, name, (sinew_point){0, rise * i - 1, TREAD * (i + 0.5)},
                (sinew_vec3){2, 2, (float)TREAD}, sinew_quat_identity());
    }
    double last[3] = {0};
    for (uint32_t tick = 0; tick < 4 * rate; tick++) {
        double z = (double)tick / rate;
        bool stands[] = {pose_leg(s, legs[0], z), pose_leg(s, legs[1], z + 0.5)};
        s->root.translation =
            (sinew_point){0, hops ? stair_height(z, rise) : rise * (z / TREAD - 0.5), z};
        scene_step(s, 1);
        const char *const watched[] = {"LeftFoot", "RightFoot", "Head"};
        for (size_t i = 0; i < COUNT(watched); i++) {
            double y = (double)scene_origin(s, watched[i]).y;
            assert_true(z < 0.5 || fabs(y - last[i]) * rate < 0.08 * 60); /* 8 cm at 60 Hz. */
            last[i] = y;
        }
        for (int side = 0; z > 0.5 && side < 2; side++) {
            sinew_vec3 toes = scene_origin(s, legs[side][3]),
                       ankle = scene_origin(s, legs[side][2]);
            double over_toe = (double)toes.y - stair_height((double)toes.z, rise);
            double over_heel = (double)ankle.y - 0.1 - stair_height((double)ankle.z, rise);
            assert_true(over_toe > -0.05);
            sinew_vec3 shin = sinew_vec3_sub(scene_origin(s, legs[side][1]), ankle);
            sinew_vec3 sole = scene_pointing(s, legs[side][2], (sinew_vec3){0, 0, 1});
            assert_true((double)ankle.z > z - 0.22 ||
                        (double)sinew_vec3_angle(shin, sole) > RADIANS(25));
            if (stands[side]) {
                /* One that rolls may have its toes over the edge, level with its tread. */
                double over =
                    sole.y < -0.05f ? remainder(over_toe, RISE) : fmin(over_toe, over_heel);
                assert_near(over, 0, 0.025);
            }
        }
    }
    assert_whole_legs(s);
    scene_destroy(s);
}

static void stairs_are_walked_up_and_down_without_a_pop_at_any_rate(void **state)
{
    (void)state;
    const uint32_t rates[] = {30, 60, 144};
    for (size_t i = 0; i < 4 * COUNT(rates); i++) {
        walk_stairs(rates[i / 4], i & 1 ? -RISE : RISE, i & 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCENE_TEST(legs_stand_on_a_stair_under_any_root),
        SCENE_TEST(a_foot_eases_down_and_back_when_the_ground_is_lost),
        SCENE_TEST(a_foot_never_sinks_into_a_step_but_keeps_its_swing),
        SCENE_TEST(a_foot_tilts_to_the_slope_up_to_a_limit_and_stays_as_the_body_turns),
        SCENE_TEST(a_sole_lies_on_the_slope_under_a_stretched_root),
        SCENE_TEST(a_proxy_below_the_pelvis_does_not_sink_twice),
        SCENE_TEST(feet_that_carry_each_other_or_the_pelvis_are_refused),
        SCENE_TEST(the_settings_of_the_games_cast_are_kept_and_drawn),
        SCENE_TEST(a_proxy_finds_the_level_on_its_layers),
        SCENE_TEST(a_humanoid_bends_its_knees_to_a_step_under_any_root),
        cmocka_unit_test(real_feet_on_the_games_own_ground_are_reached_on_any_rig),
        SCENE_TEST(the_games_point_may_be_anywhere_on_the_slope_under_a_sole),
        SCENE_TEST(a_rig_without_legs_must_name_its_feet),
        SCENE_TEST(heel_and_toe_lie_on_a_slope),
        SCENE_TEST(a_foot_over_a_ledge_or_in_the_air_is_not_pulled_down),
        SCENE_TEST(a_foot_slides_off_a_riser_that_only_its_end_is_over),
        SCENE_TEST(a_foot_does_not_fall_between_planks_whichever_way_they_run),
        cmocka_unit_test(feet_keep_up_with_a_lift),
        SCENE_TEST(a_root_that_jumps_takes_the_feet_along),
        SCENE_TEST(a_root_that_is_put_on_another_floor_takes_the_body_along),
        SCENE_TEST(flat_ground_changes_no_bit),
        cmocka_unit_test(stairs_are_walked_up_and_down_without_a_pop_at_any_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
