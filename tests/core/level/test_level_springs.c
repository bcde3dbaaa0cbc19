/* Spring chains on the level. The mannequin's tail has four bones of 0.1 m, from (0, 1, -0.1). */

#include "level_fixture.h"

#include <stdio.h>

#define RADIUS 0.02

static void add_tail(scene *s, double mask)
{
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
              TEXT("chains.0.end_bone", "Tail4"), NUMBER("chains.0.stiffness", 0),
              NUMBER("chains.0.gravity", 2), NUMBER("chains.0.radius", RADIUS),
              NUMBER("level_mask", mask));
}

static sinew_vec3 joint(scene *s, int number)
{
    char name[16];
    snprintf(name, sizeof name, "Tail%d", number);
    return scene_origin(s, name);
}

static double slope(double x, double z)
{
    return 0.3 * x + 0 * z;
}

/* Of the lowest joint over that slope, raised by 0.85. */
static double clearance(scene *s)
{
    double least = HUGE_VAL;
    for (int i = 1; i <= 4; i++) {
        sinew_vec3 at = joint(s, i);
        least = fmin(least, ((double)at.y - 0.85 - slope((double)at.x, 0)) / sqrt(1.09));
    }
    return least;
}

static void a_tail_lies_on_a_slope_however_hard_it_lands(void **state)
{
    (void)state;
    sinew_mesh_def ground = make_ground(100, 0.03, slope);
    for (uint32_t round = 0; round < 6; round++) {
        scene *s = scene_create();
        s->world_def.tick_rate = (uint32_t[]){60, 30, 144}[round % 3];
        add_tail(s, 2);
        if (round < 3) {
            put_piece(s, "ground", {0, 0.85, 0}, .layers = 2, .mesh = &ground);
        } else {
            put_piece(s, "ground", {0, 0.85 - 0.5 * sqrt(1.09), 0},
                      turn_about(0, 0, 1, DEGREES(atan(0.3))), 2, {9, 1, 9});
        }
        for (int tick = 0; tick < 400; tick++) {
            s->root.translation.y = fmax(0, 10 - 0.7 * fmax(tick - 60, 0));
            scene_step(s, 1);
            assert_true(clearance(s) > RADIUS - 0.001);
        }
        assert_near(clearance(s), RADIUS, 0.001);
        sinew_vec3 tip = joint(s, 4);
        scene_step(s, 1);
        assert_near(distance_between(tip, joint(s, 4)), 0, 0.001);
        scene_destroy(s);
    }
    free_mesh(ground);
}

static void a_tail_rests_over_an_edge_and_in_a_corner(void **state)
{
    scene *s = *state;
    add_tail(s, 1);
    put_piece(s, "table", {0, 0.45, 0}, .box = {2, 1, 0.5f});
    scene_step(s, 300);
    for (int tick = 0; tick < 10; tick++) {
        sinew_vec3 tip = joint(s, 4);
        scene_step(s, 1);
        assert_near(distance_between(tip, joint(s, 4)), 0, 0.001);
    }
    assert_true(joint(s, 4).y < 0.8f);
    for (int i = 0; i < 40; i++) {
        sinew_vec3 at =
            sinew_vec3_lerp(joint(s, i / 10), joint(s, i / 10 + 1), (float)(i % 10) / 10);
        assert_true(hypot(fmax((double)at.y - 0.95, 0), fmin((double)at.z + 0.25, 0)) >
                    RADIUS - 0.002);
    }

    put_piece(s, "table", {0, 0.35, 0}, .box = {9, 1, 9});
    put_piece(s, "wall", {0, 1, -1.5}, .box = {9, 9, 1});
    for (int tick = 0; tick < 200; tick++) {
        s->root.translation.z = fmax(-0.01 * tick, -0.8);
        scene_step(s, 1);
        for (int i = 1; tick > 20 && i <= 4; i++) {
            assert_true(joint(s, i).y > 0.86f && joint(s, i).z > -0.99f);
        }
    }
}

static void a_level_outside_the_mask_or_out_of_reach_changes_no_bit(void **state)
{
    (void)state;
    scene *scenes[4];
    for (int i = 0; i < 4; i++) {
        scene *s = scenes[i] = scene_create();
        add_tail(s, (double[]){0, 0, 2, 1}[i]);
        if (i > 0) {
            put_piece(s, "floor", {0, i < 3 ? 0.4 : 0, 0}, .box = {9, 1, 9});
        }
        scene_step(s, 50);
        assert_memory_equal(scene_output(s)->bones, scene_output(scenes[0])->bones,
                            MANNEQUIN_BONES * sizeof(sinew_transform));
    }
    assert_true(sinew_character_cost(scenes[1]->world, scenes[1]->id) + 10 <
                sinew_character_cost(scenes[2]->world, scenes[2]->id));
    for (int i = 0; i < 4; i++) {
        scene_destroy(scenes[i]);
    }
}

static void a_tail_that_warms_up_starts_where_it_would_come_to_lie(void **state)
{
    (void)state;
    scene *scenes[2];
    for (int i = 0; i < 2; i++) {
        scene *s = scenes[i] = scene_create();
        scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Tail0"),
                  TEXT("chains.0.end_bone", "Tail4"), NUMBER("chains.0.gravity", 4),
                  NUMBER("level_mask", 1), NUMBER("warm_up", 2 * i));
        s->root.rotation = turn_about(1, 0, 0, 10);
        put_piece(s, "ground", {0, 0.85 - 0.5 * sqrt(1.09), 0},
                  turn_about(0, 0, 1, DEGREES(atan(0.3))), 1, {9, 1, 9});
    }
    scene_step(scenes[0], 120);
    for (int tick = 0; tick < 3; tick++) {
        scene_step(scenes[1], 1);
        assert_near(clearance(scenes[1]), RADIUS, 0.001);
        assert_near(distance_between(joint(scenes[0], 4), joint(scenes[1], 4)), 0, 0.001);
    }
    scene_destroy(scenes[0]);
    scene_destroy(scenes[1]);
}

/* A default server lets a player's characters cost 50,000 microseconds a second. */
static void a_player_can_afford_sixty_joints_that_warm_up_on_the_level(void **state)
{
    scene *s = *state;
    static char names[61][8];
    for (int i = 0; i <= 60; i++) {
        snprintf(names[i], sizeof names[i], "Lock%d", i);
        scene_add_bone(s, names[i], i > 0 ? names[i - 1] : "Head", (sinew_vec3){0, 0, -0.02f});
    }
    scene_add(s, "spring_chain", TEXT("chains.0.root_bone", "Lock0"),
              TEXT("chains.0.end_bone", "Lock60"), NUMBER("level_mask", 1), NUMBER("warm_up", 1));
    scene_step(s, 1);
    assert_true(60 * sinew_character_cost(s->world, s->id) < 50000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tail_lies_on_a_slope_however_hard_it_lands),
        SCENE_TEST(a_tail_rests_over_an_edge_and_in_a_corner),
        cmocka_unit_test(a_level_outside_the_mask_or_out_of_reach_changes_no_bit),
        cmocka_unit_test(a_tail_that_warms_up_starts_where_it_would_come_to_lie),
        SCENE_TEST(a_player_can_afford_sixty_joints_that_warm_up_on_the_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
